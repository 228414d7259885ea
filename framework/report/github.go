package report

import (
	"fmt"
	"io"
	"strings"
)

// github writes each finding as a workflow command, which GitHub Actions shows as an annotation.
func (v *view) github(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	annotate := func(level, title, message string) {
		fmt.Fprintf(&out, "::%s title=%s::%s\n", level, property.Replace(title), data.Replace(strings.TrimRight(message, "\n")))
	}
	level := func(s status) string {
		switch s {
		case failed, inconclusive:
			return "error"
		case passed:
			return "notice"
		}
		return "warning"
	}
	annotate(level(statusOfOutcome(v.Verdict)), "kubeskew: "+v.verdictLabel(), toolName(v.Report)+" "+v.predicate()+"\n"+v.tally()+"\n"+plainText(v.coverage))
	for _, f := range v.findings {
		annotate(level(f.status), f.status.label()+" "+f.title(), plainText(f.facts("")))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
