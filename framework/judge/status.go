package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

var statusPath = fieldpath.Fields("status")

// hasStatus says that kubeskew gave the fixture a status. The status is then compared like any other field.
func (f *fixture) hasStatus() bool {
	return f.self.stage == inFixture && f.manifest.Object["status"] != nil
}

// statusChanges diffs the fixture's status. A recreated object is skipped, since a create cannot set a status.
func (f *fixture) statusChanges(h *history, object map[string]any) []diff.Change {
	uid := fieldpath.Fields("metadata", "uid")
	if own := fieldpath.Get(object, uid); h != f.self || !f.hasStatus() || own != nil && own != f.baseline.Get(uid) {
		return nil
	}
	return diff.Status(f.baseline.Object, object, f.kind.ListKeys)
}

// predatesStatus says that a revision is from between the fixture's creation and the write of its status.
func (f *fixture) predatesStatus(h *history, rev *revision) bool {
	return h == f.self && f.hasStatus() && record.VersionNumber(rev.version) < f.baselineVersion
}

// withinReachOf leaves out the changes of status that go with a write to the rest of the object.
// The server ignores the status in such a write, and may amend the stored one by itself.
func (f *fixture) withinReachOf(w *write, changes []change) []change {
	if w == nil || w.Subresource == "status" || f.kind.Sampled || !f.hasStatus() {
		return changes
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return fixtures.InStatus(c.Path) })
}

func controllersOwnStatus(q *inquiry) *Finding {
	if q.Check.InStatus && q.job.Cluster.HasControllers {
		return notApplicable(result.StatusManaged, "this cluster's own controllers write the status; the apiserver back end tests it")
	}
	return nil
}

// leavesStatusAlone excuses a tool that acts only on new objects, or only on pending Pods.
// It must still have worked on a fresh control, and also have ignored the fixture whose status has no new field.
func leavesStatusAlone(q *inquiry) *Finding {
	if !q.Check.InStatus || q.fixture.judge().acted || q.fixture.judge().refusal != nil {
		return nil
	}
	short := q.group.control.fellShort()
	switch _, choked := q.fixture.chokedOn(q.carried); {
	case short != nil && short.Reason == result.NotSelected:
		return notApplicable(result.LeftAlone, short.Message)
	case short != nil || q.crash != nil || q.fixture.trouble != nil || !q.fixture.settled || q.actsOnAnOldStatus(q.Family):
		return nil
	case choked != nil && q.group.reference() == nil:
		return neverActed("the tool called %s unknown and left the object alone, but it may leave alone any that has a status", choked)
	}
	return notApplicable(result.LeftAlone, "the tool does not act on an object that is there already, with its status")
}

// reference is the fixture whose status has no new field, or nil.
func (g *group) reference() *fixture {
	if at := slices.IndexFunc(g.packs, func(f *fixture) bool { return f.part(plain) != nil }); at >= 0 {
		return g.packs[at]
	}
	return nil
}

// actsOnAnOldStatus says that the tool acted on the reference in any round.
// One is not enough: a failed LIST hides the reference too.
func (e *Evidence) actsOnAnOldStatus(family plan.Family) bool {
	return slices.ContainsFunc(append([]*Evidence{e}, e.rounds...), func(round *Evidence) bool {
		group := round.groupOf(family)
		return group != nil && group.reference() != nil && group.reference().judge().acted
	})
}
