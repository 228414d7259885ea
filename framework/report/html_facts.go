package report

import "strings"

// A pageFact is a fact as the page shows it. Nothing is cut from it: the reader can open More.
type pageFact struct {
	Label    string
	Lines    []string
	More     []string `json:",omitempty"`
	Verbatim bool     `json:",omitempty"`
	// Command says that the page offers to copy it.
	Command bool   `json:",omitempty"`
	Meaning string `json:",omitempty"`
}

// How many lines of a fact are in view before the reader opens the rest.
const (
	linesInView     = 12
	listItemsInView = 5
)

func folded(all facts, inView int) (shown []pageFact) {
	for _, one := range all {
		p := pageFact{Label: one.Label, Verbatim: one.Verbatim, Command: one.IsCommand(), Meaning: one.Meaning()}
		p.Lines, p.More = fold(one.Lines, inView)
		shown = append(shown, p)
	}
	return shown
}

// fold never hides only one item, which would take as much room as the control that opens it.
func fold[T any](items []T, inView int) (first, more []T) {
	if len(items) <= inView+1 {
		return items, nil
	}
	return items[:inView], items[inView:]
}

// explanationInPage leaves out the names of files, as the page links to them.
func explanationInPage(f *finding) (kept facts) {
	for _, one := range f.explanation("") {
		switch one.Label {
		case "manifest", "logs":
		case "request":
			kept.verbatim(one.Label, diagnosisOf(f.example()).Request)
		default:
			kept = append(kept, one)
		}
	}
	return kept
}

// extentInPage has every check and field, where the terminal names a few.
func extentInPage(f *finding) facts {
	var out facts
	out.prose("versions", describeTargets(f.report, f.worstPart().clusters.items))
	if f.status != warned {
		out.prose("also warns", describeTargets(f.report, f.withStatus(warned).clusters.items))
	}
	out.prose("kinds", strings.Join(f.kinds(), ", "))
	out = append(out, f.scenarios()...)
	out.verbatim("checks", f.checks()...)
	out.verbatim("paths", f.paths()...)
	return out
}
