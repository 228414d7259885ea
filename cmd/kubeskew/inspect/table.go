package inspect

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kubeskew/kubeskew/framework/report"
)

const (
	// riskWidth is where the last column wraps.
	riskWidth = 64
	// namesShown is how many workloads a line names. The JSON has all.
	namesShown = 3
)

// Print writes the tools, the CRDs, and what was not read.
func (r *Report) Print(w io.Writer) {
	if len(r.Tools)+r.Applications > 0 || len(r.CRDs) == 0 {
		r.printTools(w)
		if len(r.CRDs) > 0 {
			fmt.Fprintln(w)
		}
	}
	if len(r.CRDs) > 0 {
		r.printCRDs(w)
	}
	if len(r.Skipped) > 0 {
		fmt.Fprintln(w, "\nSkipped:")
	}
	for _, skipped := range r.Skipped {
		fmt.Fprintln(w, " ", cell(skipped.String()))
	}
	if r.Caveat != "" {
		fmt.Fprintln(w, "\n"+r.Caveat)
	}
}

func newTable(w io.Writer, header ...any) table.Writer {
	rows := table.NewWriter()
	rows.SetOutputMirror(w)
	rows.SetStyle(table.StyleLight)
	rows.Style().Format.Header = text.FormatDefault
	rows.Style().Options.SeparateRows = true
	rows.AppendHeader(header)
	return rows
}

func cell(lines ...string) string {
	for i, line := range lines {
		lines[i] = report.Defuse(report.Line(line))
	}
	return strings.Join(lines, "\n")
}

// wrapped breaks lines between words only, so that a path can be searched for.
func wrapped(paragraphs []string) string {
	var lines []string
	for _, paragraph := range paragraphs {
		for i, word := range strings.Fields(paragraph) {
			switch last := len(lines) - 1; {
			case i == 0:
				lines = append(lines, word)
			case len(lines[last])+len(word) < riskWidth:
				lines[last] += " " + word
			default:
				lines = append(lines, "  "+word)
			}
		}
	}
	return cell(lines...)
}
