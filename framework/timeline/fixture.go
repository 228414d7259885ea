package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Fixture is one object that the tool was tried on, and all that happened to it.
type Fixture struct {
	Name   string
	Family plan.Family
	Kind   fixtures.Kind
	// Parts says which check put what in it.
	Parts []record.Part
	// Scaffolding has the values that no check is about.
	Scaffolding []fieldpath.Path
	// Manifest is what kubeskew sent. Baseline is what the server stores of that without the tool, or nil.
	Manifest, Baseline Object
	// Profile is what the profile says of this fixture.
	Profile *Profile

	// Optional says that it is there for one situation, in which the tool need not act.
	Optional bool
	// OwnContainer is set if it is there to try that container, which the operator adds by itself.
	OwnContainer string
	// WithStatus says that it was in place, with a status, before the tool met it.
	WithStatus bool
	// Planted says that the tool should have seen it with a field that no Kubernetes version has.
	Planted bool
	// Process is the index of the tool's start in which it was triggered, or else made.
	Process int
	// Consent is whether its owner asked for the tool.
	Consent Consent
	// SplitInto has the smaller batches in which its checks were tried again.
	SplitInto []string
	// Overwritten lists, for a control, the checks that no stored fixture has, as the profile overwrites their fields or clashes with them.
	Overwritten []string

	// Phases are the situations that it went through. There is at least one.
	Phases []Phase
	// Writes are everyone's, in order: to the fixture, its children, and the objects that name it.
	Writes []*Write
	// Edits are the values that its owner changed or removed.
	Edits []Edit
	// Self is the object that kubeskew created: the fixture, or a custom resource with its parts.
	Self *Target
	// Children are those that the tool wrote to.
	Children []*Target

	Observations
}

// Observations are what is known of a fixture beside its writes.
type Observations struct {
	// Triggered says that kubeskew did all that should make the tool act.
	Triggered bool
	// Acted says that there is proof that the tool did its job on this very object.
	Acted bool
	// Settled says that the tool was then watched until it was quiet.
	Settled bool
	// WaitingFor names what a step of the profile was still waiting for.
	WaitingFor string
	// MissingContainer is one that a child lacks, although the profile puts parts of the fixture into it.
	MissingContainer fieldpath.Path
	// MissingChild is one of the profile's children that the tool did not write, or did not bring up to date.
	MissingChild *ChildRule
	// MissingAfterRun says that the tool was run on the manifest and succeeded, and the object is not there or not of its making.
	MissingAfterRun bool
	// Webhook is how far the server lets the fixture get towards the tool's webhooks, if it must meet them.
	Webhook record.Reach
	// WebhookCalls counts the calls about it.
	WebhookCalls int
	// ShownPlanted says that this very object reached the tool with the field planted.
	ShownPlanted bool
	// MissedRevision says that a watch had a gap, and a write of the tool fell into it.
	MissedRevision bool

	// Deletion is set if the fixture was deleted, and not made again.
	Deletion *Deletion
	// Recreated says that the tool deleted it and made it again.
	Recreated bool

	// Rollout is set if the driver waited for the fixture's Pods.
	Rollout *Rollout

	// NeverQuietAt is the position at which the driver stopped waiting for the tool to leave it alone, or 0.
	NeverQuietAt int
	// QuietWhenMuted says that those writes stopped once the driver had turned them into dry runs.
	QuietWhenMuted bool
}

// Consent is whether a fixture's owner asked for the tool.
type Consent int

// The kinds of consent.
const (
	// OptedIn also holds if the tool needs no opt-in.
	OptedIn Consent = iota
	// NotOptedIn lacks what the profile says that an object needs.
	NotOptedIn
	// OptedOut has the profile's optOut.
	OptedOut
)

// A Deletion is the end of a fixture.
type Deletion struct {
	By    Actor
	Phase int
	// Held says that a finalizer still keeps the object.
	Held bool
}

// A Phase is the time that a fixture spends in one situation.
type Phase struct {
	Situation result.Situation
	// From is the position at which it began.
	From int
	// Staged says that the situation really came about.
	Staged bool
	// Overdue says that the driver waited in vain for the tool to do here what it did for the plain fixture.
	Overdue bool
	// Failure is set if a step of kubeskew's failed, and the tool had not rejected it.
	Failure *StepFailure
}

// An Edit is one value that the fixture's owner changed or removed.
type Edit struct {
	fixtures.Edit
	Phase int
	// Began is the position before the edit was sent.
	Began int
}

// Profile is the profile's scenario, with a fixture's variables filled in and its paths resolved.
type Profile struct {
	profile.Scenario
	// Owned has the paths under owns and actedWhen.
	Owned []fieldpath.Path
	// LearnsOwns says that the profile has no owns, so the tool owns what it does to the plain fixture.
	LearnsOwns  bool
	Unsupported []plan.Declined
	ChildRules  []*ChildRule
}

// IsPlain says that the fixture has no check's values.
func (f *Fixture) IsPlain() bool { return f.Parts[0].Check == fixtures.Plain().ID }

// IsControl says that this is the plain fixture on which the tool must do its job.
func (f *Fixture) IsControl() bool { return f.IsPlain() && !f.WithStatus && !f.Optional }

// IsUsersOwn says that it is a sample, or an object from --fixtures.
func (f *Fixture) IsUsersOwn() bool { return plan.IsOwn(f.Parts[0].Check) }

// MustAct says that a phase is the one in which the tool has to do its job.
func (f *Fixture) MustAct(phase int) bool { return phase == 0 && !f.Optional }

// Failure is that of a step in the first phase, or nil.
func (f *Fixture) Failure() *StepFailure { return f.Phases[0].Failure }

// ToolWrites are the tool's among Writes.
func (f *Fixture) ToolWrites() []*Write {
	return slices.DeleteFunc(slices.Clone(f.Writes), func(write *Write) bool { return write.Actor != Tool })
}

// Versions lists the fixture as its owner wrote it, and as it was stored up to a position. All have its own paths.
func (f *Fixture) Versions(position int) []Object {
	versions := []Object{f.Manifest}
	for _, write := range f.Writes {
		isFixture := write.Target.Role == TheFixture || write.Target.Role == CustomResource
		// The tool can read a step's write, and answer it, before the watch shows that write.
		isKnown := write.Position <= position || write.Step != nil && write.Step.Began <= position
		if isFixture && isKnown && write.Stored != nil && !write.ChangedNothing() {
			versions = append(versions, write.Target.View(write.Stored))
		}
	}
	return versions
}

// Latest is an object as it was at the end of a phase, or nil.
func (f *Fixture) Latest(target *Target, phase int) Object {
	for _, write := range slices.Backward(f.Writes) {
		if write.Target == target && write.Phase <= phase && write.Stored != nil && !write.ChangedNothing() {
			return write.product()
		}
	}
	return nil
}

// Declines says that a path lies in a field that the profile lists as unsupported.
func (p *Profile) Declines(path fieldpath.Path) bool {
	return plan.Declining(p.Unsupported, path) != nil
}

// NewFieldNamed finds the new field of one part that has a name, as a decoder's error gives it. It is nil if there is none.
// If some check is about a field of that name, only that check's counts. Otherwise any field that the part sets may.
func (f *Fixture) NewFieldNamed(part *record.Part, name string) fieldpath.Path {
	isThatField := func(path fieldpath.Path) bool {
		return len(path) > 0 && path.Last().Name == name && f.Kind.IsNewField(path)
	}
	if at := slices.IndexFunc(part.Fields, isThatField); at >= 0 {
		return part.Fields[at]
	}
	isAboutIt := func(other record.Part) bool { return slices.ContainsFunc(other.Fields, isThatField) }
	if slices.ContainsFunc(f.Parts, isAboutIt) {
		return nil
	}
	for _, value := range part.Values {
		for depth := 1; depth <= len(value); depth++ {
			if isThatField(value[:depth]) {
				return value[:depth]
			}
		}
	}
	return nil
}

// DeclinesAny is Declines for several paths.
func (p *Profile) DeclinesAny(paths []fieldpath.Path) bool {
	return slices.ContainsFunc(paths, p.Declines)
}
