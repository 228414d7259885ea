package report

import (
	"strings"
	"unicode/utf8"
)

// width is the number of columns that text is laid out for.
const width = 100

const (
	ansiBold    = "1"
	ansiDim     = "2"
	ansiRed     = "1;31"
	ansiGreen   = "32"
	ansiYellow  = "33"
	ansiMagenta = "35"
)

// A printer lays out printable text.
type printer struct {
	strings.Builder
	colour bool
}

func (p *printer) paint(code, text string) string {
	if !p.colour || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p *printer) line(text string) {
	p.WriteString(Defuse(strings.TrimRight(text, " ")))
	p.WriteByte('\n')
}

// Defuse keeps a CI runner that reads the output from taking a tool's text for a command.
func Defuse(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", `\::`, 1)
	}
	return strings.ReplaceAll(line, "##[", `##\[`)
}

func (p *printer) paragraph(text string) {
	for _, line := range wrap(text, width) {
		p.line(line)
	}
}

// heading prints a coloured label and the text that follows it.
func (p *printer) heading(code, label, text string) {
	lead := p.paint(code, label)
	for _, line := range wrap(text, width-len(label)-1) {
		p.line(lead + " " + p.paint(ansiBold, line))
		lead = pad("", len(label))
	}
}

func (p *printer) facts(all facts) {
	const indent, labelWidth = "  ", len("unsupported ")
	for _, f := range all {
		label := p.paint(ansiDim, pad(f.Label, labelWidth))
		for _, line := range f.Lines {
			parts := []string{line}
			if !f.Verbatim {
				parts = wrap(line, width-len(indent)-labelWidth)
			}
			for _, part := range parts {
				p.line(indent + label + part)
				label = pad("", labelWidth)
			}
		}
	}
}

// plainText gives facts as a terminal without colour shows them.
func plainText(all facts) string {
	var p printer
	p.facts(all)
	return p.String()
}

func pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(0, columns-utf8.RuneCountInString(text)))
}

// wrap breaks text at spaces only, so that a path can still be copied and searched for.
func wrap(text string, columns int) []string {
	var lines []string
	line, used := "", 0
	for i, word := range strings.Split(text, " ") {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
			line, used = word, length
		case used+1+length > columns && strings.Trim(line, " -") != "": // a list's dash stays with its item
			lines = append(lines, line)
			line, used = word, length
		default:
			line, used = line+" "+word, used+1+length
		}
	}
	return append(lines, line)
}
