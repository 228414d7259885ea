package report

import (
	"strings"
	"unicode/utf8"

	"github.com/kubeskew/kubeskew/framework/display"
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
	Style
}

func (p *printer) paint(code, text string) string {
	if !p.Colour || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p *printer) line(text string) {
	p.WriteString(display.Defuse(strings.TrimRight(text, " ")))
	p.WriteByte('\n')
}

func (p *printer) paragraph(text string) {
	for _, line := range display.Wrap(text, width) {
		p.line(line)
	}
}

// heading prints a coloured label and the text that follows it.
func (p *printer) heading(code, label, text string) {
	lead := p.paint(code, label)
	for _, line := range display.Wrap(text, width-len(label)-1) {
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
				parts = display.Wrap(line, width-len(indent)-labelWidth)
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
