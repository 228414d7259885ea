package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// How much of a request the page shows. The file has all of it.
const (
	maxPathsMarked = 12
	maxMarkedLines = 20
	contextLines   = 4
	// A request of so many lines is shown whole. Of a longer one with no mark, so many are shown.
	shortRequestLines = 40
	maxLineLength     = 300
)

// A lineStyle is a class of page.css.
type lineStyle string

const (
	plainLine   lineStyle = ""
	damagedLine lineStyle = "damaged"
	// A missingLine is not in the request. It stands where the request lacks a field.
	missingLine lineStyle = "missing"
)

// An excerptLine has the number 0 if it is not in the file.
type excerptLine struct {
	number int
	text   string
	style  lineStyle
}

// An excerpt is the lines of a request that show a result's damage, with the objects and lists around them.
type excerpt struct {
	request *outline
	// styles has each line that is shown.
	styles map[int]lineStyle
	// missingAfter has the fields that the value on a line lacks.
	missingAfter map[int][]string
}

func excerptOf(request *outline, r *result.Result) []excerptLine {
	e := excerpt{request, map[int]lineStyle{}, map[int][]string{}}
	for _, text := range r.Paths[:min(len(r.Paths), maxPathsMarked)] {
		path, err := fieldpath.Parse(text)
		if err != nil {
			continue
		}
		for _, found := range request.placesOf(path, r) {
			e.mark(found, valueBefore(r, text))
		}
	}
	if len(e.styles) == 0 || len(request.lines) <= shortRequestLines {
		e.show(0, shortRequestLines-1)
	}
	e.fillShortGaps()
	return e.lines()
}

func (e excerpt) mark(found place, valueBefore string) {
	last := found.line
	if len(found.missing) > 0 {
		e.missingAfter[found.line] = append(e.missingAfter[found.line], found.missing.String()+valueBefore)
	} else {
		last = min(e.request.ends[found.line], found.line+maxMarkedLines-1)
		for line := found.line; line <= last; line++ {
			e.styles[line] = damagedLine
		}
	}
	e.show(found.line-contextLines, last+contextLines)
	for _, around := range append(e.request.ancestors(found.line), found.line) {
		e.show(around, around)
		// These tell one container, or one operation of a JSON patch, from another.
		for _, name := range []string{"name", "op", "path"} {
			if line, found := e.request.child(around, fieldpath.Field(name)); found {
				e.show(line, line)
			}
		}
	}
}

// show adds the lines from first to last, and keeps the style of those that are there.
func (e excerpt) show(first, last int) {
	for line := max(first, 0); line <= min(last, len(e.request.lines)-1); line++ {
		if _, isShown := e.styles[line]; !isShown {
			e.styles[line] = plainLine
		}
	}
}

func (e excerpt) fillShortGaps() {
	shown := slices.Sorted(maps.Keys(e.styles))
	for i := 1; i < len(shown); i++ {
		if gap := shown[i] - shown[i-1] - 1; gap <= contextLines {
			e.show(shown[i-1], shown[i])
		}
	}
}

func (e excerpt) lines() (lines []excerptLine) {
	printable := func(text string) string { return display.Line(display.Clip(text, maxLineLength)) }
	for _, line := range slices.Sorted(maps.Keys(e.styles)) {
		text := strings.TrimRight(e.request.lines[line], "\r")
		lines = append(lines, excerptLine{line + 1, printable(text), e.styles[line]})
		indent := text[:len(text)-len(strings.TrimLeft(text, " "))]
		for _, field := range slices.Compact(e.missingAfter[line]) {
			lines = append(lines, excerptLine{0, printable(indent + " " + field), missingLine})
		}
	}
	return lines
}

// valueBefore is a colon and the value that a path had, if the result's diff has it.
func valueBefore(r *result.Result, path string) string {
	for _, line := range diagnosisOf(r).Diff {
		if value, isPath := strings.CutPrefix(line, "- "+path+": "); isPath {
			return ": " + value
		}
	}
	return ""
}
