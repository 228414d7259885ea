package inspect

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubeskew/kubeskew/framework/display"
)

const (
	lineWidth = 100
	columnGap = 2
)

// A row has some short cells, and a last one that makes do with the columns which they leave.
type row struct {
	cells []string
	last  func(columns int) string
}

// table gives each row one line. With no rows it is empty.
func table(header []string, rows []row) []string {
	if len(rows) == 0 {
		return nil
	}
	left := lineWidth
	for column, title := range header[:len(header)-1] {
		widest := width(title)
		for _, r := range rows {
			r.cells[column] = clip(r.cells[column], nameWidth)
			widest = max(widest, width(r.cells[column]))
		}
		left -= widest + columnGap
	}
	aligned := display.NewTable(header...)
	for _, r := range rows {
		aligned.Add(append(r.cells, clip(r.last(left), left))...)
	}
	return strings.Split(strings.TrimRight(aligned.Columns(columnGap), "\n"), "\n")
}

func width(text string) int { return utf8.RuneCountInString(text) }

// clip makes untrusted text safe to show on a part of one line.
func clip(text string, columns int) string {
	return display.Clip(display.Defuse(display.Line(text)), columns)
}

// clipStart keeps the end of a path or an image's name, which says the most.
func clipStart(text string, columns int) string {
	const mark = "..."
	if letters := []rune(text); len(letters) > columns {
		return mark + string(letters[len(letters)-columns+len(mark):])
	}
	return text
}

// fitList names as many items as there is room for, and at least one.
func fitList(items []string, columns int) string {
	text := strings.Join(items, ", ")
	for shown := len(items) - 1; shown > 0 && width(text) > columns; shown-- {
		text = fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return text
}

// paragraph wraps untrusted text. If it is indented, its later lines are indented further.
func paragraph(indent, text string) (lines []string) {
	if text == "" {
		return nil
	}
	words := strings.Join(strings.Fields(display.Printable(text)), " ")
	for i, line := range display.Wrap(words, lineWidth-2*len(indent)) {
		lines = append(lines, display.Defuse(strings.Repeat(indent, min(i+1, 2))+line))
	}
	return lines
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprint(number, " ", noun)
}

// grouped keeps entries under their headings, and the headings in the order in which they came.
type grouped[T any] struct {
	headings []string
	entries  map[string][]T
}

func (g *grouped[T]) add(heading string, entries ...T) {
	if g.entries == nil {
		g.entries = map[string][]T{}
	}
	if g.entries[heading] == nil {
		g.headings = append(g.headings, heading)
	}
	g.entries[heading] = append(g.entries[heading], entries...)
}

// distinct keeps the first of each text.
func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

func list(texts []string) string { return strings.Join(distinct(texts), ", ") }
