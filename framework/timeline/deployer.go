package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// runs are the steps in which a deployer was given a manifest.
func (f *fixtureLog) runs() []*step {
	return slices.DeleteFunc(slices.Clone(f.steps), func(s *step) bool { return s.Wanted == nil })
}

// deployerWrites compares the object after each run with what the server would store from that run's manifest.
// How the deployer got there is its own affair, so its single requests count only if the run failed.
func (f *fixtureLog) deployerWrites(fixture *Fixture) (writes []*Write) {
	h := &history{log: f.log, object: f.self, target: fixture.Self}
	for _, run := range f.runs() {
		manifest := run.Manifest.Object()
		wanted := state{h.target, withoutUnwrittenStatus(run.Wanted.Object(), manifest)}
		write := &Write{
			Actor: Tool, Channel: DeployerRun, Target: h.target, Position: run.at,
			Expected: wanted.expected, Stored: run.Stored.Object(), Rejection: run.rejection, Step: run.Step,
		}
		for _, sent := range f.self.requests {
			if sent.at < run.Began || sent.at > run.at {
				continue
			}
			attempt := h.requestWrite(sent, wanted, f.self.objectBefore(sent))
			attempt.Rejection = f.self.rejectionOf(sent)
			if attempt.Rejection != nil && run.rejection != nil {
				attempt.Before = nil // it is compared with the manifest alone
				writes = append(writes, attempt)
			} else if sent.Succeeded() && !sent.DryRun && run.rejection == nil {
				write.Request, write.requested = sent.Request, attempt.requested
			}
		}
		if write.Stored != nil || write.Rejection != nil {
			writes = append(writes, write)
		}
	}
	return writes
}

func (o *objectLog) objectBefore(sent request) Object {
	if index := o.revisionBefore(sent); index >= 0 {
		return o.revisions[index].object()
	}
	return nil
}

// removalsBetweenManifests lists the values that a later manifest no longer has, as the owner's edits.
func (f *fixtureLog) removalsBetweenManifests() (edits []Edit) {
	var earlier record.JSON
	for _, run := range f.runs() {
		for _, change := range diff.Objects(earlier.Object(), run.Manifest.Object(), f.kind.ListKeys) {
			if change.Type != diff.Removed {
				continue
			}
			for _, leaf := range change.Leaves(f.kind.ListKeys) {
				removal := fixtures.Edit{Path: leaf.Path, From: leaf.Before, Removes: change.Path}
				edits = append(edits, Edit{Edit: removal, Began: run.Began})
			}
		}
		earlier = run.Manifest
	}
	return edits
}

// wasDeployed says that the tool made the object, and that it was there after each run that succeeded.
func (f *fixtureLog) wasDeployed() bool {
	isMissing := func(run *step) bool { return run.Error == "" && run.Stored == nil }
	isThere := func(run *step) bool { return run.Stored != nil }
	toolWrote := slices.ContainsFunc(f.toolRequests(), func(sent request) bool { return sent.Succeeded() })
	return toolWrote && slices.ContainsFunc(f.runs(), isThere) && !slices.ContainsFunc(f.runs(), isMissing)
}
