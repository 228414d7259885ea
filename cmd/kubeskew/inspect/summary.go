package inspect

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

const (
	// nameWidth is the most that a table's first column takes.
	nameWidth = 32
	// removedShown keeps a summary on one screen.
	removedShown = 4
)

// Print writes a line for each add-on, and for each other thing to fix. With Options.Verbose, the details come first.
func (r *Report) Print(w io.Writer) {
	var sections [][]string
	if r.verbose {
		sections = r.details()
	}
	sections = append(sections, r.addOnLines(), r.removedLines(), r.crdLines(), r.closingLines())
	separator := ""
	for _, lines := range sections {
		if len(lines) > 0 {
			fmt.Fprint(w, separator, strings.Join(lines, "\n"), "\n")
			separator = "\n"
		}
	}
}

var classWords = map[access.Class]string{
	access.Whole: "writes", access.Admission: "webhook", access.Unknown: "unknown", access.Patch: "patches", access.None: "reads",
}

func (r *Report) addOnLines() []string {
	if len(r.Tools) == 0 {
		return nil
	}
	var rows []row
	toDo := 0
	for _, programs := range r.addOns() {
		worst := programs[0]
		if worst.urgency() < gatedOnly {
			toDo++
		}
		cells := []string{programs.name(), cmp.Or(semver.MajorMinor(worst.API), "-"), classWords[worst.Class]}
		rows = append(rows, row{cells, worst.risk})
	}
	upgrade := "Kubernetes " + r.K8s
	if r.From != "" {
		upgrade = "the upgrade from " + r.From + " to " + r.K8s
	}
	heading := fmt.Sprintf("Add-ons to deal with before %s: %d of %d", upgrade, toDo, len(rows))
	return append([]string{heading}, table([]string{"ADD-ON", "LIBRARY", "ACCESS", "FIELDS THAT IT MAY DROP"}, rows)...)
}

// imageInArchive matches a target such as "images.tar (example.com/tool:1)".
var imageInArchive = regexp.MustCompile(`^.* \((\S+)\)$`)

// name says which of several programs the line is about.
func (a addOn) name() string {
	worst := a[0]
	name := worst.AddOn
	if name == "" {
		name = clipStart(display.Line(imageInArchive.ReplaceAllString(worst.Target, "$1")), nameWidth)
	}
	differs := func(other Tool) bool { return other.API != worst.API }
	if worst.Binary != "" && slices.ContainsFunc(a, differs) {
		name += " (" + path.Base(worst.Binary) + ")"
	}
	return name
}

// risk names the worst fields, in as many columns as there are.
func (t Tool) risk(columns int) string {
	switch t.urgency() {
	case inUse:
		return inUseText(t.fieldsOf(inUse), columns)
	case onByDefault:
		return fitList(fieldNames(t.fieldsOf(onByDefault)), columns)
	case unknownRisk:
		return "can't tell: " + t.Why
	case gatedOnly:
		return "none that is known to be on by default"
	}
	switch t.Status {
	case Current:
		return "none: it knows them all"
	case NoLibrary:
		return "none: it does not use k8s.io/api"
	default:
		return "none: it cannot write an object that has one"
	}
}

func inUseText(fields []Field, columns int) string {
	var users []string
	for _, field := range fields {
		users = append(users, field.Exposed...)
	}
	users = slices.Compact(slices.Sorted(slices.Values(users)))
	const label = "IN USE: "
	text := label + fitList(fieldNames(fields), columns-len(label))
	for _, where := range []string{strings.Join(users, ", "), count(len(users), "workload")} {
		if longer := text + " in " + where; width(longer) <= columns {
			return longer
		}
	}
	return text
}

func (r *Report) removedLines() []string {
	if len(r.RemovedAPIs) == 0 {
		return nil
	}
	var lines []string
	for _, api := range r.RemovedAPIs {
		lines = append(lines, api.advice())
	}
	if !r.verbose {
		lines = display.FirstOf(lines, removedShown)
	}
	for i, line := range lines {
		lines[i] = clip("  "+line, lineWidth)
	}
	return append([]string{"API versions in the manifests that " + r.K8s + " no longer has:"}, lines...)
}

func (a RemovedAPI) advice() string {
	text := fmt.Sprintf("%s %s (%d): removed in %s", a.APIVersion, a.Kind, len(a.Objects), a.RemovedIn)
	if a.Replacement == "" {
		return text + ", with no replacement"
	}
	return text + "; use " + strings.TrimPrefix(a.Replacement, path.Dir(a.APIVersion)+"/")
}

// crdLines gives a line to each API group with a fault, since one operator has many CRDs that share it.
func (r *Report) crdLines() []string {
	if len(r.CRDs) == 0 {
		return nil
	}
	counts := map[Verdict]int{}
	var groups grouped[CRD]
	for _, c := range r.CRDs {
		counts[c.Verdict]++
		if _, group, _ := strings.Cut(c.Name, "."); c.Verdict == Fail || c.Verdict == Inconclusive {
			groups.add(group, c)
		}
	}
	var rows []row
	for _, group := range groups.headings {
		rows = append(rows, crdRow(group, groups.entries[group]))
	}
	verdict := fmt.Sprintf("Verdict on the CRDs: %s (%d passed, %d failed, %d warned, %d inconclusive)",
		r.Verdict, counts[Pass], counts[Fail], counts[Warn], counts[Inconclusive])
	return append([]string{verdict}, table([]string{"CRD", "FIELDS THAT IT PRUNES OR REFUSES"}, rows)...)
}

func crdRow(group string, crds []CRD) row {
	var fields []CRDField
	name := crds[0].Name
	for _, c := range crds {
		fields = append(fields, c.Fields...)
		if c.Name != crds[0].Name {
			name = "*." + group
		}
	}
	fields = slices.DeleteFunc(fields, func(field CRDField) bool { return field.condition() != "" })
	slices.SortStableFunc(fields, worseCRDField)
	return row{[]string{name}, func(columns int) string {
		if len(fields) == 0 {
			return "can't tell: " + crds[0].Why
		}
		return fitList(fieldNames(fields), columns)
	}}
}

// closingLines say what was left out, and what to do next.
func (r *Report) closingLines() (lines []string) {
	if skipped, found := r.gravestSkip(); found && !r.verbose {
		lines = append(lines, clip("Skipped "+clipStart(skipped.File, nameWidth)+": "+skipped.Why, lineWidth))
	}
	sentences := slices.Concat(r.coverage(), r.advice())
	if r.Caveat != "" {
		sentences = append(sentences, r.Caveat)
	}
	if len(r.Tools)+len(r.CRDs)+len(r.RemovedAPIs) == 0 {
		sentences = append(sentences, "Nothing to deal with before Kubernetes "+r.K8s+".")
	} else if !r.verbose {
		sentences = append(sentences, "--verbose has the details, and the fields behind feature gates.")
	}
	return append(lines, paragraph("", strings.Join(sentences, " "))...)
}

// gravestSkip is a file that can change the answer. The outermost is taken, so a chart comes before its templates.
func (r *Report) gravestSkip() (manifest.Skipped, bool) {
	grave := slices.DeleteFunc(slices.Clone(r.Skipped), func(s manifest.Skipped) bool { return !s.MayGrant })
	if len(grave) == 0 {
		return manifest.Skipped{}, false
	}
	return slices.MinFunc(grave, func(a, b manifest.Skipped) int {
		return cmp.Compare(strings.Count(a.File, "/"), strings.Count(b.File, "/"))
	}), true
}

func (r *Report) coverage() (sentences []string) {
	if r.Workloads > 0 {
		sentences = append(sentences, "Searched "+count(r.Workloads, "workload")+" for these fields.")
	} else if slices.ContainsFunc(r.Tools, func(tool Tool) bool { return tool.urgency() == onByDefault }) {
		sentences = append(sentences, "Add --workloads to see which fields you use.")
	}
	if len(r.NotSearched) > 0 {
		sentences = append(sentences, "Did not search "+count(len(r.NotSearched), "object")+" with no pod template.")
	}
	if len(r.Skipped) > 0 {
		sentences = append(sentences, "Skipped "+count(len(r.Skipped), "input")+" in all.")
	}
	return sentences
}

func (r *Report) advice() (sentences []string) {
	var fields []Field
	for _, tool := range r.Tools {
		fields = slices.Concat(fields, tool.fieldsOf(inUse), tool.fieldsOf(onByDefault))
	}
	if library := enoughFor(fields); library != "" {
		sentences = append(sentences, "An old library is a risk, not a verdict: move to releases built on k8s.io/api "+library+
			" or later, or test each add-on with kubeskew run, and a webhook with kubeskew audit.")
	}
	if r.Verdict == Fail {
		sentences = append(sentences, "A CRD that fails must be generated again, from a newer k8s.io/api.")
	}
	return sentences
}
