package report

import (
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A file past these limits is only linked.
const (
	maxRequestBytes  = 8 << 20
	maxManifestBytes = 64 << 10
	// maxBlockBytes bounds the text of all requests and manifests in the page.
	maxBlockBytes = 4 << 20
)

// evidence is the request and the manifest of one result, as page.js shows them.
type evidence struct {
	Request *shownRequest `json:",omitempty"`
	// Manifest has the indexes of its blocks.
	Manifest []int `json:",omitempty"`
}

type shownRequest struct {
	// Lines is the length of the whole file.
	Lines int
	// Parts has, for each block that is shown, its index and the number of its first line.
	Parts [][2]int
}

// A block is neighbouring lines of one style.
type block struct {
	Text  string
	Style lineStyle `json:",omitempty"`
}

// An evidenceStore keeps each block once, as the files of different versions have much in common.
type evidenceStore struct {
	files      reportFiles
	blocks     table[block, block]
	blockBytes int
	// requests are kept, as many checks share one.
	requests map[string]*outline
}

func newEvidenceStore(files reportFiles) *evidenceStore {
	return &evidenceStore{files: files, requests: map[string]*outline{}}
}

func (s *evidenceStore) of(r *result.Result) evidence {
	if r.Diagnosis == nil || s.blockBytes > maxBlockBytes {
		return evidence{}
	}
	return evidence{Request: s.request(r), Manifest: s.manifest(r.Diagnosis.Manifest)}
}

func (s *evidenceStore) request(r *result.Result) *shownRequest {
	name := r.Diagnosis.RequestFile
	if s.requests[name] == nil {
		text := s.files.read(name, maxRequestBytes)
		if text == "" {
			return nil
		}
		s.requests[name] = newOutline(text)
	}
	shown := &shownRequest{Lines: len(s.requests[name].lines)}
	for lines := excerptOf(s.requests[name], r); len(lines) > 0; {
		first, texts := lines[0], []string{lines[0].text}
		for _, next := range lines[1:] {
			if next.style != first.style || next.number != first.number+len(texts) {
				break
			}
			texts = append(texts, next.text)
		}
		shown.Parts = append(shown.Parts, [2]int{s.add(block{strings.Join(texts, "\n"), first.style}), first.number})
		lines = lines[len(texts):]
	}
	return shown
}

func (s *evidenceStore) manifest(name string) []int {
	text := display.Printable(s.files.read(name, maxManifestBytes))
	if text == "" {
		return nil
	}
	// Only the first line names the version, so versions can share the rest.
	var indexes []int
	for _, part := range strings.SplitN(text, "\n", 2) {
		indexes = append(indexes, s.add(block{Text: part}))
	}
	return indexes
}

func (s *evidenceStore) add(b block) int {
	if _, isStored := s.blocks.indexOf[b]; !isStored {
		s.blockBytes += len(b.Text)
	}
	return s.blocks.add(b, b)
}
