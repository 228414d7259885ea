package wait_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/utils/clock"

	"github.com/kubeskew/kubeskew/framework/driver/wait"
)

const (
	timeout = 30 * time.Second
	settle  = 2 * time.Second
)

var limits = wait.For{Patience: timeout, Quiet: settle}

// A tool is a status that a script changes as time passes.
type tool struct {
	mu     sync.Mutex
	status wait.Status
}

func (t *tool) look() wait.Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

func (t *tool) set(change func(*wait.Status)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.status)
}

func finishOne(s *wait.Status) { s.Owed, s.Progress, s.Changes = s.Owed-1, s.Progress+1, s.Changes+1 }

// repeat does something a number of times, with a pause before each.
func (t *tool) repeat(ctx context.Context, times int, pause time.Duration, change func(*wait.Status)) {
	for range times {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
			t.set(change)
		}
	}
}

func TestHowLongEachSortOfToolIsWaitedFor(t *testing.T) {
	for name, c := range map[string]struct {
		start    wait.Status
		script   func(context.Context, *tool)
		ping     func(context.Context)
		outcome  wait.Outcome
		takes    time.Duration
		reaction time.Duration
	}{
		"one that owes nothing gets the quiet period": {
			outcome: wait.Done, takes: settle,
		},
		"a slow one is waited for, and its pace is noted": {
			start:   wait.Status{Owed: 1},
			script:  func(ctx context.Context, t *tool) { t.repeat(ctx, 1, 25*time.Second, finishOne) },
			outcome: wait.Done, takes: 25*time.Second + settle, reaction: 25 * time.Second,
		},
		"a queue may take many timeouts while it moves": {
			start:   wait.Status{Owed: 20},
			script:  func(ctx context.Context, t *tool) { t.repeat(ctx, 20, 10*time.Second, finishOne) },
			outcome: wait.Done, takes: 200*time.Second + settle, reaction: 10 * time.Second,
		},
		"writes that are queued behind the owed ones are seen": {
			script: func(ctx context.Context, t *tool) {
				t.repeat(ctx, 40, 1500*time.Millisecond, func(s *wait.Status) { s.Progress++ })
			},
			outcome: wait.Done, takes: 60*time.Second + settle,
		},
		"one that stalls is overdue a timeout after its last progress": {
			start:   wait.Status{Owed: 3},
			script:  func(ctx context.Context, t *tool) { t.repeat(ctx, 2, time.Second, finishOne) },
			outcome: wait.Overdue, takes: 2*time.Second + timeout, reaction: time.Second,
		},
		"endless changes end the wait": {
			script: func(ctx context.Context, t *tool) {
				t.repeat(ctx, 1000, time.Second, func(s *wait.Status) { s.Changes++ })
			},
			outcome: wait.NeverQuiet, takes: timeout + settle,
		},
		"endless changes do not put off what is overdue": {
			start: wait.Status{Owed: 1},
			script: func(ctx context.Context, t *tool) {
				t.repeat(ctx, 1000, time.Second, func(s *wait.Status) { s.Changes++ })
			},
			outcome: wait.Overdue, takes: timeout,
		},
		"our own steps take none of the tool's time": {
			start: wait.Status{Busy: true, Owed: 1},
			script: func(ctx context.Context, t *tool) {
				t.repeat(ctx, 1, 5*time.Minute, func(s *wait.Status) { s.Busy = false })
			},
			outcome: wait.Overdue, takes: 5*time.Minute + timeout,
		},
		"a server that stalls is no quiet period": {
			ping:    stallOnce(time.Minute),
			outcome: wait.Done, takes: time.Minute + settle,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				fake, began := &tool{status: c.start}, time.Now()
				if c.script != nil {
					go c.script(t.Context(), fake)
				}
				waiter := &wait.Waiter{Clock: clock.RealClock{}, Ping: func(context.Context) {}}
				if c.ping != nil {
					waiter.Ping = c.ping
				}

				g.Expect(waiter.Wait(t.Context(), limits, fake.look)).To(Equal(c.outcome))
				g.Expect(time.Since(began)).To(BeNumerically("~", c.takes, 150*time.Millisecond))
				g.Expect(waiter.Reaction()).To(BeNumerically("~", c.reaction, 150*time.Millisecond))
			})
		})
	}
}

func stallOnce(stall time.Duration) func(context.Context) {
	once := sync.OnceFunc(func() { time.Sleep(stall) })
	return func(context.Context) { once() }
}

func TestTwoWaitsShareOneQuietPeriodUntilTheToolIsPrompted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		waiter, began := &wait.Waiter{Clock: clock.RealClock{}, Ping: func(context.Context) {}}, time.Now()
		idle := &tool{}

		waiter.Wait(t.Context(), limits, idle.look)
		waiter.Wait(t.Context(), limits, idle.look)
		g.Expect(time.Since(began)).To(Equal(settle))

		idle.status.Progress++
		waiter.Wait(t.Context(), limits, idle.look)
		g.Expect(time.Since(began)).To(Equal(2 * settle))
	})
}

func TestRemindersGetRarerAndHideNeitherASlowToolNorAStalledOne(t *testing.T) {
	remindersUntil := func(t *testing.T, answersAfter time.Duration) (seconds []int, outcome wait.Outcome, reaction time.Duration) {
		fake, began := &tool{status: wait.Status{Owed: 1}}, time.Now()
		go fake.repeat(t.Context(), 1, answersAfter, finishOne)
		reminding := wait.For{Patience: timeout, RemindAfter: time.Second, Remind: func() {
			seconds = append(seconds, int(time.Since(began).Seconds()))
		}}
		waiter := &wait.Waiter{Clock: clock.RealClock{}, Ping: func(context.Context) {}}
		outcome = waiter.Wait(t.Context(), reminding, fake.look)
		return seconds, outcome, waiter.Reaction().Round(time.Second)
	}
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		seconds, outcome, reaction := remindersUntil(t, 8*time.Second)
		g.Expect(seconds).To(Equal([]int{1, 3, 7}))
		g.Expect(outcome).To(Equal(wait.Done))
		g.Expect(reaction).To(Equal(8 * time.Second))

		seconds, outcome, _ = remindersUntil(t, time.Hour)
		g.Expect(seconds).To(Equal([]int{1, 3, 7, 14, 22, 29}))
		g.Expect(outcome).To(Equal(wait.Overdue))
	})
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		waiter := &wait.Waiter{Clock: clock.RealClock{}, Ping: func(context.Context) {}}
		stuck := &tool{status: wait.Status{Busy: true}}
		NewWithT(t).Expect(waiter.Wait(ctx, limits, stuck.look)).To(Equal(wait.Cancelled))
	})
}
