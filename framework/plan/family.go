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

// A Family is one combination of variant, kind and case. Each has its own control and packs.
type Family struct {
	Variant   string `json:"Variant"`
	Kind      string `json:"Kind"`
	Operation string `json:"Operation"`
	OptedOut  bool   `json:"OptedOut"`
}

// Case is the family's case as reports give it.
func (a Family) Case() string {
	if a.OptedOut {
		return strings.TrimSuffix("opt-out-"+a.Operation, "-")
	}
	return a.Operation
}

// FamilyOf is the family that a report names by its variant, kind and case.
func FamilyOf(variant, kind, caseName string) Family {
	operation, optedOut := strings.CutPrefix(caseName, "opt-out")
	return Family{Variant: variant, Kind: kind, Operation: strings.TrimPrefix(operation, "-"), OptedOut: optedOut}
}

// Families lists every variant, kind and case that is to run. A kind of the user's own fixtures that no variant lists is tried in each.
func (p *Plan) Families() (families []Family) {
	variants := p.Profile.Scenarios()
	var unlisted []string
	for _, own := range p.Own {
		if !slices.Contains(unlisted, own.Kind) && !slices.ContainsFunc(variants, func(v profile.Variant) bool { return slices.Contains(v.Kinds, own.Kind) }) {
			unlisted = append(unlisted, own.Kind)
		}
	}
	for _, variant := range variants {
		for _, kind := range slices.Concat(variant.Kinds, unlisted) {
			if !p.RunsKind(kind) {
				continue
			}
			for _, operation := range p.Operations(Family{Variant: variant.Name, Kind: kind}) {
				families = append(families, Family{variant.Name, kind, operation, false})
				if p.Profile.TriesOptOut(variant.Scenario) {
					families = append(families, Family{variant.Name, kind, operation, true})
				}
			}
		}
	}
	return families
}

// Operations lists the operations that a family's variant and kind are tried on. Most types of tool have only "".
func (p *Plan) Operations(family Family) (operations []string) {
	for _, operation := range p.Profile.OperationsOf(p.Scenario(family)) {
		if operation = strings.ToLower(operation); operation != Update || !p.Profile.TakesParts() || p.canUpdate(family) {
			operations = append(operations, operation)
		}
	}
	return operations
}

// Scenario is the family's variant of the profile.
func (b *Build) Scenario(family Family) profile.Scenario {
	variants := b.Profile.Scenarios()
	return variants[slices.IndexFunc(variants, func(v profile.Variant) bool { return v.Name == family.Variant })].Scenario
}

// FieldChecks lists a family's checks, except those of status, with the plain one first. It ignores --checks.
func (p *Plan) FieldChecks(family Family) []*fixtures.Check {
	kind, checks := p.Kind(family.Kind), []*fixtures.Check{fixtures.Plain()}
	for _, check := range fixtures.Checks() {
		if !check.InStatus && check.AppliesTo(kind) && (!p.Profile.TakesParts() || !kind.HasPod || inPodSpec(check) || p.Fit(family, check).Taken) {
			checks = append(checks, check)
		}
	}
	for _, own := range p.Own {
		if own.Kind == kind.Name {
			checks = append(checks, own.Check)
		}
	}
	return checks
}

// StatusChecks lists a family's checks of status, with their control first.
// There are none for a tool that never sees stored objects.
func (p *Plan) StatusChecks(family Family) (checks []*fixtures.Check) {
	if !p.Profile.MeetsStatus() || family.OptedOut || family.Operation == Create {
		return nil
	}
	kind := p.Kind(family.Kind)
	for _, check := range fixtures.Checks() {
		if check.InStatus && check.AppliesTo(kind) {
			checks = append(checks, check)
		}
	}
	for _, own := range p.Own {
		if own.Kind == kind.Name && own.StatusCheck != nil {
			checks = append(checks, own.StatusCheck)
		}
	}
	if kind.Sampled {
		return checks
	}
	return slices.Insert(checks, 0, fixtures.PlainStatus())
}

// AllChecks lists the field checks of every kind. It ignores --checks, which chooses only what is reported.
func (p *Plan) AllChecks() []*fixtures.Check {
	checks := fixtures.Checks()
	for _, own := range p.Own {
		checks = append(checks, own.Check)
	}
	return checks
}

// inPodSpec says that all of a check's fields are in the pod's spec.
// An operator is not expected to offer others, so a report does not list them as not taken.
func inPodSpec(check *fixtures.Check) bool {
	return !slices.ContainsFunc(check.Fields, func(field fieldpath.Path) bool {
		return !field.HasPrefix(fieldpath.Fields("pod", "spec"))
	})
}
