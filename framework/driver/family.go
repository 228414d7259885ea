package driver

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A family is one variant, kind and case, with its fixtures.
type family struct {
	plan.Family
	// response is what the tool did for the family's first plain fixture. The others are owed the same.
	response response

	// control is the plain fixture that shows the running tool to be at work.
	control *Fixture
	// firstControl is that of the first start, if it is still there at the second.
	firstControl *Fixture
	// batches carry the checks. The tool must do its job on each.
	batches []*Fixture
	// withStatus carry the checks of the status. The first has a status with only old fields, unless the kind is sampled.
	withStatus []*Fixture

	// The rest are each for one situation, in which the tool need not act.
	existing, restarted, conflicting, debugged, ownedPods, idle []*Fixture
	// These may be some of those above: optingOut the restarted ones, and toDelete the existing ones.
	optingOut, toDelete []*Fixture

	// needsNudge says that the tool looks at an edit only if a field that it knows changes too.
	needsNudge bool
}

// A response is how far the tool gets with a plain fixture.
type response int

const (
	untried response = iota
	ignores
	// answers says that the tool writes, but not what the profile calls its job.
	// Its fixtures are made all the same, so that kubeskew rejudge works once the profile is right.
	answers
	doesItsJob
)

// hasWorked says that the tool has done its job on some plain fixture.
func (s *Scenario) hasWorked() bool {
	return slices.ContainsFunc(s.families, func(family *family) bool { return family.response == doesItsJob && !family.OptedOut })
}

// activeFamilies are those for which the tool is at work.
func (s *Scenario) activeFamilies() (active []*family) {
	for _, family := range s.families {
		if s.isRunning() && family.response >= answers {
			active = append(active, family)
		}
	}
	return active
}

// leadingFamilies are the active ones that get fixtures for further situations: one case of each variant and kind.
func (s *Scenario) leadingFamilies() []*family {
	return slices.DeleteFunc(s.activeFamilies(), func(family *family) bool { return !s.leads(family) })
}

func (s *Scenario) leads(family *family) bool {
	return !family.OptedOut && family.Operation == s.Operations(family.Family)[0]
}

// isEdited picks one case of each variant and kind too. It is the update, if there is one.
func (s *Scenario) isEdited(family *family) bool {
	operations := s.Operations(family.Family)
	return !family.OptedOut && family.Operation == operations[len(operations)-1]
}

// gather lists one sort of fixture, of all active families.
func (s *Scenario) gather(sort func(*family) []*Fixture) (all []*Fixture) {
	for _, family := range s.activeFamilies() {
		all = append(all, sort(family)...)
	}
	return all
}

// admits says whether a family's fixtures can be made on this cluster. If not, the recording says why.
func (s *Scenario) admits(family *family) bool {
	kind, err := s.Namespace.Kind(s.ctx, family.Kind)
	skip := &record.Skip{Kind: family.Kind}
	switch {
	case meta.IsNoMatchError(err):
		skip.Why = record.KindNotServed
	case err != nil:
		s.fail(err)
		return false
	case !s.MayMake(kind):
		skip.Why = record.KindNotAllowed
	default:
		return true
	}
	s.recorder.Add(record.Event{Skip: skip})
	return false
}

// isServedNow is false before a tool has started that installs the kind's CRD itself.
func (s *Scenario) isServedNow(family *family) bool {
	kind, err := s.Namespace.Kind(s.ctx, family.Kind)
	return err == nil && s.MayMake(kind)
}

// canPrecedeTool says whether a family's fixtures can be made before the tool starts.
func (s *Scenario) canPrecedeTool(family *family) bool {
	needsTool := func(step profile.Step) bool { return step.HTTP != nil || step.WaitFor != nil }
	return !s.mustStartAlone && s.isServedNow(family) && !slices.ContainsFunc(s.Scenario(family.Family).Given, needsTool)
}

// batchesOf groups checks into fixtures. A batch is made exactly as in a whole run, or not at all.
func (s *Scenario) batchesOf(family *family, checks []*fixtures.Check) [][]*fixtures.Check {
	return s.needed(s.Batches(family.Family, s.lessSetAside(checks)))
}

func (p *toolProcess) lessSetAside(checks []*fixtures.Check) []*fixtures.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(check *fixtures.Check) bool { return slices.Contains(p.setAside, check) })
}

func (s *Scenario) needed(batches [][]*fixtures.Check) [][]*fixtures.Check {
	return slices.DeleteFunc(batches, func(batch []*fixtures.Check) bool { return !slices.ContainsFunc(batch, s.NeedsFixtureOf) })
}

// fieldChecks are a family's, less the plain one and those of the status.
func (s *Scenario) fieldChecks(family *family) []*fixtures.Check {
	return s.FieldChecks(family.Family)[1:]
}

// extraBatches have the new fields in as few objects as will hold them.
func (s *Scenario) extraBatches(family *family) [][]*fixtures.Check {
	kind := s.Kind(family.Kind)
	if kind.Sampled {
		return s.batchesOf(family, s.fieldChecks(family))
	}
	checks := slices.DeleteFunc(s.lessSetAside(s.fieldChecks(family)), func(check *fixtures.Check) bool {
		return !isForEverySituation(check) || !s.Tries(check, family.Family) || s.Fit(family.Family, check).Lacks != nil
	})
	return s.needed(s.WithPodsThatStart(fixtures.PackAcrossGates(kind, s.Server(), checks)))
}

// isForEverySituation leaves out the checks of old fields, and those that a tool may have a policy on, such as paused.
func isForEverySituation(check *fixtures.Check) bool {
	return check.Library != "" && !check.Privileged && !check.MayBeDeclined()
}

// enrolExtras makes the fixtures for one further situation.
func (s *Scenario) enrolExtras(family *family, situation result.Situation) []*Fixture {
	return s.enrol(family, record.Fixture{Situation: situation}, s.extraBatches(family)...)
}

// plain is the batch of a fixture that has no check's values.
var plain []*fixtures.Check

// enrol makes a fixture like another for each batch, and puts them on record.
func (s *Scenario) enrol(family *family, like record.Fixture, batches ...[]*fixtures.Check) (all []*Fixture) {
	for _, checks := range batches {
		f := &Fixture{Fixture: like, blueprint: blueprint{checks: checks}, family: family}
		if s.enrolOne(f) {
			all = append(all, f)
		}
	}
	if all != nil {
		s.followResources(all)
	}
	return all
}

// enrolOne builds a fixture. It is false if there is none to make.
func (s *Scenario) enrolOne(f *Fixture) bool {
	if s.running == nil || s.ctx.Err() != nil {
		return false
	}
	isBuilt, err := s.prepare(f)
	// Before the tool has started, the CRD for a fixture that it need not act on may be missing.
	if err != nil && f.Situation == "" {
		s.fail(fmt.Errorf("preparing a %s: %w", f.family.Kind, err))
	}
	if err != nil || !isBuilt {
		return false
	}
	s.recorder.Add(record.Event{Fixture: new(f.Fixture)})
	s.fixtures = append(s.fixtures, f)
	return true
}

// followResources watches those of some fixtures, and every kind that fixtures come in: the tool may write to any.
func (s *Scenario) followResources(some []*Fixture) {
	if s.Profile.Type == profile.Filter {
		return // it never calls the server
	}
	resources := s.Namespace.Resources
	for _, f := range some {
		resources[f.Resource] = f.ClusterScoped
	}
	for _, kind := range fixtures.Kinds() {
		isChild := slices.ContainsFunc(some, func(f *Fixture) bool {
			return slices.ContainsFunc(f.profile.Children, func(child profile.Child) bool { return child.Kind == kind.Name })
		})
		// On someone else's cluster, we may not be allowed to see a kind that the profile does not name.
		if isChild || some == nil && s.MayMake(kind) && s.watches.Follow(s.ctx, kind.GVR, kind.ClusterScoped) == nil {
			resources[kind.GVR] = kind.ClusterScoped
		}
	}
	for resource, clusterScoped := range resources {
		s.fail(s.watches.Follow(s.ctx, resource, clusterScoped))
	}
}
