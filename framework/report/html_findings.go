package report

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// How much evidence the page holds. The rest is behind a link.
const (
	maxFileShown         = 64 << 10
	maxFindingsWithFiles = 30
)

type pageFinding struct {
	// ID is its address in the page, and Echoes that of the failure with the same cause.
	ID, Echoes          string
	Look                look
	Label, Title, Where string
	// Facts say what is wrong and what to do. More are the details.
	Facts, More facts
	Timeline    facts
	Files       []pageFile
}

// A pageFile has no Text if it could not be read.
type pageFile struct {
	Title, Name, Link, Text string
	Cut                     bool
}

var (
	notInAddress = regexp.MustCompile(`[^a-z0-9]+`)
	// leadingFacts come first, in this order.
	leadingFacts = []string{"error", "message", "cause", "library", "fix", "next step", "rerun"}
	stepLabels   = map[string]string{"stored": "Stored", "read": "The tool read", "sent": "Sent", "left": "Left"}
)

func (v *view) pageFindings() []pageFinding {
	all, taken, idOf := make([]pageFinding, len(v.findings)), map[string]int{}, map[cause]string{}
	for i, f := range v.findings {
		id := strings.Trim(notInAddress.ReplaceAllString(strings.ToLower(display.Clip(fmt.Sprint(looks[f.status].Name, " ", f.class, " ", f.mechanism, " ", f.check), 80)), "-"), "-")
		if taken[id]++; taken[id] > 1 {
			id = fmt.Sprint(id, "--", taken[id])
		}
		idOf[f.cause] = id
		var versions []string
		for _, target := range f.clusters.items {
			versions = append(versions, target.K8s)
		}
		p := pageFinding{ID: id, Look: looks[f.status], Label: f.status.label(), Title: f.title(), Where: display.Line(VersionRanges(versions))}
		p.Facts, p.More = splitFacts(f.facts(""))
		if f.sameCauseAs != nil {
			p.Echoes = idOf[f.sameCauseAs.cause]
		} else if diagnosis := f.example().Diagnosis; diagnosis != nil {
			for _, moment := range diagnosis.Timeline {
				p.Timeline.verbatim(stepLabels[moment.Step], moment.Text)
			}
			p.Files = v.pageFiles(diagnosis, i < maxFindingsWithFiles)
		}
		all[i] = p
	}
	return all
}

func splitFacts(all facts) (leading, more facts) {
	for _, one := range all {
		if slices.Contains(leadingFacts, one.Label) {
			leading = append(leading, one)
		} else if one.Label != "manifest" { // it is shown whole
			more = append(more, one)
		}
	}
	return leading, more
}

func (v *view) pageFiles(diagnosis *result.Diagnosis, withText bool) (files []pageFile) {
	for _, file := range [][2]string{{"The request's body", diagnosis.RequestFile}, {"The manifest that shows it with kubectl", diagnosis.Manifest}} {
		if name := file[1]; name != "" {
			shown := pageFile{Title: file[0], Name: display.Line(name), Link: (&url.URL{Path: "./" + name}).EscapedPath()}
			if withText {
				shown.Text, shown.Cut = v.evidence(name)
			}
			files = append(files, shown)
		}
	}
	return files
}

// evidence is the start of a file in the report's folder. A report that has lost its files is still shown.
func (v *view) evidence(name string) (text string, cut bool) {
	root, err := os.OpenRoot(v.evidenceIn)
	if err != nil {
		return "", false
	}
	defer root.Close()
	var start []byte
	_ = WalkFiles(root, name, func(_ string, file *os.File) (err error) {
		start, err = io.ReadAll(io.LimitReader(file, maxFileShown+1))
		return err
	})
	return display.Printable(string(start[:min(len(start), maxFileShown)])), len(start) > maxFileShown
}
