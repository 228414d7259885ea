package judge_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/result"
)

const (
	inits       = pod + ".initContainers"
	ownsPolicy  = "- container.terminationMessagePolicy"
	nativeInit  = inits + "[name=native-sidecar]"
	policyField = ".terminationMessagePolicy"
)

func setPolicy(containers string) change { return set(containers+policyField, "FallbackToLogsOnError") }

// injectAllButSidecars tells of a tool that, in the faulty story, skips a native sidecar. The batch for AppArmor has ordinary init containers.
func injectAllButSidecars(expect string) func(*story) {
	return func(s *story) {
		main := setPolicy(pod + ".containers[*]")
		s.start(controller, ownsPolicy, "expect: [{path: '"+expect+policyField+"', equals: FallbackToLogsOnError}]").
			control().handle(main)
		s.batch(appArmor).handle(main, setPolicy(inits+"[*]"))
		s.batch(sidecar).handle(main, setPolicy(inits+"[*]"), s.fault(drop(nativeInit+policyField)))
	}
}

func TestEveryItemGetsIt(t *testing.T) {
	var rows []row
	for _, expect := range []string{"pod.spec.initContainers[*]", "container"} {
		rows = append(rows,
			row{name: expect + " finds a skipped sidecar", tell: injectAllButSidecars(expect), ask: sidecar,
				want: fails(result.Unmet, nativeInit+policyField), twin: passes},
			row{name: expect + " spares the control", tell: injectAllButSidecars(expect), ask: plain, want: passes},
		)
	}
	judgeRows(t, append(rows,
		row{
			name: "a list that the tool never touches may be one that it should add",
			tell: func(s *story) {
				s.begin(controller, "expect: [{path: 'pod.spec.tolerations[*].operator'}]").batch(tolerations).handle()
			},
			ask: plain, want: fails(result.Unmet, pod+".tolerations[*].operator"),
		},
		row{
			name: "a container by name may be in either list",
			tell: func(s *story) {
				s.begin(controller, "expect: [{path: 'container[name="+either(s, "agent", "app")+"].image'}]")
			},
			ask: plain, want: fails(result.Unmet, pod+".containers[name=agent].image"), twin: passes,
		},
		row{
			name: "actedWhen holds of both lists",
			tell: func(s *story) {
				main := setPolicy(pod + ".containers[*]")
				s.start(controller, "actedWhen: [{path: container"+policyField+"}]").control().handle(main)
				s.batch(sidecar).handle(main, setPolicy(inits+"[*]"), s.fault(drop(nativeInit+policyField)))
			},
			ask: sidecar, want: neverActed, twin: passes,
		},
		row{
			name: "unsupported declines a field in both lists",
			tell: func(s *story) {
				s.begin(controller,
					either(s, "", "unsupported: [{field: container.securityContext.appArmorProfile, reason: unknown}]"))
				s.batch(appArmor).handle(drop(inits + "[*].securityContext.appArmorProfile"))
			},
			ask: appArmor, want: fails(result.Lost), twin: inapplicable(result.Excluded),
		},
	))
}

func TestAdviceHasOneLineForBothLists(t *testing.T) {
	s := newStory(t).start(controller)
	s.control().handle(setPolicy(app))
	s.batch(sidecar).handle(setPolicy(app), setPolicy(nativeInit))
	NewWithT(t).Expect(s.notes()).To(ConsistOf(HaveSuffix("add to owns: container" + policyField)))
}

func TestAnExpectationThatMatchedNothingGetsANote(t *testing.T) {
	s := newStory(t).begin(controller, "expect: [{path: 'pod.spec.initContainers[*].image', ifPresent: true}]")
	NewWithT(t).Expect(strings.Join(s.notes(), "\n")).
		To(HavePrefix("expect was never tested for pod.spec.initContainers[*].image"))
	s.batch(sidecar).handle()
	NewWithT(t).Expect(s.notes()).To(BeEmpty())
}

func TestASwapLooksAtTheBatches(t *testing.T) {
	swap := func(check string, oldBuild func(*story, *object)) func(*story) {
		return func(s *story) {
			var batch *object
			s.upgrade(func(control *object) {
				control.handle()
				batch = s.batch(check)
				oldBuild(s, batch)
			}, func(*object) { batch.put(done, set(hashPath, "new")) })
		}
	}
	judgeRows(t, []row{
		{
			name: "a hash that changes only with a new field",
			tell: swap(appArmor, func(s *story, o *object) { o.handle(set(hashPath, either(s, "old", "new"))) }),
			ask:  judge.NoSurpriseRollout, want: fails(result.RolledOut, hashPath), twin: passes,
		},
		{
			name: "a gated field only warns",
			tell: swap(stopSignal, func(_ *story, o *object) { o.handle() }),
			ask:  judge.NoSurpriseRollout, want: warns(result.RolledOut, "spec.template.metadata.annotations"),
		},
		{
			name: "a job that the old build was refused is no surprise",
			tell: swap(sleep, func(_ *story, o *object) { o.putRejected(invalid, done, dropSleep).settle() }),
			ask:  judge.NoSurpriseRollout, want: passes,
		},
	})
}
