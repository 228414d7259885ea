package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Progress is where a fixture stands in its current phase. The driver reads it to know what to wait for.
type Progress struct {
	// Situation is that of the phase.
	Situation result.Situation
	// Exists says that kubeskew has stored the fixture, and that it has not been deleted.
	Exists bool
	// Watched says that a watch has shown it.
	Watched bool
	// HasChild says that the tool has made a child for it.
	HasChild bool
	// Acted says that the tool has done its job. It stays true in later phases.
	Acted bool
	// Answered says that the tool wrote or patched, and that the server took or rejected that. A conflict is no answer yet.
	Answered bool
	// Rejected says that a write was rejected, and not as a matter of routine.
	Rejected bool
	// Failure is set if a step of kubeskew's failed otherwise.
	Failure *StepFailure
	// Halted says that a step failed or was rejected, so that no more should follow in this phase.
	Halted bool
	// CaughtUp says that the watches have shown every write that is known.
	CaughtUp bool
	// Deleted says that the fixture is gone or going, and Held that a finalizer keeps it.
	Deleted, Held bool
}

// A cache saves building a fixture anew while nothing has happened to it.
type cache struct {
	progress   Progress
	progressAt int
	fixture    *Fixture
	fixtureAt  int
}

// Progress tells how far a fixture has got.
func (l *Log) Progress(name string) Progress {
	f := l.byName[name]
	if f == nil {
		return Progress{Halted: true}
	}
	if f.cache.progressAt != f.events+1 {
		f.cache.progress, f.cache.progressAt = f.findProgress(), f.events+1
	}
	return f.cache.progress
}

// Fixture is all that has happened to a fixture so far. It costs far more than Progress.
func (l *Log) Fixture(name string) *Fixture {
	f := l.byName[name]
	if f.cache.fixtureAt != f.events+1 {
		f.cache.fixture, f.cache.fixtureAt = f.build(), f.events+1
	}
	return f.cache.fixture
}

func (f *fixtureLog) findProgress() Progress {
	phase := f.phases[len(f.phases)-1]
	now := Progress{
		Acted: f.cache.progress.Acted, Failure: phase.Failure, CaughtUp: f.isCaughtUp(),
		Deleted: f.self.deletedAt > 0, Held: f.self.deletedAt > 0 && !f.self.removed,
	}
	now.Situation, now.Watched = phase.Situation, len(f.self.revisions) > 0
	now.HasChild = slices.ContainsFunc(f.children, (*objectLog).exists)
	for _, s := range f.steps {
		now.Exists = now.Exists || s.Version != "" && !now.Deleted
		now.Rejected = now.Rejected || s.Began >= phase.From && s.rejection != nil
	}
	if f.output != nil {
		now.Answered = true
		now.Rejected = now.Rejected || f.output.rejection != nil && f.baseline != nil
	}
	now.Halted = now.Rejected || now.Failure != nil

	for _, made := range f.self.calls {
		now.Answered = now.Answered || made.at > phase.From && made.Patches() && f.Places == nil
	}
	controlledCalls := f.controlledCalls()
	now.Rejected = now.Rejected || f.hasNewDenial(controlledCalls, phase.From)
	for _, object := range slices.Concat([]*objectLog{f.self}, f.children, f.related) {
		for _, sent := range object.requests {
			if sent.at < phase.From {
				continue
			}
			now.Answered = now.Answered || !object.isUnlisted() && !sent.DryRun && !mayBeRetried(sent.Request)
			now.Rejected = now.Rejected || f.isNewRejection(object, sent)
		}
	}
	mayHaveActed := f.output != nil || len(f.self.calls)+len(controlledCalls)+len(f.toolRequests()) > 0 || f.toolWroteToControlled()
	if !now.Acted && mayHaveActed && f.hasMark(record.Triggered) {
		now.Acted = f.build().Acted
	}
	if !now.Acted && !now.Rejected && len(f.phases) == 1 {
		_, refusal := f.statedRefusal()
		now.Rejected = refusal != ""
	}
	return now
}

// hasNewDenial says that a webhook has stopped a controller's write for this fixture, and none for the family's control.
func (f *fixtureLog) hasNewDenial(calls []call, since int) bool {
	control := f.log.controls[f.Family]
	isNew := func(made call) bool { return made.at >= since && made.stopsTheWrite() }
	if control == nil || !slices.ContainsFunc(calls, isNew) {
		return false
	}
	return control == f && f.Places != nil || !slices.ContainsFunc(control.controlledCalls(), call.stopsTheWrite)
}

// isNewRejection is false for a rejection that the family's control met too, and for one by a rule of the cluster
// that does not keep the tool from the fixture.
func (f *fixtureLog) isNewRejection(object *objectLog, sent request) bool {
	rejection := object.rejectionOf(sent)
	isSideWrite := object.isUnlisted() || sent.DryRun || sent.Subresource != ""
	if rejection == nil || isSideWrite && rejection.ByClusterRule {
		return false
	}
	control := f.log.controls[f.Family]
	if control == nil || control == f {
		// A deployer that recovers from a rejection here only shows its usual way.
		return !isSideWrite && !f.Deployed
	}
	for _, theirs := range slices.Concat([]*objectLog{control.self}, control.children, control.related) {
		for _, other := range theirs.requests {
			if same := theirs.rejectionOf(other); same != nil && sameRejection(sent.Request, rejection, other.Request, same) {
				return false
			}
		}
	}
	return true
}

func (f *fixtureLog) isCaughtUp() bool {
	var known, shown uint64
	for _, s := range f.steps {
		if s.Action != record.Stage { // that may be a write to another object
			known = max(known, record.VersionNumber(s.Version))
		}
	}
	for _, sent := range f.toolRequests() {
		known = max(known, record.VersionNumber(sent.ResourceVersion))
	}
	for _, object := range append([]*objectLog{f.self}, f.children...) {
		shown = max(shown, record.VersionNumber(object.meta.ResourceVersion))
	}
	return shown >= known
}

// ChecksSuspected lists the checks of a rejected batch whose values the write lacked.
// If the server's error names some of those, it lists only these.
func (l *Log) ChecksSuspected(name string) []string {
	fixture := l.Fixture(name)
	var byValue fieldpath.Tree[string]
	for _, part := range fixture.Parts {
		for _, path := range part.Values {
			byValue.Add(path, part.Check)
		}
	}
	at := slices.IndexFunc(fixture.Writes, func(write *Write) bool { return write.Rejection != nil })
	if at < 0 {
		return nil
	}
	rejected := fixture.Writes[at]
	var lacked, named []string
	for _, change := range rejected.Changes() {
		if change.Type == diff.Added {
			continue
		}
		lacked = append(lacked, byValue.Overlapping(change.Path)...)
		if rejected.Rejection.Names(change.Path) {
			named = append(named, byValue.Overlapping(change.Path)...)
		}
	}
	if named != nil {
		return named
	}
	// A deployer that fails at an upgrade most likely fails on what was edited.
	if lacked == nil && rejected.Step != nil {
		for _, edit := range rejected.Step.Edits {
			lacked = append(lacked, byValue.Overlapping(edit.Path)...)
		}
	}
	return lacked
}

// ChecksComplainedOf lists the checks whose new field the tool has called unknown.
func (t *Timeline) ChecksComplainedOf() (checks []string) {
	for _, complaint := range t.Complaints {
		for _, fixture := range t.Fixtures {
			for i, part := range fixture.Parts {
				if !slices.Contains(checks, part.Check) && fixture.NewFieldNamed(&fixture.Parts[i], complaint.Field) != nil {
					checks = append(checks, part.Check)
				}
			}
		}
	}
	return checks
}
