package plan

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// The operations that a webhook or an operator is tried on.
const (
	Create = "create"
	Update = "update"
)

// A Family is one way to meet the tool. Each family has its own plain control.
type Family struct {
	Variant, Kind string
	Operation     string
	OptedOut      bool
}

// Case is the family's case as reports give it.
func (a Family) Case() string {
	if a.OptedOut {
		return strings.TrimSuffix("opt-out-"+a.Operation, "-")
	}
	return a.Operation
}

// FixtureKind is the kind of the family's fixtures.
func (a Family) FixtureKind() fixtures.Kind {
	kind, _ := fixtures.KindNamed(a.Kind) // the profile's kinds were validated
	return kind
}

// Families lists every variant, kind and case.
func (p *Plan) Families() (families []Family) {
	for _, variant := range p.Profile.Scenarios() {
		for _, kind := range variant.Kinds {
			for _, operation := range p.Operations() {
				families = append(families, Family{variant.Name, kind, operation, false})
				if p.Profile.TriesOptOut(variant.Scenario) {
					families = append(families, Family{variant.Name, kind, operation, true})
				}
			}
		}
	}
	return families
}

// Operations lists those that the tool is tried on; a controller or a filter has one, unnamed.
func (p *Plan) Operations() (operations []string) {
	for _, operation := range p.Profile.Operations() {
		operations = append(operations, strings.ToLower(operation))
	}
	return operations
}

// Scenario is the family's variant of the profile.
func (b *Build) Scenario(family Family) profile.Scenario {
	variants := b.Profile.Scenarios()
	return variants[slices.IndexFunc(variants, func(v profile.Variant) bool { return v.Name == family.Variant })].Scenario
}

// FieldChecks lists the checks of a kind, the plain control first, whatever the filter says.
func (p *Plan) FieldChecks(kind fixtures.Kind) []*fixtures.Check {
	checks := []*fixtures.Check{fixtures.Plain()}
	for _, check := range fixtures.Checks() {
		if check != fixtures.Plain() && check.AppliesTo(kind) && (!p.Profile.TakesOnlyPods() || inPodSpec(check)) {
			checks = append(checks, check)
		}
	}
	for _, own := range p.Own {
		if own.Object["kind"] == kind.Name {
			checks = append(checks, own.Check)
		}
	}
	return checks
}

// AllChecks lists the field checks of every kind. The filter chooses what is reported, not what the tool meets.
func (p *Plan) AllChecks() []*fixtures.Check {
	checks := fixtures.Checks()
	for _, own := range p.Own {
		checks = append(checks, own.Check)
	}
	return checks
}

// inPodSpec: of a fixture, only the pod's spec is sure to reach an operator's child.
func inPodSpec(check *fixtures.Check) bool {
	return !slices.ContainsFunc(check.Fields, func(field fieldpath.Path) bool {
		return !field.HasPrefix(fieldpath.Fields("pod", "spec"))
	})
}
