package driver

import (
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
)

// reactions has, for each family, the least time that the tool took over a pack once it was triggered.
type reactions struct {
	mu    sync.Mutex
	least map[plan.Family]time.Duration
}

func (r *reactions) note(family plan.Family, took time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.least == nil {
		r.least = map[plan.Family]time.Duration{}
	}
	if least, known := r.least[family]; !known || took < least {
		r.least[family] = took
	}
}

// slowest is the reaction of the family that the tool is slowest with. All families wait by it: work on any
// fixture restarts the others' quiet periods, so with a period each they would finish one after another.
func (r *reactions) slowest() (slowest time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, least := range r.least {
		slowest = max(slowest, least)
	}
	return slowest
}

// pauseFor is how long to wait for a tool that need not act: longer for a slow one, and not at all for one that has finished.
func (r *trial) pauseFor(f *Fixture, now judge.Progress) time.Duration {
	if r.driver.hasHadItsChance(f) && (r.running.OneShot() || !now.Wrote) {
		return 0
	}
	return max(r.job.Settle, min(r.reactions.slowest()*3/2, r.job.Timeout))
}
