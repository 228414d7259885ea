package inspect

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/framework/display"
)

var classHeadings = map[access.Class]string{
	access.Whole:     "Can write whole objects of an affected kind",
	access.Admission: "Sits in admission",
	access.Unknown:   "Unknown access",
	access.Patch:     "Can only patch",
}

// printTools gives a table to the tools of each class that need work, and a line to each of the others.
func (r *Report) printTools(w io.Writer) {
	toDo := slices.DeleteFunc(slices.Clone(r.Tools), func(tool Tool) bool { return !tool.needsWork() })
	upgrade := "Kubernetes " + r.K8s
	if r.From != "" {
		upgrade = "the upgrade from " + r.From + " to " + r.K8s
	}
	fmt.Fprintf(w, "To deal with before %s: %d of %d programs\n", upgrade, len(toDo), len(r.Tools))
	for _, class := range access.Classes() {
		rows := display.NewTable("Tool", "k8s.io/api", "Fields of "+r.K8s+" that it cannot know")
		for _, tool := range toDo {
			if tool.Class == class {
				rows.Add(cell(tool.origin()...), cell(tool.libraryLines()...), wrapped(r.risk(tool)))
			}
		}
		if len(rows.Rows) > 0 {
			fmt.Fprintln(w, "\n"+classHeadings[class])
			fmt.Fprint(w, rows.Boxed())
		}
	}
	r.printHarmless(w, "Cannot write an affected kind, unless it has credentials from elsewhere", func(tool Tool) bool { return tool.Status != Current && tool.Status != NoLibrary })
	r.printHarmless(w, "Knows every field", func(tool Tool) bool { return tool.Status == Current })
	r.printHarmless(w, "Does not use k8s.io/api", func(tool Tool) bool { return tool.Status == NoLibrary })
	fmt.Fprintln(w)
	if r.Applications > 0 {
		fmt.Fprintln(w, "Workloads with no role and no webhook, whose images were not read:", r.Applications)
	}
	if r.Workloads > 0 {
		fmt.Fprintln(w, "Workloads searched:", r.Workloads)
	}
	if len(r.NotSearched) > 0 {
		fmt.Fprintln(w, "Not searched, being of other kinds:", cell(strings.Join(display.FirstOf(r.NotSearched, namesShown), ", ")))
	}
	fmt.Fprintf(w, `--json lists every field and workload.
This is risk, not a verdict: a tool may keep fields that it does not know. If it does not, its
update is refused, or the field is silently lost. For a verdict:
  on the webhooks in a cluster:  kubeskew audit --kubeconfig FILE --namespace NAME
  on any tool, with a profile:   kubeskew run PROFILE --k8s %s
`, r.K8s)
}

func (r *Report) printHarmless(w io.Writer, heading string, belongs func(Tool) bool) {
	for _, tool := range r.Tools {
		if tool.needsWork() || !belongs(tool) {
			continue
		}
		if heading != "" {
			fmt.Fprintln(w, "\n"+heading)
		}
		words := []string{tool.Target, tool.Binary, tool.API}
		if tool.Why != "" {
			words = append(words, "("+tool.Why+")")
		}
		heading = ""
		fmt.Fprintln(w, " ", cell(strings.Join(strings.Fields(strings.Join(append(words, tool.doubts()...), " ")), " ")))
	}
}

// longDigest would make the table too wide to read. --json has it whole.
var longDigest = regexp.MustCompile(`(@sha256:\w{12})\w+`)

func (t Tool) origin() []string {
	lines := []string{longDigest.ReplaceAllString(t.Target, "$1...")}
	if t.Binary != "" {
		lines = append(lines, strings.TrimSpace(t.Binary+" "+t.Platform))
	}
	var workloads []string
	for _, container := range t.Containers {
		workload, _, _ := strings.Cut(container, ", container ")
		workloads = append(workloads, "in "+workload)
	}
	return append(lines, display.FirstOf(slices.Compact(workloads), namesShown)...)
}

func (t Tool) libraryLines() []string {
	lines := []string{cmp.Or(t.API, "-")}
	if t.EnoughAPI != "" {
		lines = append(lines, t.EnoughAPI+" is enough")
	}
	if t.ControllerRuntime != "" {
		lines = append(lines, "controller-runtime", t.ControllerRuntime)
	}
	return lines
}

func (r *Report) risk(tool Tool) []string {
	var lines []string
	switch tool.Status {
	case Unreadable:
		lines = []string{"can't tell, as the image could not be read: " + tool.Why}
	case AtRisk:
		lines = r.fieldLines(tool.Fields)
	default:
		lines = []string{"can't tell: " + tool.Why}
	}
	return slices.Concat(lines, tool.doubts(), accessLines(tool.Access), []string{"NEXT: " + tool.NextStep})
}

func (t Tool) doubts() (lines []string) {
	if t.NamedBy != "" {
		lines = append(lines, "(named by "+t.NamedBy+", which may run other programs too, or instead)")
	}
	if t.API != "" && t.APIReplacement != "" {
		lines = append(lines, "(if "+t.APIReplacement+", which replaces k8s.io/api, is numbered like it)")
	}
	return lines
}

// grouped keeps entries under their headings, and the headings in the order in which they came.
type grouped struct {
	headings []string
	entries  map[string][]string
}

func (g *grouped) add(heading string, entries ...string) {
	if g.entries == nil {
		g.entries = map[string][]string{}
	}
	if g.entries[heading] == nil {
		g.headings = append(g.headings, heading)
	}
	g.entries[heading] = append(g.entries[heading], entries...)
}

func (g *grouped) of(heading string) []string {
	return slices.Compact(slices.Sorted(slices.Values(g.entries[heading])))
}

// accessLines gives a line to the verbs that are allowed on the same kinds.
func accessLines(may access.Access) (lines []string) {
	var kinds, verbs grouped
	for _, grant := range may.Grants {
		if grant.Kind = strings.TrimSpace(grant.Kind + " " + grant.Name); grant.Namespace != "" {
			grant.Kind += " in " + grant.Namespace
		}
		kinds.add(grant.How, grant.Kind)
	}
	for _, how := range kinds.headings {
		verbs.add(strings.Join(display.FirstOf(kinds.of(how), 8), ", "), how)
	}
	for _, on := range verbs.headings {
		lines = append(lines, "access: "+strings.Join(verbs.of(on), ", ")+" on "+on)
	}
	for _, gap := range display.FirstOf(may.Gaps, namesShown) {
		lines = append(lines, "access unknown: "+gap)
	}
	return lines
}

// fieldLines gives a line to each field in use, and one to each rank of the rest.
func (r *Report) fieldLines(fields []Field) (lines []string) {
	if r.Workloads > 0 && len(fields[0].Exposed) == 0 {
		lines = append(lines, "none that your workloads use within its reach")
	}
	var all grouped
	for _, field := range fields {
		switch {
		case len(field.Exposed) > 0:
			all.add(fmt.Sprintf("IN USE, %s: %s in", field.Effect, field.shortName()), field.Exposed...)
		case field.OutOfReach, strings.Contains(field.Path, ".ephemeralContainers[*]."): // the latter repeat the fields of other containers
		case field.AlreadyStored:
			all.add("already in "+r.From+":", field.shortName())
		default:
			all.add(string(field.Effect)+field.condition()+":", field.shortName())
		}
	}
	for _, heading := range all.headings {
		names := all.of(heading)
		if heading != "refused:" && heading != "lost:" {
			names = display.FirstOf(names, namesShown)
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
