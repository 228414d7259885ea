package judge_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func (o *object) progress() judge.Progress { return o.s.evidence().Progress(o.name) }

func is(flag string) OmegaMatcher { return HaveField(flag, true) }

func TestProgressFollowsAFixturesLife(t *testing.T) {
	g, control := NewWithT(t), newStory(t).start(controller).control()
	g.Expect(control.progress()).To(Equal(judge.Progress{CaughtUp: true}))
	g.Expect(control.mark(record.Waiting, "a Secret").progress()).To(is("Waiting"))
	g.Expect(control.mark(record.Waiting, "").putRefused(conflict, done).progress()).To(Equal(judge.Progress{Wrote: true, Touched: true, MayRetry: true, CaughtUp: true}))
	g.Expect(control.putRefused(invalid, done).progress()).To(And(is("Refused"), Not(is("MayRetry"))))
	g.Expect(control.handle(finalizer).progress()).To(Equal(judge.Progress{Wrote: true, Touched: true, Acted: true, CaughtUp: true, HasFinalizers: true}))
	g.Expect(control.ownerDeletes().progress()).To(And(is("Deleted"), is("Held"), Not(is("Gone")), Not(is("Stuck"))))
	g.Expect(control.putRefused(invalid, noFinalizer).progress()).To(And(is("Stuck"), Not(is("Refused"))))
	g.Expect(control.release().progress()).To(And(is("Released"), Not(is("Held")), is("CaughtUp")))
}

func TestProgressWaitsForTheWatch(t *testing.T) {
	g, control := NewWithT(t), newStory(t).start(controller).control()
	request := control.update(done)
	request.ResourceVersion = "2"
	control.s.request(request)
	g.Expect(control.progress()).To(Equal(judge.Progress{Wrote: true, Touched: true}))
	g.Expect(control.stored(done).progress()).To(And(is("Acted"), is("CaughtUp")))
	g.Expect(control.removed().progress()).To(is("Gone"))
}

func TestProgressOfAnEdit(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1").child.put(set(greeting+".value", "hello-1"))
	pack := s.pack(sleep).handle()
	g.Expect(pack.ownerSets(sleepPath+".seconds", int64(7)).progress()).To(And(is("MadeChild"), is("Behind"), Not(is("Arrived"))))
	pack.child.put(set(sleepPath+".seconds", 7))
	g.Expect(pack.progress()).To(And(is("Arrived"), Not(is("Behind"))))
}

func TestAFailedStepHalts(t *testing.T) {
	g, s := NewWithT(t), newStory(t).begin(webhook)
	g.Expect(s.pack(sleep).deny("no").progress()).To(And(is("Halted"), is("Refused")))
	g.Expect(s.evidence().Progress("unknown")).To(is("Halted"))

	pack := s.pack(sidecar)
	pack.call(record.Admission{Error: "EOF"})
	g.Expect(s.evidence().CallFailed(pack.name, 0)).To(BeTrue())
	g.Expect(s.evidence().CallFailed(pack.name, s.position())).To(BeFalse())
}

// The driver asks after every event, and nothing that was worked out then may go stale.
func TestAskingAlongTheWayChangesNoAnswer(t *testing.T) {
	t.Parallel()
	for _, r := range allRows() {
		for _, faulty := range []bool{true, false} {
			s := r.told(t, faulty)
			live := judge.Read(s.job, &record.Recording{Header: s.recording.Header})
			for _, event := range s.recording.Events {
				live.Progress(live.Add(event))
			}
			NewWithT(t).Expect(live.Judge(s.question(r.ask))).To(Equal(s.ask(r.ask)), r.name)
		}
	}
}

func TestChangesLeaveOutStatusAndRepeats(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	control := s.start(controller).control().put(done).put(done).mark(record.Retriggered, "").put(finalizer).put(set(image, "x"))
	control.accept(onStatus(control.update(set("status.replicas", 1))))
	changes, turns := s.evidence().Changes(control.name)
	g.Expect([]int{changes, turns}).To(Equal([]int{3, 2}))
}

func TestALoopIsUnprovenUntilItHasLasted(t *testing.T) {
	s, byDefault := newStory(t), set("spec.replicas", 1)
	control := s.start(controller).enrol(record.Fixture{}).baseline(byDefault).handle()
	var repeats []int
	for range 5 {
		control.accept(control.update(drop("spec.replicas")), byDefault)
		repeats = append(repeats, s.evidence().UnprovenLoops())
	}
	NewWithT(t).Expect(repeats).To(Equal([]int{0, 1, 2, 3, 0}))
}

func TestAWriteThatEachOfOurStepsDrawsOutIsNoLoop(t *testing.T) {
	s, byDefault := newStory(t), set("spec.replicas", 1)
	control := s.start(controller).enrol(record.Fixture{}).baseline(byDefault).handle()
	for range 10 {
		control.step(record.Step{Action: record.Prepare}).accept(control.update(drop("spec.replicas")), byDefault)
	}
	passes.expectOf(t, s.ask(judge.StopsWriting))
}

func TestOnlyAFixtureOfThatSituationIsContested(t *testing.T) {
	g, s := NewWithT(t), newStory(t).begin(controller)
	pack, extra := s.pack(sleep), s.extra(result.Conflict, sleep)
	for o, want := range map[*object]string{pack: "", extra: extra.name, s.other("Deployment", "theirs"): ""} {
		request := o.update()
		g.Expect(s.evidence().Contested(&request)).To(Equal(want))
	}
}

func TestSplit(t *testing.T) {
	few := []string{sleep, sidecar, appArmor, tolerations, "preserve.replicas"}
	for name, c := range map[string]struct {
		tell func(*object)
		want [][]string
	}{
		"the check that the server names goes alone": {
			func(o *object) { o.putRefused(invalid, dropSleep, dropSidecar) }, [][]string{{sleep}, few[1:]},
		},
		"or else each that the write lacked": {
			func(o *object) { o.putRefused(invalidAt("spec.selector"), dropSleep, dropSidecar) }, [][]string{{sleep}, {sidecar}, few[2:]},
		},
		"with no clue, it goes in even parts":     {func(o *object) { o.putRefused(invalid, done) }, [][]string{few[:2], few[2:4], few[4:]}},
		"a small pack that is skipped goes apart": {func(*object) {}, slices.Collect(slices.Chunk(few, 1))},
	} {
		pack := newStory(t).begin(controller).pack(few...)
		c.tell(pack)
		NewWithT(t).Expect(pack.s.evidence().Split(pack.name)).To(Equal(c.want), name)
	}
}

func TestSplittingAlwaysGetsSomewhere(t *testing.T) {
	g, s := NewWithT(t), newStory(t).begin(controller)
	all := s.largestPack()
	for _, size := range []int{2, 3, 12, 13, len(all)} {
		for _, pack := range []*object{s.pack(all[:size]...), s.pack(all[:size]...).putRefused(invalid, done)} {
			pieces := s.evidence().Split(pack.name)
			g.Expect(len(pieces)).To(BeNumerically(">", 1), fmt.Sprint(size))
			g.Expect(slices.Concat(pieces...)).To(ConsistOf(all[:size]))
		}
	}
}

func (s *story) largestPack() (ids []string) {
	kind := s.job.Kind(s.family.Kind)
	for _, check := range slices.MaxFunc(fixtures.Pack(kind, s.job.Server(), fixtures.Checks()), func(a, b []*fixtures.Check) int { return len(a) - len(b) }) {
		ids = append(ids, check.ID)
	}
	return ids
}

func TestLeftoversAreTheFixturesAndWhatTheToolMade(t *testing.T) {
	s := newStory(t).start(controller)
	control, held := s.control().handle(), s.pack(sleep).handle(finalizer).ownerDeletes()
	s.pack(sidecar).handle().ownerDeletes()
	s.enrol(record.Fixture{}, appArmor)
	s.other("Deployment", "theirs").stored().put(done)
	lock := &object{s: s, name: "lock", resource: schema.GroupVersionResource{Group: "coordination.k8s.io", Version: "v1", Resource: "leases"}, content: record.JSON(`{}`)}
	s.request(record.Request{Verb: "create", Resource: lock.resource, Namespace: namespace, Name: lock.name, Code: http.StatusCreated})

	named := func(o *object) judge.Object {
		return judge.Object{Resource: o.resource, Namespace: namespace, Name: o.name}
	}
	NewWithT(t).Expect(s.evidence().Leftovers()).To(Equal(map[judge.Object]bool{named(control): false, named(held): true, named(lock): false}))
}
