package timeline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// profileFor works out what the tool may change in a fixture, and which children it makes.
func profileFor(job *plan.Job, fixture *record.Fixture, kind fixtures.Kind) (*Profile, error) {
	scenario, err := expandScenario(fixture.Scenario(job), fixture.Vars)
	if err != nil {
		return nil, err
	}
	if plan.IsOwn(fixture.Parts[0].Check) && !kind.Sampled {
		scenario.Expect = nil // these speak of our fixtures' containers and labels
	}
	owned := slices.Clone(scenario.Owns)
	for _, condition := range scenario.ActedWhen {
		owned = append(owned, condition.Path)
	}
	p := &Profile{
		Scenario:    scenario,
		LearnsOwns:  len(scenario.Owns) == 0,
		Unsupported: job.DeclinedFields(fixture.Family.Variant, kind),
	}
	if p.Owned, err = ResolvePaths(kind, owned); err != nil {
		return nil, err
	}
	if isBystander(fixture) {
		return p, nil
	}
	if p.ChildRules, err = childRules(scenario.Children, kind); err != nil {
		return nil, err
	}
	canHoldFixture := func(rule *ChildRule) bool {
		_, isShared := sharedPart(kind, rule.Kind)
		return isShared
	}
	if job.Profile.TakesParts() && !slices.ContainsFunc(p.ChildRules, canHoldFixture) {
		return nil, fmt.Errorf("none of the children can hold what a %s does, so the fixture cannot be followed", kind.Name)
	}
	return p, nil
}

func expandScenario(scenario profile.Scenario, values map[string]string) (profile.Scenario, error) {
	vars := profile.Vars{}
	for name, value := range values {
		vars[name] = value
	}
	// Steps and the resource use variables that only the driver has, and a reason is free text.
	scenario.Given, scenario.Trigger, scenario.Resource, scenario.Unsupported = nil, nil, nil, nil
	scenario, _, err := scenario.WithMainContainer(vars)
	if err != nil {
		return scenario, err
	}
	return profile.Expand(scenario, vars)
}

func childRules(children []profile.Child, parent fixtures.Kind) (rules []*ChildRule, err error) {
	for _, child := range children {
		if len(child.Of) > 0 && !slices.Contains(child.Of, parent.Name) {
			continue
		}
		kind, isKnown := fixtures.KindNamed(child.Kind)
		if !isKnown {
			return nil, fmt.Errorf("a child cannot be a %s", child.Kind)
		}
		owns, ownsErr := ResolvePaths(parent, child.Owns)
		takes, takesErr := ResolvePaths(parent, child.Takes)
		if err := errors.Join(ownsErr, takesErr); err != nil {
			return nil, err
		}
		if child.Takes != nil && takes == nil {
			takes = []fieldpath.Path{} // it takes nothing that this kind has
		}
		rules = append(rules, &ChildRule{Index: len(rules), Kind: kind, Owns: owns, nameGlob: child.Name, takes: takes})
	}
	return rules, nil
}

// ResolvePaths turns a profile's paths into those of a kind. serviceAccount also stands for serviceAccountName.
func ResolvePaths(kind fixtures.Kind, texts []string) (paths []fieldpath.Path, err error) {
	alias := kind.PodSpec().With(fieldpath.Field("serviceAccount"))
	for _, text := range texts {
		pattern, err := fieldpath.Parse(text)
		if err != nil {
			return nil, err
		}
		for _, path := range kind.Places(pattern) {
			paths = append(paths, path)
			if path.HasPrefix(alias) {
				paths = append(paths, kind.PodSpec().With(fieldpath.Field("serviceAccountName")))
			}
		}
	}
	return paths, nil
}

func isBystander(fixture *record.Fixture) bool {
	return fixture.Family.OptedOut || fixture.Situation == result.Bystander
}

func (f *fixtureLog) consent() Consent {
	// An operator is asked for by its custom resource, which a bystander lacks.
	needsOptIn := len(f.profile.OptIn) > 0 || f.log.job.Profile.TakesParts()
	switch {
	case isBystander(f.Fixture) && len(f.profile.OptOut) > 0:
		return OptedOut
	case isBystander(f.Fixture) && needsOptIn:
		return NotOptedIn
	}
	return OptedIn
}
