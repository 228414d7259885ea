package judge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/buildinfo"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

// explainDamage explains what a tool lost or changed in a write that was accepted. It is nil if there is no damage.
func (q *inquiry) explainDamage(all []damage) *Finding {
	if len(all) == 0 {
		return nil
	}
	first := firstLoss(all)
	reason, what := result.Lost, "the field is gone"
	switch {
	case first.undone:
		reason, what = result.Changed, "a value is as it was before its owner changed or removed it"
	case first.Type != diff.Removed && first.history.fixture != nil && first.history.fixture.standsBy():
		reason, what = result.Changed, "it changed an object that did not opt in"
	case first.Type != diff.Removed:
		reason, what = result.Changed, "it changed a value that the profile does not own"
	}
	message := "the write succeeded, but " + what
	switch first.history.stage {
	case inUnlisted:
		message = fmt.Sprintf("in the %s %s, which the profile does not list, %s", cmp.Or(first.history.kind.Name, "object"), spelledName().ReplaceAllString(first.history.name, "$${case}"), what)
	case inChild:
		message = fmt.Sprintf("in the %s that the tool made, %s", first.history.kind.Name, what)
	case inResource:
		message = "in the custom resource as stored, " + what
	case inOutput, inReadBack:
		message = "in the filter's output, " + what
	}
	found := q.explain(reason, message, all, first.source)
	switch {
	case first.undone && q.fixture.Deployed:
		found.Mechanism, found.Diagnosis.Remedy = staleCopy, remedies[patchSchema]
	case first.undone:
		found.Mechanism, found.Diagnosis.Remedy = staleCopy, remedies[staleCopy]
	case overwritesMap(first):
		found.Diagnosis.Remedy = cmp.Or(found.Diagnosis.Remedy, "In a JSON patch, add on a map that exists replaces it. Add each key on its own.")
	case !slices.ContainsFunc(all, func(d damage) bool { return !q.looksDeliberate(d) }):
		found.Message += "\n" + ownsAdvice(q.deliberatePaths())
	}
	return found
}

// firstLoss prefers a loss to a change.
func firstLoss(all []damage) damage {
	return all[max(0, slices.IndexFunc(all, func(d damage) bool { return d.Type == diff.Removed }))]
}

// To say that a field is immutable, a server prints all of it, or a diff of its own structs.
var (
	dumpedValue = regexp.MustCompile(`(?s)(Invalid value: )(?:[\w.&*]*\{|\[).{200,}(: field is immutable)`)
	dumpedDiff  = regexp.MustCompile(`(?s)(pod updates may not change fields other than [^\n]*)\n.*`)
)

// explainRefusal explains a refusal that met this check alone, or whose write lacked the check's fields.
func (q *inquiry) explainRefusal(r *refusal, intended []damage) *Finding {
	message := dumpedDiff.ReplaceAllString(dumpedValue.ReplaceAllString(r.message, "$1{...}$2"), "$1")
	found := q.explain(r.reason, message, intended, r.source)
	if r.history.fixture != nil {
		found.Situation = r.history.fixture.situationAt(r.at)
	}
	if len(found.Paths) == 0 {
		for _, field := range q.fixture.part(q.carried).Fields {
			if !isInLaterContainer(field) {
				found.Paths = append(found.Paths, field.String())
			}
		}
	}
	switch {
	case r.reason == result.Blocked:
		if found.Mechanism = ofComplaint(r.message); found.Mechanism == UnknownMechanism && q.fixture.Deployed && found.Situation == result.Edited && q.Check.IsNew() {
			found.Mechanism = patchSchema
		}
	case r.bySchema, r.isTheSchemas():
		found.Mechanism = crdSchema
	}
	if found.Mechanism == strictDecode || found.Mechanism == crdSchema || found.Mechanism == patchSchema {
		found.Diagnosis.NeedsLibrary, found.Diagnosis.Remedy = q.Check.Library, remedies[found.Mechanism]
	}
	if built, known := buildinfo.APIMinor(q.job.Library); found.Mechanism == crdSchema && known && built >= result.Minor(q.Check.Library) {
		found.Diagnosis.Remedy = notOffered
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
	// A later container repeats the first, and is named only if it alone was harmed.
	if firsts := slices.DeleteFunc(slices.Clone(all), func(d damage) bool { return isInLaterContainer(d.Path) }); len(firsts) > 0 {
		all = firsts
	}
	found, diagnosis := finding(result.Fail, reason, message), &result.Diagnosis{Diff: shortDiff(all)}
	found.Mechanism, found.Diagnosis = UnknownMechanism, diagnosis
	tried := map[string]bool{}
	for _, d := range all {
		found.Paths, found.Situation = append(found.Paths, d.Path.String()), cmp.Or(found.Situation, d.situation)
		needs, lacks := q.gapAt(d)
		if d.Type == diff.Removed && semver.Compare(needs, diagnosis.NeedsLibrary) > 0 {
			diagnosis.NeedsLibrary = needs
		}
		if generic := string(d.Type) + d.Path.Generic().String(); found.Mechanism == UnknownMechanism && !tried[generic] && len(tried) < mechanismTries {
			found.Mechanism, tried[generic] = mechanismOf(d, lacks), true
		}
	}
	if diagnosis.Remedy = remedyFor(found.Mechanism, from); found.Mechanism == crdSchema && diagnosis.NeedsLibrary == "" {
		if diagnosis.Remedy = notOffered; slices.ContainsFunc(all, isInEmbeddedMetadata) {
			diagnosis.Remedy = bareMetadata
		}
	}
	// Only for real fields: a planted one is never stored, so it has no timeline.
	if len(all) > 0 && q.Topic == Keeps {
		diagnosis.Timeline = timeline(firstLoss(all), from, reason == result.Rejected || reason == result.Blocked)
	}
	if a := from.admission; a != nil {
		diagnosis.Request, found.RequestBody = fmt.Sprintf("admission webhook %s, on %s of %s/%s", a.Webhook, a.Operation, a.Resource.Resource, a.Name), a.Patch
	} else if from.write != nil {
		diagnosis.Request, found.RequestBody = from.write.Summary(), from.write.Body
	}
	return found
}

func isInEmbeddedMetadata(d damage) bool {
	return slices.ContainsFunc(d.Path[1:], func(step fieldpath.Step) bool { return step.Name == "metadata" })
}

func isInLaterContainer(path fieldpath.Path) bool {
	return slices.ContainsFunc(path, func(step fieldpath.Step) bool {
		return step.Kind == fieldpath.KeyStep && strings.TrimPrefix(step.Keys[0].Value, "init-") == fixtures.Later
	})
}

// gapAt says whether the tool's k8s.io/api may lack a damaged field. needs is the first version that has it, if that is newer.
func (q *inquiry) gapAt(d damage) (needs string, lacks bool) {
	path := d.Path
	if planted := path[len(path)-1].Name == plant.Name; planted || q.Topic != Keeps {
		return "", planted
	}
	// Paths are in terms of the fixture's kind, unless the object was not made from a fixture.
	kind := q.kind
	if h := d.history; h != nil && h.fixture != nil && (h.stage != inUnlisted || len(h.fixture.partsAt(path)) > 0) {
		kind = h.fixture.kind
	} else if h != nil {
		kind = h.kind
	}
	if _, listed := kind.Field(path); !listed && (fixtures.InStatus(path) || kind.NewerField(path) != nil) {
		return "", true // the catalogue does not say
	}
	built, known := buildinfo.APIMinor(q.job.Library)
	for depth := 1; depth <= len(path); depth++ {
		field, _ := kind.Field(path[:depth])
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
