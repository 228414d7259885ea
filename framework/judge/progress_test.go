package judge_test

import (
	"net/http"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// The driver reads these from package timeline. They are tested here, where the stories are.

func (o *object) progress() timeline.Progress { return o.s.log().Progress(o.name) }

func is(flag string) OmegaMatcher { return HaveField(flag, true) }

func TestProgressFollowsAFixturesLife(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	control := s.start(controller).control()
	g.Expect(control.progress()).To(Equal(timeline.Progress{Situation: result.Created, Exists: true, Watched: true, CaughtUp: true}))

	g.Expect(control.putRejected(conflict, done).progress()).To(Equal(timeline.Progress{Situation: result.Created, Exists: true, Watched: true, CaughtUp: true}))
	g.Expect(s.log().GaveUp(control.name, 0)).To(BeTrue())

	g.Expect(control.putRejected(invalid, done).progress()).To(And(is("Answered"), is("Rejected"), Not(is("Acted"))))
	g.Expect(s.log().GaveUp(control.name, 0)).To(BeFalse())

	g.Expect(control.handle(finalizer).progress()).To(And(is("Acted"), is("CaughtUp")))
	g.Expect(control.ownerDeletes().progress()).To(And(is("Deleted"), is("Held"), Not(is("Answered")), Not(is("Rejected"))))
	g.Expect(control.putRejected(invalid, noFinalizer).progress()).To(And(is("Held"), is("Rejected")))
	g.Expect(control.release().progress()).To(And(is("Deleted"), Not(is("Held")), is("CaughtUp")))
}

func TestProgressWaitsForTheWatch(t *testing.T) {
	g, control := NewWithT(t), newStory(t).start(controller).control()
	request := control.update(done)
	request.ResourceVersion = "2"
	control.s.request(request)
	g.Expect(control.progress()).To(Equal(timeline.Progress{Situation: result.Created, Exists: true, Watched: true, Answered: true}))
	g.Expect(control.stored(done).progress()).To(And(is("Acted"), is("CaughtUp")))
	g.Expect(control.removed().progress()).To(is("Deleted"))
}

func TestAnEditIsStaleUntilItReachesTheChild(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	control := s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1")
	control.child.put(set(greeting+".value", "hello-1"))
	batch := s.batch(sleep).handle().ownerSets(seconds, int64(7))
	stale := func() []timeline.StaleValue {
		log := s.log()
		return log.Fixture(batch.name).StaleValues(1, log.Fixture(control.name))
	}
	g.Expect(stale()).To(ConsistOf(HaveField("Path", fieldpath.MustParse(seconds))))
	batch.child.put(set(seconds, 7))
	g.Expect(stale()).To(BeEmpty())
}

func TestAFailedStepHalts(t *testing.T) {
	g, s := NewWithT(t), newStory(t).begin(webhook)
	g.Expect(s.batch(sleep).deny("no").progress()).To(And(is("Halted"), is("Rejected")))
	g.Expect(s.log().Progress("unknown")).To(is("Halted"))

	batch := s.batch(sidecar)
	batch.call(record.Admission{Error: "EOF"})
	g.Expect(s.log().CallFailed(batch.name, 0)).To(BeTrue())
	g.Expect(s.log().CallFailed(batch.name, s.position())).To(BeFalse())
}

// The driver asks after every event, and nothing that was worked out then may go stale.
func TestAskingAlongTheWayChangesNoAnswer(t *testing.T) {
	t.Parallel()
	for _, r := range allRows() {
		s := r.told(t, true)
		live := timeline.NewLog(s.job, s.recording.Header)
		var names []string
		for _, event := range s.recording.Events {
			live.Add(event)
			if event.Fixture != nil && event.Fixture.Manifest != nil {
				names = append(names, event.Fixture.Name)
			}
			for _, name := range names {
				live.Progress(name)
				live.Fixture(name)
			}
		}
		atOnce := s.log()
		for _, name := range names {
			g, late := NewWithT(t), atOnce.Fixture(name)
			progress := atOnce.Progress(name)
			progress.Acted = live.Progress(name).Acted // it is kept from an earlier phase
			g.Expect(live.Progress(name)).To(Equal(progress), r.name)
			g.Expect(live.Fixture(name).Writes).To(HaveLen(len(late.Writes)), r.name)
			g.Expect(live.Fixture(name).Acted).To(Equal(late.Acted), r.name)
			g.Expect(progress.Acted || !late.Acted).To(BeTrue(), "%s: the driver would wait in vain", r.name)
		}
	}
}

func TestARequestIsTracedToItsFixture(t *testing.T) {
	s := newStory(t).begin(operator)
	batch := s.batch(sleep).handle()
	for o, want := range map[*object]string{batch: batch.name, batch.child: batch.name, s.other("Deployment", "theirs"): ""} {
		NewWithT(t).Expect(s.log().FixtureOf(new(o.update()))).To(Equal(want))
	}
}

func TestWhichChecksARejectionPointsTo(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*object)
		want []string
	}{
		"the one that the server names": {func(o *object) { o.putRejected(invalid, dropSleep, dropSidecar) }, []string{sleep}},
		"or else each that the write lacked": {
			func(o *object) { o.putRejected(invalidAt("spec.selector"), dropSleep, dropSidecar) }, []string{sidecar, sleep},
		},
		"none if the write lacked nothing": {func(o *object) { o.putRejected(invalid, done) }, nil},
		"none if the batch was skipped":    {func(*object) {}, nil},
	} {
		batch := newStory(t).begin(controller).batch(sleep, sidecar, appArmor, tolerations)
		c.tell(batch)
		suspected := slices.Sorted(slices.Values(batch.s.log().ChecksSuspected(batch.name)))
		NewWithT(t).Expect(slices.Compact(suspected)).To(Equal(c.want), name)
	}
}

func TestAComplaintPointsToItsCheck(t *testing.T) {
	NewWithT(t).Expect(newStory(t).chokesOn("hostIPs").timeline().ChecksComplainedOf()).To(ConsistOf(hostIPs))
}

func TestLeftoversAreTheFixturesAndWhatTheToolMade(t *testing.T) {
	s := newStory(t).start(controller)
	control, held := s.control().handle(), s.batch(sleep).handle(finalizer).ownerDeletes()
	s.batch(sidecar).handle().ownerDeletes()
	s.enrol(record.Fixture{}, appArmor)
	s.other("Deployment", "theirs").stored().put(done)
	leases := schema.GroupVersionResource{Group: "coordination.k8s.io", Version: "v1", Resource: "leases"}
	s.request(record.Request{Verb: "create", Resource: leases, Namespace: namespace, Name: "lock", Code: http.StatusCreated})

	NewWithT(t).Expect(s.log().Leftovers()).To(ConsistOf(
		timeline.ObjectRef{Resource: control.resource, Namespace: namespace, Name: control.name},
		timeline.ObjectRef{Resource: held.resource, Namespace: namespace, Name: held.name, HasFinalizers: true},
		timeline.ObjectRef{Resource: leases, Namespace: namespace, Name: "lock"},
	))
}
