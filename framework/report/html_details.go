package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// details is what page.js needs to filter the matrix, to explain a cell and to show requests.
// Facts, links and blocks repeat from cell to cell, so each is stored once and named by its index.
type details struct {
	Looks  []look          `json:"looks"`
	Facts  []pageFact      `json:"facts"`
	Links  []pageLink      `json:"links"`
	Blocks []block         `json:"blocks"`
	Cells  [][][]cellEntry `json:"cells"`
	// Findings has the evidence of each finding's example.
	Findings []evidence `json:"findings"`
}

// A cellEntry is the results in one cell that share a cause.
type cellEntry struct {
	Status status   `json:"status"`
	Title  string   `json:"title"`
	Kinds  []string `json:"kinds,omitempty"`
	// NamesKinds says that the title starts with the kinds.
	NamesKinds bool     `json:"namesKinds,omitempty"`
	Facts      []int    `json:"facts,omitempty"`
	Links      []int    `json:"links,omitempty"`
	Evidence   evidence `json:"evidence,omitzero"`
}

// A table stores each item once, under its key.
type table[K comparable, T any] struct {
	items   []T
	indexOf map[K]int
}

func (t *table[K, T]) add(key K, item T) (index int) {
	index, isStored := t.indexOf[key]
	if isStored {
		return index
	}
	if t.indexOf == nil {
		t.indexOf = map[K]int{}
	}
	t.indexOf[key] = len(t.items)
	t.items = append(t.items, item)
	return len(t.items) - 1
}

// A cellWriter makes the entries of cells.
type cellWriter struct {
	files    reportFiles
	evidence *evidenceStore
	facts    table[string, pageFact]
	links    table[pageLink, pageLink]
	// findingOf has the ID of each result's finding, and unfinishedOn that of a cluster with no results.
	findingOf    map[*result.Result]string
	unfinishedOn map[result.Target]string
}

func (v *view) details(findings []pageFinding, files reportFiles) *details {
	d := &details{Looks: looks[:]}
	w := cellWriter{
		files:        files,
		evidence:     newEvidenceStore(files),
		findingOf:    map[*result.Result]string{},
		unfinishedOn: map[result.Target]string{},
	}
	// Findings go first, in case the page has no room for all evidence.
	for i, f := range v.findings {
		d.Findings = append(d.Findings, w.evidence.of(f.example()))
		w.noteFinding(f, findings[i].ID)
	}
	for _, r := range v.matrix.rows {
		entries := make([][]cellEntry, len(r.cells))
		for column, c := range r.cells {
			entries[column] = []cellEntry{}
			for _, f := range v.cellFindings(c, v.Clusters[column]) {
				entries[column] = append(entries[column], w.entry(f))
			}
		}
		d.Cells = append(d.Cells, entries)
	}
	d.Facts, d.Links, d.Blocks = w.facts.items, w.links.items, w.evidence.blocks.items
	return d
}

func (w *cellWriter) noteFinding(f *finding, id string) {
	for _, r := range f.results {
		w.findingOf[r] = id
	}
	for _, target := range f.clusters.items {
		if f.status == inconclusive && w.unfinishedOn[target] == "" {
			w.unfinishedOn[target] = id
		}
	}
}

// cellFindings keeps damage to different kinds apart, as each has its own diff and request.
// The best example comes first.
func (v *view) cellFindings(c cell, cluster result.Cluster) []*finding {
	if c.status == inconclusive && len(c.results) == 0 {
		return []*finding{unfinishedOn(v.Report, cluster.Target())}
	}
	type key struct {
		cause
		kind string
	}
	var findings []*finding
	byKey := map[key]*finding{}
	for _, r := range c.results {
		k := key{cause: causeOf(r)}
		if r.Damaged() {
			k.kind = r.Kind
		}
		f := byKey[k]
		if f == nil {
			f = &finding{cause: k.cause, report: v.Report}
			byKey[k], findings = f, append(findings, f)
		}
		f.add(r)
	}
	slices.SortStableFunc(findings, func(a, b *finding) int {
		return cmp.Or(worstFirst(a, b), cmp.Compare(obscurity(a.example()), obscurity(b.example())))
	})
	return findings
}

func (w *cellWriter) entry(f *finding) cellEntry {
	entry := cellEntry{Status: f.status, Title: f.title(), Kinds: f.kinds(), NamesKinds: f.status.damaged()}
	all := append(explanationInPage(f), f.scenarios()...)
	all.verbatim("paths", f.paths()...)
	for _, one := range folded(all, linesInView) {
		key := strings.Join(slices.Concat([]string{one.Label}, one.Lines, one.More), "\n")
		entry.Facts = append(entry.Facts, w.facts.add(key, one))
	}
	if f.status == passed || f.status == notApplicable {
		return entry
	}
	example := f.example()
	toFinding := pageLink{"Go to its finding", "#" + cmp.Or(w.findingOf[example], w.unfinishedOn[example.Target()])}
	for _, link := range append([]pageLink{toFinding}, w.files.linksOf(f)...) {
		entry.Links = append(entry.Links, w.links.add(link, link))
	}
	entry.Evidence = w.evidence.of(example)
	return entry
}
