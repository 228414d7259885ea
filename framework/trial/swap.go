package trial

import (
	"context"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
)

// handOver stops the old build and starts the new one on the same objects. Fresh
// controls show that it is at work, and their quiet period is that of the old ones too.
func (s *Session) handOver(ctx context.Context, watches *watches) error {
	if err := s.stopAndRead(ctx, watches); err != nil {
		return err
	}
	s.inherited, s.arms = s.arms, map[plan.Arm]*arm{}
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

// Handover compares the pod templates of an arm, from before the swap on.
func (s *Session) Handover(id plan.Arm) Handover {
	handover := Handover{New: s.Evidence(id, fixtures.Plain())}
	if s.trouble != nil {
		return handover
	}
	old := s.inherited[id]
	sub := old.control
	handover.Old = s.evidenceOf(sub, fixtures.Plain())
	sub.mu.Lock()
	defer sub.mu.Unlock()
	for h, count := range old.handedOver {
		if count == 0 || h.stage == InResource || len(h.kind.PodPath) == 0 {
			continue
		}
		template := func(rev *revision) map[string]any { return excerpt(rev.object, h.kind.PodPath, h.kind.PodPath) }
		for i := count; i < len(h.revisions); i++ {
			w := sub.writeOf[h.revisions[i].version]
			if w == nil || h.revisions[i-1].object == nil || h.revisions[i].object == nil {
				continue
			}
			for _, change := range diff.Objects(template(h.revisions[i-1]), template(h.revisions[i]), h.kind.ListKeys) {
				handover.Rollouts = appendDamage(handover.Rollouts, Damage{Change: change, Source: author{write: w}.source(h)})
			}
		}
	}
	return handover
}
