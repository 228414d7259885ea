package judge_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/record"
)

func TestNotes(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want string
	}{
		"an addition outside owns, once for all fixtures": {func(s *story) {
			s.control().handle(addVariable("{name: MINE, value: x}"))
			s.batch(sleep).handle(addVariable("{name: MINE, value: x}"))
		}, "add to owns: pod.spec.containers[*].env[name=MINE]"},
		"an object made from a fixture": {func(s *story) {
			control := s.control().handle()
			control.makeChild(control.name + "-primary")
		}, `add to children: {kind: Deployment, name: "${case}-primary"}`},
		"one whose name ends in a hash": {func(s *story) {
			control := s.control().handle()
			control.makeChild(control.name + "-5d8f7")
		}, `add to children: {kind: Deployment, name: "${case}-*"}`},
		"one that only its owner gives away": {func(s *story) { s.control().handle().makeChild("copy") },
			"add to children: {kind: Deployment}"},
		"a change to an unlisted object": {func(s *story) { s.other("Service", "theirs").stored().put(done) },
			"changes the Service theirs"},
		"a write that changes nothing, again and again": {func(s *story) {
			control := s.control().handle()
			for range 7 {
				control.put(done)
			}
		}, "the same PUT of deployments again and again"},
		"a false start": {func(s *story) {
			s.tool(record.Crashed, "").tool(record.Started,
				"").control().handle()
		}, "worked at the second"},
		"a note of the driver's": {func(s *story) { s.add(record.Event{Note: "as recorded"}) }, "as recorded"},
	} {
		s := newStory(t).start(controller)
		c.tell(s)
		NewWithT(t).Expect(s.notes()).To(ConsistOf(ContainSubstring(c.want)), name)
	}
}

func TestAToolThatDoesOnlyItsJobGetsNoNote(t *testing.T) {
	for _, tool := range []string{controller, webhook, filter, operator} {
		s := newStory(t).begin(tool)
		s.batch(sleep, sidecar).handle()
		NewWithT(t).Expect(s.notes()).To(BeEmpty(), tool)
	}
}

func TestLearnedOwnsArePrintedToPaste(t *testing.T) {
	s := newStory(t)
	s.start(ownsNothing).control().handle(mirrorImages)
	NewWithT(t).Expect(s.notes()).To(ConsistOf(HaveSuffix("add to owns:\n  - container.image\n  - metadata.annotations.done")))
}

func TestAnUpdateOfAChildThatNeverHeldANewFieldIsNotTried(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	s.start(operator).control().handle().child.put(done)
	g.Expect(s.hearing().UntriedUpdates()).To(ConsistOf("Deployment"))
	s.coManagedChild().put(done)
	g.Expect(s.hearing().UntriedUpdates()).To(BeEmpty())
}

func TestTheLastRejectionOutlastsLaterRequests(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	s.start(controller).control().putRejected(invalid, done)
	for range 50 {
		s.lists(cronJobs, http.StatusOK)
	}
	lines := s.timeline().LastRequests()
	g.Expect(len(lines)).To(BeNumerically("<", 20))
	g.Expect(lines[:2]).To(Equal([]string{"PUT /deployments/deployment-00001: 422", "GET /cronjobs: 200"}))
}
