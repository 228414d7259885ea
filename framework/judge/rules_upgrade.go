package judge

import (
	"cmp"
	"slices"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// inherited is the control that the old build worked on.
func (q *inquiry) inherited() *fixture { return q.groups[q.Family][0].control }

func oldBuildFellShort(q *inquiry) *Finding {
	// Look only at whether the old build acted. The new build's rollout may delete the object or be refused.
	if f := q.inherited(); !f.settled || !f.acted() {
		return cmp.Or(f.fellShort(), f.disturbance(plain))
	}
	return nil
}

// rolledOut looks for a rollout in the old build's control, then in its ungated packs, then in the gated ones.
func rolledOut(q *inquiry) *Finding {
	const message = "with no trigger, the new build changed a pod template, which restarts its pods"
	if changes := q.inherited().rollouts(); changes != nil {
		return q.explainConduct(result.RolledOut, surpriseRollout, message, changes, changes[0].source)
	}
	for _, gated := range []bool{false, true} {
		for _, f := range withPieces(q.groups[q.Family][0].packs) {
			if changes := f.rollouts(); changes != nil && f.isGated() == gated && f.wasDoneByOldBuild() {
				found := q.explainConduct(result.RolledOut, surpriseRollout, message+"; it left a plain "+f.Kind+" alone", changes, changes[0].source)
				found.Gated = gated
				return found
			}
		}
	}
	return q.inherited().disturbance(plain)
}

// wasDoneByOldBuild says that the old build handled the fixture. If it skipped it or was refused, the new build may finish the job.
func (f *fixture) wasDoneByOldBuild() bool {
	early := func(w *write) bool { return w.at < f.evidence.starts[1] }
	admitted := len(f.admissions) > 0 && f.admissions[0].at < f.evidence.starts[1]
	return (admitted || slices.ContainsFunc(f.changes, early)) && !slices.ContainsFunc(f.refused, early)
}

// rollouts goes through the revisions that came after the new build's start.
func (f *fixture) rollouts() []damage {
	var all damageList
	for _, h := range f.histories() {
		for i := range h.revisions {
			if w, starts := f.writeOf(h, i), f.evidence.starts; w != nil && len(starts) > 1 && w.at >= starts[1] {
				for _, d := range rolloutIn(h, i, w) {
					all.add(plain, d)
				}
			}
		}
	}
	return all.of[plain]
}

// rolloutIn lists the changes of a revision that start new pods. A new or replaced workload is one too.
func rolloutIn(h *history, index int, w *write) (all []damage) {
	if h.stage == inResource || !h.kind.HasPod {
		return nil
	}
	template := h.kind.PodPath
	if len(template) == 0 {
		template = h.kind.PodSpec()
	}
	changes := []diff.Change{{Type: diff.Added, Path: namePath, After: h.name}}
	if index > 0 && w.Verb != "create" {
		before, after := excerpts(h.object(index-1), h.object(index), []profile.Place{{From: template, To: template}})
		changes = diff.Objects(before, after, h.kind.ListKeys)
	}
	for _, c := range changes {
		all = append(all, damage{Change: c, source: source{history: h, write: w}})
	}
	return all
}
