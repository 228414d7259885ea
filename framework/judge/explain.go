package judge

import (
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool/buildinfo"
)

// explainDamage explains what a tool lost or changed in a write that was accepted. It is nil if there is no damage.
func (q *inquiry) explainDamage(all []damage) *Finding {
	if len(all) == 0 {
		return nil
	}
	first := all[max(0, slices.IndexFunc(all, func(d damage) bool { return d.Type == diff.Removed }))]
	reason, what := result.Lost, "the field is gone"
	if first.Type != diff.Removed {
		reason, what = result.Changed, "it changed a value that the profile does not own"
	}
	message := "the write succeeded, but " + what
	switch first.history.stage {
	case inChild:
		message = fmt.Sprintf("in the %s that the tool made, %s", first.history.kind.Name, what)
	case inResource:
		message = "in the custom resource as stored, " + what
	case inOutput, inReadBack:
		message = "in the filter's output, " + what
	}
	found := q.explain(reason, message, all, first.source)
	if found.Mechanism == UnknownMechanism && !q.Family.OptedOut && !first.in(inResource) {
		paths := make([]fieldpath.Path, len(all))
		for i, d := range all {
			paths[i] = d.Path
		}
		if overwritesMap(first) {
			found.Diagnosis.Remedy = "In a JSON patch, add on a map that exists replaces it. Add each key on its own."
		}
		found.Message += "\n" + ownsAdvice(q.kind, paths)
	}
	return found
}

// To say that a field is immutable, a server prints all of it, or a diff of its own structs.
var (
	dumpedValue = regexp.MustCompile(`(?s)(Invalid value: )(?:[\w.&*]*\{|\[).{200,}(: field is immutable)`)
	dumpedDiff  = regexp.MustCompile(`(?s)(pod updates may not change fields other than [^\n]*)\n.*`)
)

// explainRefusal explains a refusal that met this check alone.
func (q *inquiry) explainRefusal(r *refusal) *Finding {
	message := dumpedDiff.ReplaceAllString(dumpedValue.ReplaceAllString(r.message, "$1{...}$2"), "$1")
	found := q.explain(r.reason, message, q.fixture.judge().intended.of[q.carried], r.source)
	if len(found.Paths) == 0 {
		for _, field := range q.fixture.part(q.carried).Fields {
			found.Paths = append(found.Paths, field.String())
		}
	}
	switch {
	case r.reason == result.Blocked:
		found.Mechanism = ofComplaint(r.message)
	case r.in(inResource) && r.admission == nil && r.write == nil:
		found.Mechanism = crdSchema
	}
	if found.Mechanism == strictDecode || found.Mechanism == crdSchema {
		found.Diagnosis.NeedsLibrary, found.Diagnosis.Remedy = q.Check.Library, remedies[found.Mechanism]
	}
	return found
}

// explainConduct explains a fault in what the tool does, rather than in what it keeps.
func (q *inquiry) explainConduct(reason result.Reason, mechanism, message string, changes []damage, from source) *Finding {
	found := q.explain(reason, message, changes, from)
	found.Mechanism, found.Diagnosis.Remedy, found.Diagnosis.NeedsLibrary = mechanism, remedies[mechanism], ""
	return found
}

// mechanismTries bounds the search for a mechanism, each try of which reads a whole request.
const mechanismTries = 64

func (q *inquiry) explain(reason result.Reason, message string, all []damage, from source) *Finding {
	found, diagnosis := finding(result.Fail, reason, message), &result.Diagnosis{Diff: shortDiff(all)}
	found.Mechanism, found.Diagnosis = UnknownMechanism, diagnosis
	tried := map[string]bool{}
	for _, d := range all {
		found.Paths = append(found.Paths, d.Path.String())
		needs, lacks := q.gapAt(d.Path)
		if d.Type == diff.Removed && semver.Compare(needs, diagnosis.NeedsLibrary) > 0 {
			diagnosis.NeedsLibrary = needs
		}
		if generic := string(d.Type) + d.Path.Generic().String(); found.Mechanism == UnknownMechanism && !tried[generic] && len(tried) < mechanismTries {
			found.Mechanism, tried[generic] = mechanismOf(d, lacks), true
		}
	}
	diagnosis.Remedy = remedies[found.Mechanism]
	if found.Mechanism == typedPut && from.in(inOutput) {
		diagnosis.Remedy = "Edit the manifest as unstructured data, and pass on the fields that the tool does not know."
	}
	if a := from.admission; a != nil {
		diagnosis.Request, found.RequestBody = fmt.Sprintf("admission webhook %s, on %s of %s/%s", a.Webhook, a.Operation, a.Resource.Resource, a.Name), a.Patch
	} else if from.write != nil {
		diagnosis.Request, found.RequestBody = from.write.Summary(), from.write.Body
	}
	return found
}

// gapAt says whether the tool's library may lack a path and, if a newer one has it, which is the first.
func (q *inquiry) gapAt(path fieldpath.Path) (needs string, lacks bool) {
	if planted := path[len(path)-1].Name == plant.Name; planted || q.Topic != Keeps {
		return "", planted
	}
	built, known := buildinfo.APIMinor(q.job.Library)
	for depth := 1; depth <= len(path); depth++ {
		field, _ := q.kind.Field(path[:depth])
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

func shortDiff(all []damage) (lines []string) {
	for _, d := range all[:min(len(all), diffLines)] {
		if d.Type == diff.Moved {
			d.Before, d.After = fmt.Sprint("at position ", d.Before), fmt.Sprint("at position ", d.After)
		}
		for i, value := range []any{d.Before, d.After} {
			if value != nil {
				lines = append(lines, fmt.Sprintf("%c %s: %.*s", "-+"[i], d.Path, valueWidth, record.ToJSON(value)))
			}
		}
	}
	return lines[:min(len(lines), diffLines)]
}
