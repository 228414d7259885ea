package judge

import (
	"cmp"

	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// inherited is the control that the old build settled.
func (q *inquiry) inherited() *fixture { return q.groups[q.Family][0].control }

func oldBuildFellShort(q *inquiry) *Finding {
	// A rollout may well delete the old object, or be refused.
	if f := q.inherited(); !f.settled || !f.acted() {
		return cmp.Or(f.fellShort(), f.disturbance(plain))
	}
	return nil
}

// rolledOut goes through the revisions that came after the new build's start.
func rolledOut(q *inquiry) *Finding {
	var rollouts damageList
	f := q.inherited()
	for _, h := range f.histories() {
		for i := range h.revisions {
			if w := f.writeOf(h, i); w != nil && len(q.starts) > 1 && w.at >= q.starts[1] {
				for _, d := range rolloutIn(h, i, w) {
					rollouts.add(plain, d)
				}
			}
		}
	}
	if changes := rollouts.of[plain]; changes != nil {
		const message = "with no trigger, the new build changed a pod template, which restarts its pods"
		return q.explainConduct(result.RolledOut, surpriseRollout, message, changes, changes[0].source)
	}
	return q.inherited().disturbance(plain)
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
