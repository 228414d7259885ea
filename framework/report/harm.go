package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// whatHappens is the title of damage, after the kinds: what becomes of which field, and on which versions.
func (f *finding) whatHappens() string {
	if f.future {
		return f.whatWouldHappen()
	}
	example, fields, onVersions := f.example(), f.fieldsInTitle(), " on "+versionsInTitle(f.versions())
	switch {
	case f.mechanism == diagnosis.SetupRefused:
		return refusing(f.versions()) + " what the tool needs installed"
	case example.Reason == result.Removed:
		return meaningOf(example.Reason) + fields.after(": ")
	case f.mechanism == diagnosis.NewFieldOldServer:
		return "the tool sets " + fields.or("a field") + ", which is missing or off by default" + onVersions
	case harmToValue(example) != "" && fields.count > 0:
		return fields.text + " " + fields.verb() + " " + harmToValue(example) + circumstanceOf(example) + f.whereAndRefusals()
	case example.Reason == result.Rejected:
		return refusing(f.versions()) + " the " + writeOf(example) + fields.after(" if the object has ")
	case f.mechanism == diagnosis.StuckFinalizer:
		return "the tool's finalizer is never removed" + fields.after(" if the object has ") + onVersions
	case example.Reason == result.Unmet && fields.count > 0:
		return fields.text + " " + fields.verb() + " not as the profile expects" + onVersions
	}
	return meaningOf(example.Reason) + onVersions + fields.after(" if the object has ")
}

func (f *finding) whatWouldHappen() string {
	if f.example().Reason == result.Lost {
		return "fields that a later Kubernetes adds would be dropped"
	}
	return "the tool would fail on fields that a later Kubernetes adds"
}

// harmToValue completes "the field is". It is empty if the result shows no value that was harmed.
func harmToValue(r *result.Result) string {
	removed, added := diffLinesOf(r, "-"), diffLinesOf(r, "+")
	isRefused := r.Reason == result.Rejected
	switch {
	case r.Mechanism == diagnosis.Reordered:
		return "reordered"
	case r.Mechanism == diagnosis.StaleCopy:
		return "left stale"
	case r.Reason == result.Lost, isRefused && removed > added:
		return "dropped"
	case (r.Reason == result.Changed || isRefused) && removed == 0 && added > 0:
		return "added"
	case r.Reason == result.Changed, isRefused && added > 0:
		return "changed"
	}
	return ""
}

// circumstanceOf tells what the title would mislead without.
func circumstanceOf(r *result.Result) string {
	switch {
	case r.Mechanism == diagnosis.CRDSchema:
		return " by the tool's CRD"
	case r.Reason == result.Changed && r.Situation == result.Bystander:
		return " in an object that did not opt in"
	}
	return ""
}

func diffLinesOf(r *result.Result, sign string) (n int) {
	for _, line := range diagnosisOf(r).Diff {
		if strings.HasPrefix(line, sign) {
			n++
		}
	}
	return n
}

// whereAndRefusals names the versions that show the harm, and those that refuse the write for it.
func (f *finding) whereAndRefusals() string {
	var refusers set[string]
	var refused *result.Result
	for _, r := range f.results {
		// In a rollout, the server may store the tool's write and refuse only the Pods.
		if r.Reason == result.Rejected && !isRollout(r) {
			refusers.add(r.K8s)
			refused = cmp.Or(refused, r)
		}
	}
	onVersions := " on " + versionsInTitle(f.versions())
	if refused == nil && slices.Contains(f.reasons(), result.Rejected) {
		return onVersions + ", so a rollout fails"
	}
	if refused == nil {
		return onVersions
	}
	if len(refusers.items) == len(f.versions()) {
		onVersions = ""
	}
	// One server may refuse a Deployment, and store a StatefulSet that lacks the same field.
	someAreStored := slices.ContainsFunc(f.results, func(r *result.Result) bool {
		return r.Check == f.example().Check && refusers.has[r.K8s] && r.Reason != result.Rejected
	})
	writes := "the " + writeOf(refused)
	if someAreStored || refused.Check != f.example().Check {
		writes = "some " + writeOf(refused) + "s"
	}
	return fmt.Sprintf("%s, so %s %s", onVersions, refusing(refusers.items), writes)
}

// writeOf names the write that a server refused.
func writeOf(r *result.Result) string {
	method, _, _ := strings.Cut(diagnosisOf(r).Request, " ")
	if method == "PUT" || method == "PATCH" {
		return "update"
	}
	return "write"
}

// refusing gives a phrase such as "1.30-1.34 refuse".
func refusing(versions []string) string {
	if len(versions) == 1 {
		return versionsInTitle(versions) + " refuses"
	}
	return versionsInTitle(versions) + " refuse"
}

func versionsInTitle(versions []string) string { return display.Line(VersionRanges(versions)) }

// A fieldsPhrase names the first of some fields, and counts the others.
type fieldsPhrase struct {
	text  string
	count int
}

func (f *finding) fieldsInTitle() fieldsPhrase {
	switch names := f.fieldNames(); len(names) {
	case 0:
		return fieldsPhrase{}
	case 1:
		return fieldsPhrase{quoted(names[0]), 1}
	case 2:
		return fieldsPhrase{quoted(names[0]) + " and " + quoted(names[1]), 2}
	default:
		return fieldsPhrase{fmt.Sprintf("%s and %d more fields", quoted(names[0]), len(names)-1), len(names)}
	}
}

func (p fieldsPhrase) verb() string {
	if p.count == 1 {
		return "is"
	}
	return "are"
}

func (p fieldsPhrase) or(otherwise string) string { return cmp.Or(p.text, otherwise) }

// after is empty if there are no fields.
func (p fieldsPhrase) after(lead string) string {
	if p.count == 0 {
		return ""
	}
	return lead + p.text
}
