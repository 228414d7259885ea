package judge

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

var plain = fixtures.Plain().ID

// A fixture is all that the recording and the profile say about one fixture.
type fixture struct {
	*record.Fixture
	evidence *Evidence
	kind     fixtures.Kind
	// manifest is what was sent, and baseline what the server stores of it without the tool.
	manifest, baseline *fieldpath.Finder
	baselineVersion    uint64
	parts              *partIndex

	scenario   profile.Scenario
	owns       []fieldpath.Path
	declined   []plan.Declined
	childRules []*childRule

	self *history
	// related are the unlisted objects that mention the fixture in their name, owner or content.
	children, related []*history
	// output is what a filter wrote for the fixture, and readBack what the server stored of that.
	output   *filtered
	readBack *history

	// writes are the tool's writes to the fixture and its children. refused also has dry runs, and writes to related objects.
	writes, refused []*write
	// changes are the accepted writes that changed more than a status.
	changes    []*write
	admissions []*admission
	// ownSteps are our writes, by the resource version that each left.
	ownSteps map[string]ownStep
	// programs are the profile's exec steps, whose writes we do not see.
	programs []ownStep
	// asked has the values that the profile's steps set, by path. Like edits, they are not damage, and do not prove that the tool acted.
	asked       map[string][]any
	edits       []*edit
	deployments []deployment
	// If one of kubeskew's steps fails, ownRefusal is set when the write was refused, and trouble for any other failure.
	ownRefusal *refusal
	trouble    *Finding

	// turns are the situations that it entered after the first.
	turns []*turn

	waitingFor                              string
	triggered, settled, deletedByUs, handed bool
	retriggered                             int
	// restless is how many changes the tool had made when the driver stopped waiting for it to go quiet, or 0.
	restless    int
	overwritten []string
	pieces      []*fixture
	judged      *judgement
}

// A childRule finds one of the profile's children.
type childRule struct {
	kind fixtures.Kind
	glob string
	// owns and takes are the profile's, as absolute paths of the fixture.
	owns, takes []fieldpath.Path
}

func newFixture(e *Evidence, recorded *record.Fixture) (*fixture, error) {
	if len(recorded.Parts) == 0 || !slices.Contains(e.families, recorded.Family) {
		return nil, errors.New("the profile calls for no such fixture")
	}
	kind := e.job.Kind(recorded.Family.Kind)
	if kind.Sampled {
		kind.GVR, kind.Keys, kind.ClusterScoped = recorded.Resource, recorded.ListKeys, recorded.ClusterScoped
		e.sampled[kind.GVR.GroupResource()] = kind
	}
	f := &fixture{
		Fixture: recorded, evidence: e, kind: kind, manifest: &fieldpath.Finder{Object: recorded.Manifest.Object()},
		ownSteps: map[string]ownStep{}, asked: map[string][]any{},
	}
	if len(f.manifest.Object) == 0 {
		return nil, errors.New("the recording lacks its manifest")
	}
	f.self = &history{stage: inFixture, fixture: f, kind: kind, name: f.Name}
	if f.PodSpec != nil {
		f.Places = []profile.Place{{From: kind.PodSpec(), To: f.PodSpec}}
	}
	switch {
	case f.Places != nil:
		f.self.stage = inResource
	case f.Filtered:
		f.self.stage = inOutput
	}
	if f.trouble = f.outOfReach(); f.isExtra() {
		f.turns = []*turn{{situation: f.Situation}}
	}
	return f, f.readProfile()
}

// readProfile works out what the tool may change, and which children it makes.
func (f *fixture) readProfile() (err error) {
	written, vars := f.evidence.job.Scenario(f.Family), profile.Vars{}
	for name, value := range f.Vars {
		vars[name] = value
	}
	written.Given, written.Trigger, written.Resource = nil, nil, nil
	if written, _, err = written.WithMainContainer(vars); err != nil {
		return err
	}
	written.Unsupported = nil // a reason is free text
	if f.scenario, err = profile.Expand(written, vars); err != nil {
		return err
	}
	if f.isOwn() && !f.kind.Sampled {
		f.scenario.Expect = nil // these speak of our fixtures' containers and labels
	}
	patterns := f.scenario.Owns
	for _, condition := range f.scenario.ActedWhen {
		patterns = append(patterns, condition.Path)
	}
	if f.owns, err = f.resolve(patterns); err != nil {
		return err
	}
	f.declined = f.evidence.job.DeclinedFields(f.Family.Variant, f.kind)
	for _, child := range f.scenario.Children {
		kind, known := fixtures.KindNamed(child.Kind)
		if !known {
			return fmt.Errorf("a child cannot be a %s", child.Kind)
		}
		owns, ownsErr := f.resolve(child.Owns)
		takes, takesErr := f.resolve(child.Takes)
		if err := errors.Join(ownsErr, takesErr); err != nil {
			return err
		}
		if child.Takes != nil && takes == nil {
			takes = []fieldpath.Path{}
		}
		if !f.standsBy() && (len(child.Of) == 0 || slices.Contains(child.Of, f.kind.Name)) {
			f.childRules = append(f.childRules, &childRule{kind: kind, glob: child.Name, owns: owns, takes: takes})
		}
	}
	if f.self.stage == inResource && !slices.ContainsFunc(f.childRules, func(rule *childRule) bool { return f.sharesPartWith(rule.kind) }) {
		return fmt.Errorf("none of the children can hold what a %s does, so the fixture cannot be followed", f.kind.Name)
	}
	return nil
}

// resolve turns the profile's patterns into paths for the fixture's kind. serviceAccount also stands for serviceAccountName.
func (f *fixture) resolve(patterns []string) (paths []fieldpath.Path, err error) {
	for _, text := range patterns {
		pattern, err := fieldpath.Parse(text)
		if err != nil {
			return nil, err
		}
		for _, pattern := range f.kind.Places(pattern) {
			paths = append(paths, pattern)
			if named, isAlias := pattern.Rebase(f.kind.PodSpec().With(fieldpath.Field("serviceAccount")), f.kind.PodSpec()); isAlias {
				paths = append(paths, named.With(fieldpath.Field("serviceAccountName")))
			}
		}
	}
	return paths, nil
}

func (f *fixture) isControl() bool { return f.Parts[0].Check == plain && !f.WithStatus }

// isExtra says that the tool is free to leave the fixture alone.
func (f *fixture) isExtra() bool { return f.Situation != "" }

// standsBy says that the fixture did not opt in.
func (f *fixture) standsBy() bool { return f.Family.OptedOut || f.Situation == result.Bystander }

// control is that of the fixture's family, or nil.
func (f *fixture) control() *fixture {
	if group := f.evidence.groupOf(f.Family); group != nil {
		return group.control
	}
	return nil
}

// isGated says that the fixture's checks need a feature gate. One check tells, since packs never mix gated and ungated ones.
func (f *fixture) isGated() bool {
	check, known := fixtures.CheckNamed(f.Parts[0].Check)
	return known && check.On(f.kind, f.evidence.job.Server()).NeedsGate
}

// isOwn says that the fixture is one of the user's.
func (f *fixture) isOwn() bool { return plan.IsOwn(f.Parts[0].Check) }

// part is a check's share of the fixture, or nil.
func (f *fixture) part(check string) *record.Part {
	if at := slices.IndexFunc(f.Parts, func(part record.Part) bool { return part.Check == check }); at >= 0 {
		return &f.Parts[at]
	}
	return nil
}

func (f *fixture) childRuleFor(resource schema.GroupResource, name string, owners []metav1.OwnerReference) *childRule {
	owned := slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.Name == f.Name && owner.Kind == f.Kind })
	for _, rule := range f.childRules {
		// A patch names no owner, but the child is known by then.
		if rule.kind.GVR.GroupResource() == resource && (fieldpath.Glob(rule.glob, name) && name != "" || rule.glob == "" && (owned || f.child(rule, name) != nil)) {
			return rule
		}
	}
	return nil
}

func (f *fixture) child(rule *childRule, name string) *history {
	if at := slices.IndexFunc(f.children, func(h *history) bool { return h.rule == rule && h.name == name }); at >= 0 {
		return f.children[at]
	}
	return nil
}

// childHistory finds the history of a child, or begins it.
func (f *fixture) childHistory(rule *childRule, name string) *history {
	h := f.child(rule, name)
	if h == nil {
		h = &history{stage: inChild, fixture: f, rule: rule, kind: rule.kind, name: name}
		f.children = append(f.children, h)
	}
	return h
}

// histories lists those that have a revision, with their changes worked out. There is none without a baseline.
func (f *fixture) histories() (all []*history) {
	for _, h := range slices.Concat([]*history{f.self, f.readBack}, f.children) {
		if f.baseline != nil && h != nil && len(h.revisions) > 0 {
			f.digest(h)
			all = append(all, h)
		}
	}
	return all
}

func (f *fixture) addMark(mark *record.Mark) {
	switch mark.State {
	case record.Waiting:
		f.waitingFor = mark.Detail
	case record.Triggered:
		f.triggered = true
	case record.Retriggered:
		f.retriggered++
	case record.Settled, record.Resumed:
		f.settled = mark.State == record.Settled
	case record.Vanished:
		if !f.self.gone {
			f.self.gone, f.self.goneAt = true, f.evidence.events
		}
	case record.Entered:
		f.turns = append(f.turns, &turn{situation: result.Situation(mark.Detail), at: f.evidence.events})
		f.waitingFor, f.deletedByUs = "", f.deletedByUs || result.Situation(mark.Detail) == result.Deleted
	case record.Overdue:
		if len(f.turns) > 0 {
			f.turns[len(f.turns)-1].overdue = true
		}
	case record.Handed:
		f.handed = true
	case record.Restless:
		f.restless = len(f.changes)
	case record.Overwritten:
		f.overwritten = append(f.overwritten, mark.Detail)
	}
}

// isLost says that the fixture disappeared while still in its first situation, and that kubeskew did not delete it.
func (f *fixture) isLost() bool {
	return f.self.gone && !f.deletedByUs && f.turnAt(f.self.goneAt) == nil
}

// withPieces lists some fixtures, and all that they were split into.
func withPieces(all []*fixture) (whole []*fixture) {
	for _, f := range all {
		whole = append(append(whole, f), withPieces(f.pieces)...)
	}
	return whole
}
