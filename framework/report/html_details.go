package report

import (
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// details is what page.js needs to filter the matrix and to explain a cell.
// Facts repeat from cell to cell, so each is stored once and named by its index.
type details struct {
	Looks []look          `json:"looks"`
	Facts []cellFact      `json:"facts"`
	Cells [][][]cellEntry `json:"cells"`

	indexOf map[string]int
}

type cellFact struct {
	fact
	Meaning string `json:",omitempty"`
	Command bool   `json:",omitempty"`
}

// A cellEntry is the results in one cell that share a cause.
type cellEntry struct {
	Status status   `json:"status"`
	Title  string   `json:"title"`
	Kinds  []string `json:"kinds,omitempty"`
	Facts  []int    `json:"facts,omitempty"`
}

func (v *view) details() *details {
	d := &details{Looks: looks[:], indexOf: map[string]int{}}
	for _, r := range v.matrix.rows {
		entries := make([][]cellEntry, len(r.cells))
		for column, c := range r.cells {
			entries[column] = []cellEntry{}
			for _, f := range v.cellFindings(c, v.Clusters[column]) {
				entries[column] = append(entries[column], d.entry(f))
			}
		}
		d.Cells = append(d.Cells, entries)
	}
	return d
}

// cellFindings keeps damage to different kinds apart, as each has its own diff and request.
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
	return findings
}

func (d *details) entry(f *finding) cellEntry {
	entry := cellEntry{Status: f.status, Title: f.title(), Kinds: f.kinds()}
	all := f.scenarios()
	all.verbatim("fields", f.fields()...)
	for _, one := range append(all, f.explanation("")...) {
		key := one.Label + "\n" + strings.Join(one.Lines, "\n")
		index, stored := d.indexOf[key]
		if !stored {
			index = len(d.Facts)
			d.indexOf[key], d.Facts = index, append(d.Facts, cellFact{one, one.Meaning(), one.IsCommand()})
		}
		entry.Facts = append(entry.Facts, index)
	}
	return entry
}
