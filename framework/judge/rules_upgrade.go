package judge

import (
	"cmp"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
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

// rolledOut goes through the revisions that came after the new build's start. A new or replaced workload is a rollout too.
func rolledOut(q *inquiry) *Finding {
	var rollouts damageList
	f := q.inherited()
	for _, h := range f.histories() {
		template := h.kind.PodPath
		if len(template) == 0 {
			template = h.kind.PodSpec()
		}
		for i := range h.revisions {
			w := f.writeOf(h, i)
			if w == nil || h.stage == inResource || !h.kind.HasPod || len(q.starts) < 2 || w.at < q.starts[1] {
				continue
			}
			changes := []diff.Change{{Type: diff.Added, Path: fieldpath.Fields("metadata", "name"), After: h.name}}
			if i > 0 && w.Verb != "create" {
				changes = diff.Objects(excerpt(h.object(i-1), template, template), excerpt(h.object(i), template, template), h.kind.ListKeys)
			}
			for _, c := range changes {
				rollouts.add(plain, damage{Change: c, source: source{history: h, write: w}})
			}
		}
	}
	if changes := rollouts.of[plain]; changes != nil {
		const message = "with no trigger, the new build changed a pod template, which restarts its pods"
		return q.explainConduct(result.RolledOut, surpriseRollout, message, changes, changes[0].source)
	}
	return q.inherited().disturbance(plain)
}
