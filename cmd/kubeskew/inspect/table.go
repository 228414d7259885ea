package inspect

import (
	"fmt"
	"io"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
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

func cell(lines ...string) string {
	for i, line := range lines {
		lines[i] = display.Defuse(display.Line(line))
	}
	return strings.Join(lines, "\n")
}

// wrapped indents all but the first line of each paragraph.
func wrapped(paragraphs []string) string {
	const indent = "  "
	var lines []string
	for _, paragraph := range paragraphs {
		for i, line := range display.Wrap(strings.Join(strings.Fields(paragraph), " "), riskWidth-len(indent)) {
			if i > 0 {
				line = indent + line
			}
			lines = append(lines, line)
		}
	}
	return cell(lines...)
}
