package judge

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
)

var plain = fixtures.Plain().ID

// A fixture is all that the recording and the profile say of one.
type fixture struct {
	*record.Fixture
	evidence *Evidence
	kind     fixtures.Kind
	// manifest is what was sent, and baseline what the server stores of it without the tool.
	manifest, baseline *fieldpath.Finder
	parts              *partIndex

	scenario   profile.Scenario
	owns       []fieldpath.Path
	childRules []*childRule

	self     *history
	children []*history
	// output is what a filter wrote for the fixture, and readBack what the server stored of that.
	output   *filtered
	readBack *history

	writes     []*write
	admissions []*admission
	// ownSteps are our writes, by the resource version that each left.
	ownSteps map[string]ownStep
	// asked has the values that our own updates set, by path. They are neither loss nor proof.
	asked map[string][]any
	// A step of ours that fails ends in a refusal, if the tool had a hand in that, or else in trouble.
	ownRefusal *refusal
	trouble    *Finding

	waitingFor         string
	triggered, settled bool
	retriggered        int
	pieces             []*fixture
	judged             *judgement
}

// A childRule finds one of the profile's children.
type childRule struct {
	kind fixtures.Kind
	glob string
}

func newFixture(e *Evidence, recorded *record.Fixture) (*fixture, error) {
	kind, known := fixtures.KindNamed(recorded.Family.Kind)
	if !known || len(recorded.Parts) == 0 || !slices.Contains(e.job.Families(), recorded.Family) {
		return nil, errors.New("the profile calls for no such fixture")
	}
	f := &fixture{
		Fixture: recorded, evidence: e, kind: kind, manifest: &fieldpath.Finder{Object: recorded.Manifest.Object()},
		ownSteps: map[string]ownStep{}, asked: map[string][]any{},
	}
	f.self = &history{stage: inFixture, kind: kind, name: f.Name}
	switch {
	case f.PodSpec != nil:
		f.self.stage = inResource
	case f.Filtered:
		f.self.stage = inOutput
	}
	f.trouble = f.outOfReach()
	return f, f.readProfile()
}

// readProfile works out what the tool may change, and which children it makes.
func (f *fixture) readProfile() (err error) {
	written, vars := f.evidence.job.Scenario(f.Family), profile.Vars{}
	for name, value := range f.Vars {
		vars[name] = value
	}
	written.Given, written.Trigger, written.Resource = nil, nil, nil
	if f.scenario, err = profile.Expand(written, vars); err != nil {
		return err
	}
	if f.isOwn() {
		f.scenario.Expect = nil // these speak of our fixtures' containers and labels
	}
	patterns := f.scenario.Owns
	for _, condition := range f.scenario.ActedWhen {
		patterns = append(patterns, condition.Path)
	}
	for _, text := range patterns {
		pattern, err := fieldpath.Parse(text)
		if err != nil {
			return err
		}
		if pattern, applies := f.kind.Resolve(pattern); applies {
			f.owns = append(f.owns, pattern)
		}
	}
	for _, child := range f.scenario.Children {
		kind, known := fixtures.KindNamed(child.Kind)
		if !known {
			return fmt.Errorf("a child cannot be a %s", child.Kind)
		}
		if !f.Family.OptedOut && (len(child.Of) == 0 || slices.Contains(child.Of, f.kind.Name)) {
			f.childRules = append(f.childRules, &childRule{kind: kind, glob: child.Name})
		}
	}
	if f.self.stage == inResource && !slices.ContainsFunc(f.childRules, func(rule *childRule) bool { return rule.kind.HasPod }) {
		return errors.New("none of the children has a pod, so the fixture's cannot be followed")
	}
	return nil
}

func (f *fixture) isControl() bool { return f.Parts[0].Check == plain }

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

// historyOf finds the history of the fixture or of a child, or begins it.
func (f *fixture) historyOf(rule *childRule, name string) *history {
	if rule == nil {
		return f.self
	}
	h := f.child(rule, name)
	if h == nil {
		h = &history{stage: inChild, rule: rule, kind: rule.kind, name: name}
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
		f.self.gone = true
	}
}

func (f *fixture) ask(values map[string]any) {
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: values}, f.kind.ListKeys) {
		f.asked[leaf.Path.String()] = append(f.asked[leaf.Path.String()], leaf.Value)
	}
}

func (f *fixture) weAsked(c change) bool {
	if c.Type != diff.Removed {
		return slices.ContainsFunc(f.asked[c.key], func(value any) bool { return diff.Equal(value, c.After) })
	}
	// In a merge patch, null removes.
	for depth := len(c.Path); depth > 0 && len(f.asked) > 0; depth-- {
		if slices.Contains(f.asked[c.Path[:depth].String()], nil) {
			return true
		}
	}
	return false
}

// finalists are the fixtures that were not split.
func finalists(all []*fixture) (leaves []*fixture) {
	for _, f := range all {
		if len(f.pieces) == 0 {
			leaves = append(leaves, f)
		}
		leaves = append(leaves, finalists(f.pieces)...)
	}
	return leaves
}
