// Package wait has the one function with which the driver waits for a tool.
//
// It knows nothing of fixtures or clusters. It is given a clock and a way to look at the tool, so it is tested
// without a server.
package wait

import (
	"context"
	"time"

	"k8s.io/utils/clock"
)

const (
	// tick is how often the Waiter looks at the tool.
	tick = 20 * time.Millisecond
	// pingInterval is how often it asks whether the server still answers.
	pingInterval = 250 * time.Millisecond
	// longestTick is the most that one tick counts. The rest was a stall of the machine or the server,
	// in which the tool could not act either.
	longestTick = 100 * time.Millisecond
	// leastReminders is how many fit into the patience, however long the intervals have become.
	leastReminders = 4
)

// A Status is one look at the tool.
type Status struct {
	// Busy says that the driver's own steps are under way. No time counts until they end.
	Busy bool
	// Owed is the number of fixtures on which the tool has yet to do what is expected.
	Owed int
	// Progress counts the driver's prompts, and the writes that show the tool working through a queue. Both are limited.
	Progress int
	// Changes counts the writes that changed something. Some tools never stop making them.
	Changes int
}

// For says how long to wait.
type For struct {
	// Patience is how long the tool may make no progress before the wait gives up.
	Patience time.Duration
	// Quiet is how long the tool must do nothing, once it owes nothing.
	Quiet time.Duration
	// Remind, if set, is called while the tool owes something and makes no progress: first after RemindAfter,
	// and then at longer and longer intervals. A trigger may get lost, but needless ones fill the tool's queue.
	Remind      func()
	RemindAfter time.Duration
}

// An Outcome is how a wait ended.
type Outcome int

// The outcomes.
const (
	// Done says that the tool owes nothing, and was quiet.
	Done Outcome = iota
	// Overdue says that the tool still owes something.
	Overdue
	// NeverQuiet says that it owes nothing, and keeps changing objects.
	NeverQuiet
	// Cancelled says that the context ended.
	Cancelled
)

// A Waiter waits for one process of a tool. A quiet period carries over from one wait to the next.
type Waiter struct {
	Clock clock.Clock
	// Ping returns when the server has answered, even with an error.
	Ping func(context.Context)

	last                       Status
	lastPing                   time.Time
	sinceProgress, sinceChange time.Duration
	// longestPause is the longest time without progress since the tool last finished a fixture.
	longestPause time.Duration
	reaction     time.Duration
	// reminders counts those since the last progress, and remindedAt is sinceProgress at the last of them.
	reminders  int
	remindedAt time.Duration
}

// Wait returns once the tool owes nothing and is quiet, or has run out of patience.
func (w *Waiter) Wait(ctx context.Context, limits For, look func() Status) Outcome {
	w.last.Owed, w.longestPause = 0, 0
	for ctx.Err() == nil {
		now := look()
		w.note(now)
		isQuiet := w.sinceChange >= limits.Quiet
		isOutOfPatience := w.sinceProgress >= limits.Patience
		switch {
		case now.Busy:
		case now.Owed == 0 && isQuiet:
			return Done
		case now.Owed > 0 && isOutOfPatience:
			return Overdue
		case now.Owed == 0 && w.sinceProgress >= limits.Quiet+limits.Patience:
			return NeverQuiet
		case now.Owed > 0 && w.isReminderDue(limits):
			w.reminders, w.remindedAt = w.reminders+1, w.sinceProgress
			limits.Remind()
		}
		w.sleep(ctx, now.Busy)
	}
	return Cancelled
}

func (w *Waiter) isReminderDue(limits For) bool {
	interval := max(limits.RemindAfter, 2*w.reaction) << w.reminders
	interval = min(interval, max(limits.Patience/leastReminders, limits.RemindAfter))
	return limits.Remind != nil && w.sinceProgress-w.remindedAt >= interval
}

// Reaction is the longest that the tool has paused before it did what it owed.
func (w *Waiter) Reaction() time.Duration { return w.reaction }

// ForgetReaction drops what was measured so far, such as the time that the tool took to start.
func (w *Waiter) ForgetReaction() { w.reaction = 0 }

func (w *Waiter) note(now Status) {
	if now.Owed < w.last.Owed {
		w.reaction, w.longestPause = max(w.reaction, w.longestPause), 0
	}
	if now.Progress != w.last.Progress {
		w.sinceProgress, w.sinceChange = 0, 0
		w.reminders, w.remindedAt = 0, 0
	}
	if now.Changes != w.last.Changes {
		w.sinceChange = 0
	}
	w.last = now
}

func (w *Waiter) sleep(ctx context.Context, isBusy bool) {
	began := w.Clock.Now()
	if began.Sub(w.lastPing) >= pingInterval {
		w.Ping(ctx)
		w.lastPing = w.Clock.Now()
	}
	w.Clock.Sleep(tick)
	if isBusy {
		return
	}
	passed := min(w.Clock.Since(began), longestTick)
	w.sinceProgress += passed
	w.sinceChange += passed
	w.longestPause = max(w.longestPause, w.sinceProgress)
}
