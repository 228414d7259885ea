package diagnose

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool/buildinfo"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// A Case is one check in one family. Check is nil unless it is one of a field.
type Case struct {
	Job    *plan.Job
	Family plan.Family
	Check  *fixtures.Check
}

// Paths lists the damaged paths.
func Paths(damage []trial.Damage) (paths []string) {
	for _, d := range damage {
		paths = append(paths, d.Path.String())
	}
	return paths
}

// Damage explains what a tool lost or changed in a write that was accepted.
func (c Case) Damage(damage []trial.Damage) *trial.Finding {
	first := damage[max(0, slices.IndexFunc(damage, func(d trial.Damage) bool { return d.Type == diff.Removed }))]
	reason, what := result.Lost, "the field is gone"
	if first.Type != diff.Removed {
		reason, what = result.Changed, "it changed a value that the profile does not own"
	}
	message := "the write succeeded, but " + what
	switch first.Stage {
	case trial.InChild:
		message = fmt.Sprintf("in the %s that the tool made, %s", first.Object, what)
	case trial.InResource:
		message = "in the custom resource as stored, " + what
	case trial.InOutput, trial.InReadBack:
		message = "in the filter's output, " + what
	}
	finding := c.explain(reason, message, damage, first.Source)
	if finding.Mechanism == Unknown && !c.Family.OptedOut && first.Stage != trial.InResource {
		paths := make([]fieldpath.Path, len(damage))
		for i, d := range damage {
			paths[i] = d.Path
		}
		if overwritesMap(first) {
			finding.Diagnosis.Remedy = "In a JSON patch, add on a map that exists replaces it. Add each key on its own."
		}
		finding.Message += "\n" + trial.OwnsAdvice(c.Family.FixtureKind(), paths)
	}
	return finding
}

// Planted explains a planted field that a write would not have kept.
func (c Case) Planted(damage []trial.Damage) *trial.Finding {
	finding := c.explain(result.Lost, "the tool's write would lose a field that a later Kubernetes adds here", damage, damage[0].Source)
	finding.Outcome = result.Warn
	return finding
}

// Complaint explains a tool that would not take a planted field at all.
func (c Case) Complaint(refusal *trial.Refusal) *trial.Finding {
	finding := c.Conduct(refusal.Reason, OfComplaint(refusal.Message), refusal.Message, nil, refusal.Source)
	finding.Outcome = result.Warn
	return finding
}

// Refusal explains a refusal that met this check alone.
func (c Case) Refusal(evidence trial.Evidence) *trial.Finding {
	refusal := evidence.Refusal
	finding := c.explain(refusal.Reason, withoutDumps(refusal.Message), evidence.Intended, refusal.Source)
	if len(finding.Paths) == 0 {
		finding.Paths = evidence.Fields
	}
	switch {
	case refusal.Reason == result.Blocked:
		finding.Mechanism = OfComplaint(refusal.Message)
	case refusal.Stage == trial.InResource && refusal.Admission == nil && refusal.Request == nil:
		finding.Mechanism = CRDSchema
	}
	if finding.Mechanism == StrictDecode || finding.Mechanism == CRDSchema {
		finding.Diagnosis.NeedsLibrary, finding.Diagnosis.Remedy = c.Check.Library, remedies[finding.Mechanism]
	}
	return finding
}

// To say that a field is immutable, a server prints all of it, or a diff of its own structs.
var (
	dumpedValue = regexp.MustCompile(`(?s)(Invalid value: )(?:[\w.&*]*\{|\[).{200,}(: field is immutable)`)
	dumpedDiff  = regexp.MustCompile(`(?s)(pod updates may not change fields other than [^\n]*)\n.*`)
)

func withoutDumps(message string) string {
	return dumpedDiff.ReplaceAllString(dumpedValue.ReplaceAllString(message, "$1{...}$2"), "$1")
}

// Unmet explains an expectation of the profile's that does not hold.
func (c Case) Unmet(unmet []trial.Unmet) *trial.Finding {
	finding := c.explain(result.Unmet, "", nil, trial.Source{})
	finding.Mechanism = MeaningIgnored
	var lines []string
	for _, place := range unmet {
		finding.Paths = append(finding.Paths, place.Path.String())
		lines = append(lines, place.Path.String()+" "+place.Detail)
	}
	finding.Message = strings.Join(lines[:min(len(lines), diffLines)], "\n")
	return finding
}

// Conduct explains a fault in what the tool does, rather than in what it keeps.
func (c Case) Conduct(reason result.Reason, mechanism, message string, changes []trial.Damage, source trial.Source) *trial.Finding {
	finding := c.explain(reason, message, changes, source)
	finding.Mechanism, finding.Diagnosis.Remedy, finding.Diagnosis.NeedsLibrary = mechanism, remedies[mechanism], ""
	return finding
}

func (c Case) explain(reason result.Reason, message string, damage []trial.Damage, source trial.Source) *trial.Finding {
	diagnosis := &result.Diagnosis{Diff: shortDiff(damage)}
	finding := &trial.Finding{Outcome: result.Fail, Reason: reason, Message: message, Paths: Paths(damage), Mechanism: Unknown, Diagnosis: diagnosis}
	for _, d := range damage {
		needs, lacks := c.gapAt(d.Path)
		if d.Type == diff.Removed && semver.Compare(needs, diagnosis.NeedsLibrary) > 0 {
			diagnosis.NeedsLibrary = needs
		}
		if finding.Mechanism == Unknown {
			finding.Mechanism = mechanismOf(d, lacks)
		}
	}
	diagnosis.Remedy = remedies[finding.Mechanism]
	if finding.Mechanism == TypedPut && source.Stage == trial.InOutput {
		diagnosis.Remedy = "Edit the manifest as unstructured data, and pass on the fields that the tool does not know."
	}
	diagnosis.Request, diagnosis.RequestFile = c.saveRequest(source)
	if c.Check != nil {
		diagnosis.Manifest = c.saveManifest()
	}
	return finding
}

// gapAt says whether the tool's library may lack a path and, if a newer one has it, which is the first.
func (c Case) gapAt(path fieldpath.Path) (needs string, lacks bool) {
	if planted := path[len(path)-1].Name == plant.Name; planted || c.Check == nil {
		return "", planted
	}
	built, known := buildinfo.APIMinor(c.Job.Library)
	for depth := 1; depth <= len(path); depth++ {
		field, _ := c.Family.FixtureKind().Field(path[:depth])
		lacks = lacks || !field.KnownTo(built) || !known && field.LastLibrary != ""
		if built < result.Minor(field.Library) && semver.Compare(field.Library, needs) > 0 {
			needs = field.Library
		}
	}
	return needs, lacks
}

// The size of a short diff.
const (
	diffLines  = 8
	valueWidth = 120
)

func shortDiff(damage []trial.Damage) (lines []string) {
	line := func(sign string, path fieldpath.Path, value any) {
		text, _ := json.Marshal(value) // it came from JSON
		lines = append(lines, fmt.Sprintf("%s %s: %.*s", sign, path, valueWidth, text))
	}
	for _, d := range damage {
		if d.Type == diff.Moved {
			line("-", d.Path, fmt.Sprint("at position ", d.Before))
			line("+", d.Path, fmt.Sprint("at position ", d.After))
			continue
		}
		if d.Before != nil {
			line("-", d.Path, d.Before)
		}
		if d.After != nil {
			line("+", d.Path, d.After)
		}
	}
	return lines[:min(len(lines), diffLines)]
}

func (c Case) fileStem() string {
	parts := slices.DeleteFunc([]string{c.Check.ID, strings.ToLower(c.Family.Kind), c.Family.Variant, c.Family.Case()}, func(part string) bool { return part == "" })
	return strings.Join(parts, "_")
}
