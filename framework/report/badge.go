package report

import (
	"fmt"
	"html"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/kubeskew/kubeskew/framework/result"
)

const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="%[2]s: %[3]s">
  <title>%[2]s: %[3]s</title>
  <clipPath id="round"><rect width="%[1]d" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="%[1]d" height="20" fill="%[4]s"/>
    <rect width="%[5]d" height="20" fill="#555"/>
  </g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="6" y="14" textLength="%[6]d">%[2]s</text>
    <text x="%[7]d" y="14" textLength="%[8]d">%[3]s</text>
  </g>
</svg>
`

// badge shows the level that holds on all the versions that it names, and what the level leaves out.
func (v *view) badge(w io.Writer) error {
	const margin = 6
	colours := map[result.Level]string{result.Conformant: "#1a7f37", result.Partial: "#9a6700", result.NotConformant: "#cf222e"}
	level := result.Worst(v.levels)
	label, message := strings.TrimSpace("Kubernetes "+v.testedVersions()), withLimits(levelName(level), limits(v.Report, v.levels...))
	// textLength fits the text to this estimate, whatever font the viewer has.
	textWidth := func(text string) int { return utf8.RuneCountInString(text) * 61 / 10 }
	left, right := textWidth(label)+2*margin, textWidth(message)+2*margin
	_, err := fmt.Fprintf(w, badgeSVG, left+right, html.EscapeString(label), message, colours[level],
		left, textWidth(label), left+margin, textWidth(message))
	return err
}
