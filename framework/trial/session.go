package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

type purpose string

const (
	present purpose = "tool"
	future  purpose = "tool-future"
	swap    purpose = "tool-swap"
)

// A whole session may take this many timeouts, however many fixtures get split.
const timeoutsPerSession = 20

// A Session is one life of the tool's process, and all that it did to its fixtures.
type Session struct {
	lab     *Lab
	job     *plan.Job
	purpose purpose
	tracker *tracker
	rig     *rig

	families  map[plan.Family]*family
	inherited map[plan.Family]*family // those of the predecessor, in a swap
	running   sync.WaitGroup
	slots     chan struct{} // bounds our own writes, which may each wait on a webhook

	began time.Time // when the first fixture was made
	// streamRefusal is how a filter failed on all fixtures together.
	streamRefusal *Refusal
	inputTurn     sync.Mutex

	trouble *Finding
	crash   *Crash
	logTail string
	notes   []string
}

// An family is a plain control and the packs that follow it.
type family struct {
	control *subject
	packs   []*subject
	// handedOver counts the revisions that the predecessor left, in a swap.
	handedOver map[*history]int
}

// Crash is a tool that ended before it was told to.
type Crash struct{ Cause, Log string }

func (l *Lab) newSession(p purpose) *Session {
	return &Session{lab: l, job: l.Job, purpose: p, tracker: newTracker(l.namespace), families: map[plan.Family]*family{}, slots: make(chan struct{}, 8)}
}

func (s *Session) run(ctx context.Context) {
	err := s.lab.open(ctx)
	if err == nil {
		err = s.conduct(ctx)
	}
	switch {
	case ctx.Err() != nil:
		s.trouble = inconclusive(result.Interrupted, "the run was interrupted")
	case errors.Is(err, errToolStart):
		s.trouble = inconclusive(result.NeverActed, "%v", err)
	case err != nil:
		s.trouble = inconclusive(result.Harness, "%v", err)
	}
}

func (s *Session) conduct(parent context.Context) (err error) {
	ctx, abort := context.WithCancelCause(parent)
	defer abort(nil)

	build := &s.job.Build
	if s.purpose == swap {
		build = s.job.Predecessor
	}
	defer func() { err = errors.Join(err, s.dismantle(parent)) }()
	if err := s.launch(ctx, build); err != nil {
		return err
	}
	if err := s.enrol(); err != nil {
		return err
	}
	watches, err := s.watch(ctx, abort)
	if err != nil {
		return err
	}
	s.exerciseArms(ctx)
	if s.purpose == swap {
		if err := s.handOver(ctx, watches); err != nil {
			return err
		}
	}
	return errors.Join(s.stopAndRead(ctx, watches), context.Cause(ctx))
}

// stopAndRead stops the tool, and reads everything once more. A custom
// resource is read first, since that may take the tool's conversion webhook.
func (s *Session) stopAndRead(ctx context.Context, watches *watches) error {
	var err error
	if !s.rig.dead() {
		err = watches.catchUp(ctx, InResource)
	}
	return errors.Join(err, s.dismantle(ctx), watches.catchUp(ctx, InFixture))
}

// enrol makes the subjects of every family.
func (s *Session) enrol() error {
	for _, id := range s.job.Families() {
		if s.purpose == future && !id.FixtureKind().HasPod {
			continue
		}
		var wanted, own []*fixtures.Check
		kind := id.FixtureKind()
		for _, check := range s.job.FieldChecks(kind)[1:] {
			switch {
			case s.purpose != present || !s.job.Checks.Selects(check.ID) || NotApplicable(s.job, kind, check) != nil:
			case plan.IsOwn(check):
				own = append(own, check)
			default:
				wanted = append(wanted, check)
			}
		}
		subjects, err := s.newSubjects(id, slices.Concat([][]*fixtures.Check{nil}, fixtures.Pack(kind, s.job.Server(), wanted), singly(own)))
		if err != nil {
			return err
		}
		s.families[id] = &family{control: subjects[0], packs: subjects[1:]}
	}
	return nil
}

// NotApplicable tells why a check is not run on a kind, or returns nil.
func NotApplicable(job *plan.Job, kind fixtures.Kind, check *fixtures.Check) *Finding {
	if reason, excluded := job.Exclusion(check, kind); excluded {
		return Declined(reason)
	}
	if plan.IsOwn(check) {
		return nil
	}
	if support := check.On(kind, job.Server()); !support.Stored {
		return notApplicable(result.ServerLacksField, "%s", support.Why)
	}
	return nil
}

func (s *Session) exerciseArms(ctx context.Context) {
	s.lab.progress(map[purpose]string{present: "testing", future: "testing future fields", swap: "swapping builds"}[s.purpose])
	ctx, cancel := context.WithTimeout(ctx, timeoutsPerSession*s.job.Timeout+s.job.Settle)
	defer cancel()

	go s.keepTime(ctx)
	s.began = time.Now()
	s.advance()
	if s.job.Profile.Type == profile.Filter {
		s.filterTogether(ctx)
	}
	for _, family := range s.families {
		// The packs wait for their control, which shows that the tool is up and takes an interest.
		s.start(ctx, family.control, func() {
			for _, pack := range family.packs {
				s.start(ctx, pack, nil)
			}
		})
	}
	s.running.Wait()
}

func (s *Session) advance()            { s.tracker.advance() }
func (s *Session) idle() time.Duration { return s.tracker.idle() }

// Acted says whether the tool did its job on any plain fixture.
func (s *Session) Acted() bool {
	for _, family := range s.families {
		if !family.control.OptedOut && family.control.state().acted {
			return true
		}
	}
	return false
}

// Trouble says why the session as a whole shows nothing, or returns nil.
func (s *Session) Trouble() *Finding {
	if s.trouble == nil && !s.Acted() {
		return inconclusive(result.NeverActed, "the tool did not do its job on any plain fixture")
	}
	return s.trouble
}

// Broken says why no evidence of the session can be trusted, or returns nil.
func (s *Session) Broken() *Finding { return s.trouble }

// Crash tells of a tool that ended by itself, or returns nil.
func (s *Session) Crash() *Crash { return s.crash }

// LogTail is the end of the tool's log.
func (s *Session) LogTail() string { return s.logTail }

func (s *Session) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}
