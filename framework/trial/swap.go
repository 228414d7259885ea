package trial

import (
	"context"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
)

// handOver stops the old build and starts the new one on the same objects. Fresh
// controls show that it is at work, and their quiet period is that of the old ones too.
func (s *Session) handOver(ctx context.Context, watches *watches) error {
	if err := s.stopAndRead(ctx, watches); err != nil {
		return err
	}
	s.inherited, s.families = s.families, map[plan.Family]*family{}
	for _, old := range s.inherited {
		old.control.judge()
		old.handedOver = old.control.revisionCounts()
	}
	if err := s.launch(ctx, &s.job.Build); err != nil {
		return err
	}
	if err := s.enrol(); err != nil {
		return err
	}
	s.exerciseArms(ctx)
	return nil
}

func (s *subject) revisionCounts() map[*history]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := map[*history]int{}
	for _, h := range s.histories() {
		counts[h] = len(h.revisions)
	}
	return counts
}

// Handover is what the new build did to what the old one left.
type Handover struct {
	// Old and New are the evidence that each build did its job.
	Old, New Evidence
	// Rollouts are the changes to pod templates that nothing asked for.
	Rollouts []Damage
}

// Handover compares the pod templates of a family, from before the swap on.
func (s *Session) Handover(id plan.Family) Handover {
	handover := Handover{New: s.Evidence(id, fixtures.Plain())}
	if s.trouble != nil {
		return handover
	}
	old := s.inherited[id]
	sub := old.control
	handover.Old = s.evidenceOf(sub, fixtures.Plain())
	sub.mu.Lock()
	defer sub.mu.Unlock()
	for _, h := range sub.histories() {
		if h.stage != InResource && h.kind.HasPod {
			handover.examine(sub, h, old.handedOver[h])
		}
	}
	return handover
}

// examine goes through the revisions that came after the old build's. A new or replaced workload is a rollout too.
func (v *Handover) examine(sub *subject, h *history, first int) {
	template := func(object map[string]any) map[string]any {
		path := h.kind.PodPath
		if len(path) == 0 {
			path = podSpecOf(h.kind)
		}
		return excerpt(object, path, path)
	}
	for i := first; i < len(h.revisions); i++ {
		w, before, after := sub.writeOf[h.revisions[i].version], h.before(i), h.revisions[i].object
		var changes []diff.Change
		switch {
		case w == nil:
		case i == 0 || w.Verb == "create":
			changes = []diff.Change{{Type: diff.Added, Path: fieldpath.Fields("metadata", "name"), After: h.name}}
		case before == nil || after == nil:
			v.New.Disturbance = "the tool wrote too often for every revision to be kept"
		default:
			changes = diff.Objects(template(before), template(after), h.kind.ListKeys)
		}
		for _, change := range changes {
			v.Rollouts = appendDamage(v.Rollouts, Damage{Change: change, Source: author{write: w}.source(h)})
		}
	}
}
