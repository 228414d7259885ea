package diagnosis

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A circumstance makes a mechanism's usual remedy wrong. It is a key of remedyFor in mechanisms.yaml.
type circumstance string

// circumstances are tried in order, and the first for which the mechanism has a remedy counts.
var circumstances = []struct {
	name  circumstance
	holds func(*Explainer, judge.Violation) bool
}{
	{"manifest", func(_ *Explainer, v judge.Violation) bool { return v.Write.Channel == timeline.FilterOutput }},
	{"deployer", func(_ *Explainer, v judge.Violation) bool { return v.Write.Channel == timeline.DeployerRun }},
	{"webhook", func(_ *Explainer, v judge.Violation) bool { return callAtFault(v) != nil }},
	{"create", isCreate},
	{"custom-resource", isCustomResource},
	{"atomic-list", changesAtomicList},
	{"immutable", isImmutable},
	{"embedded-metadata", isInEmbeddedMetadata},
	{"no-library-helps", func(e *Explainer, v judge.Violation) bool { return e.libraryFor(CRDSchema, []judge.Violation{v}) == "" }},
}

func (e *Explainer) remedy(id string, violation judge.Violation) string {
	switch {
	case id == removedAPI:
		return replacementOf(violation)
	case violation.Write != nil && violation.Write.Rejection != nil && violation.Write.Rejection.UnknownFields != nil:
		return "Check the field's name, and the level at which it belongs."
	}
	mechanism := MechanismNamed(id)
	remedy := mechanism.Remedy
	for _, circumstance := range circumstances {
		if other, isThere := mechanism.RemedyFor[circumstance.name]; isThere && violation.Write != nil && circumstance.holds(e, violation) {
			remedy = other
			break
		}
	}
	if mechanism.NewerLibrary != "" && !isWithdrawn(violation) {
		remedy += " " + mechanism.NewerLibrary
	}
	return remedy
}

func replacementOf(violation judge.Violation) string {
	if removal, _ := catalogue.RemovedAPI(violation.Request.Resource); removal.Replacement != "" {
		return "Use " + removal.Replacement + "."
	}
	return "It has no replacement."
}

// isCreate: there is no patch for an object that does not exist yet.
func isCreate(_ *Explainer, violation judge.Violation) bool {
	return violation.Write.Request != nil && violation.Write.Request.Verb == "create"
}

// isCustomResource: those take no strategic merge patch.
func isCustomResource(_ *Explainer, violation judge.Violation) bool {
	return violation.Target.Role == timeline.CustomResource || violation.Target.Kind.Sampled
}

// changesAtomicList says that the field was lost in a list without keys that the tool meant to change.
// A strategic merge patch replaces such a list whole.
func changesAtomicList(_ *Explainer, violation judge.Violation) bool {
	lost := violation.Change.Path
	at := slices.IndexFunc(lost, func(step fieldpath.Step) bool { return step.Kind == fieldpath.IndexStep })
	return at >= 0 && slices.ContainsFunc(violation.Write.Changes(), func(change timeline.Change) bool {
		isMeant := change.Type != diff.Removed && !timeline.IsZero(change.After)
		return isMeant && change.Path.HasPrefix(lost[:at])
	})
}

func isImmutable(_ *Explainer, violation judge.Violation) bool {
	kind := violation.Target.Kind
	return kind.FixedPod && violation.Target.PathIn(violation.Change.Path).HasPrefix(kind.PodSpec())
}

// isInEmbeddedMetadata: controller-gen gives the metadata of a template an empty schema.
func isInEmbeddedMetadata(_ *Explainer, violation judge.Violation) bool {
	path := violation.Change.Path
	return len(path) > 1 && slices.ContainsFunc(path[1:], func(step fieldpath.Step) bool { return step.Name == "metadata" })
}
