package inspect

import (
	"cmp"
	"fmt"
	"io"
	"slices"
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

// Print writes a table of the tools, and one of the CRDs.
func (r *Report) Print(w io.Writer) {
	if len(r.Tools) > 0 {
		r.printTools(w)
	}
	if len(r.Tools) > 0 && len(r.CRDs) > 0 {
		fmt.Fprintln(w)
	}
	if len(r.CRDs) > 0 {
		r.printCRDs(w)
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

// printTools also says how to get from a risk to a verdict.
func (r *Report) printTools(w io.Writer) {
	rows := newTable(w, "Tool", "k8s.io/api", "controller-runtime", "Fields of "+r.K8s+" that it cannot know")
	for _, tool := range r.Tools {
		rows.AppendRow(table.Row{
			cell(tool.origin()...), cell(cmp.Or(tool.API, "-")), cell(cmp.Or(tool.ControllerRuntime, "-")), wrapped(r.risk(tool)),
		})
	}
	rows.Render()
	if r.Workloads > 0 {
		fmt.Fprintln(w, "Workloads searched:", r.Workloads)
	}
	if len(r.NotSearched) > 0 {
		fmt.Fprintln(w, "Not searched, being of other kinds:", cell(strings.Join(report.FirstOf(r.NotSearched, namesShown), ", ")))
	}
	fmt.Fprintf(w, `
This is risk, not a verdict. Only a tool that writes back whole objects or lists does harm:
its update is then refused, or the field is silently lost. For a verdict:
  on the webhooks in a cluster:  kubeskew audit --kubeconfig FILE --namespace NAME
  on any tool, with a profile:   kubeskew run PROFILE --k8s %s
`, r.K8s)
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

func (t Tool) origin() []string {
	lines := []string{t.Target}
	if t.Binary != "" {
		lines = append(lines, strings.TrimSpace(t.Binary+" "+t.Platform))
	}
	return lines
}

func (r *Report) risk(tool Tool) []string {
	var lines []string
	switch tool.Status {
	case Unreadable:
		lines = []string{"can't tell, as the image could not be read: " + tool.Why}
	case CannotTell:
		lines = []string{"can't tell: " + tool.Why}
	case Current:
		lines = []string{"none"}
	case NoLibrary:
		lines = []string{"it does not use k8s.io/api"}
	case AtRisk:
		lines = r.fieldLines(tool.Fields)
	}
	if tool.NamedBy != "" {
		lines = append(lines, "(named by "+tool.NamedBy+", which may run other programs too, or instead)")
	}
	if tool.API != "" && tool.APIReplacement != "" {
		lines = append(lines, "(if "+tool.APIReplacement+", which replaces k8s.io/api, is numbered like it)")
	}
	return lines
}

// fieldLines gives a line to each field in use, and one to each rank of the rest.
func (r *Report) fieldLines(fields []Field) (lines []string) {
	if r.Workloads > 0 && len(fields[0].UsedBy) == 0 {
		lines = append(lines, "none that your workloads use")
	}
	var headings []string
	entries := map[string][]string{}
	for _, field := range fields {
		heading, entry := string(field.Effect), []string{field.shortName()}
		switch {
		case len(field.UsedBy) > 0:
			heading, entry = fmt.Sprintf("IN USE, %s: %s in", field.Effect, field.shortName()), field.UsedBy
		case strings.Contains(field.Path, ".ephemeralContainers[*]."):
			// These repeat the fields of other containers.
			continue
		default:
			heading += field.condition() + ":"
		}
		if entries[heading] == nil {
			headings = append(headings, heading)
		}
		entries[heading] = append(entries[heading], entry...)
	}
	for _, heading := range headings {
		names := slices.Compact(slices.Sorted(slices.Values(entries[heading])))
		if strings.HasPrefix(heading, "IN USE") {
			names = report.FirstOf(names, namesShown)
		}
		lines = append(lines, heading+" "+strings.Join(names, ", "))
	}
	return lines
}

// shortName is the field and its parent, which is what people call it: preStop.sleep.
func (f Field) shortName() string {
	steps := strings.Split(strings.ReplaceAll(f.Path, "[*]", ""), ".")
	name, parent := steps[len(steps)-1], steps[max(len(steps)-2, 0)]
	switch {
	case parent == "spec" && len(steps) <= 3:
		parent = cmp.Or(f.Kind, "pod")
	case strings.HasSuffix(f.Path, "jobTemplate.spec."+name):
		parent = "Job"
	case parent == "spec":
		parent = "volumeClaimTemplate"
	case strings.HasSuffix(parent, "IgnoredDuringExecution"):
		parent = "podAffinityTerm"
	}
	return parent + "." + name
}
