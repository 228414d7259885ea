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

// injectAllButSidecars tells of a tool that, in the faulty story, skips a native sidecar. The pack for AppArmor has ordinary init containers.
func injectAllButSidecars(expect string) func(*story) {
	return func(s *story) {
		main := setPolicy(pod + ".containers[*]")
		s.start(controller, ownsPolicy, "expect: [{path: '"+expect+policyField+"', equals: FallbackToLogsOnError}]").control().handle(main)
		s.pack(appArmor).handle(main, setPolicy(inits+"[*]"))
		s.pack(sidecar).handle(main, setPolicy(inits+"[*]"), s.fault(drop(nativeInit+policyField)))
	}
}

func TestEveryItemGetsIt(t *testing.T) {
	var rows []row
	for _, expect := range []string{"pod.spec.initContainers[*]", "container"} {
		rows = append(rows,
			row{name: expect + " finds a skipped sidecar", tell: injectAllButSidecars(expect), ask: sidecar, want: fails(result.Unmet, nativeInit+policyField), twin: passes},
			row{name: expect + " spares the control", tell: injectAllButSidecars(expect), ask: plain, want: passes},
		)
	}
	judgeRows(t, append(rows,
		row{
			name: "a list that the tool never touches may be one that it should add",
			tell: func(s *story) {
				s.begin(controller, "expect: [{path: 'pod.spec.tolerations[*].operator'}]").pack(tolerations).handle()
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
				s.pack(sidecar).handle(main, setPolicy(inits+"[*]"), s.fault(drop(nativeInit+policyField)))
			},
			ask: sidecar, want: neverActed, twin: passes,
		},
		row{
			name: "unsupported declines a field in both lists",
			tell: func(s *story) {
				s.begin(controller, either(s, "", "unsupported: [{field: container.securityContext.appArmorProfile, reason: unknown}]"))
				s.pack(appArmor).handle(drop(inits + "[*].securityContext.appArmorProfile"))
			},
			ask: appArmor, want: fails(result.Lost), twin: inapplicable(result.Excluded),
		},
	))
}

func TestAdviceHasOneLineForBothLists(t *testing.T) {
	s := newStory(t).start(controller)
	s.control().handle(setPolicy(app))
	s.pack(sidecar).handle(setPolicy(app), setPolicy(nativeInit))
	NewWithT(t).Expect(s.evidence().Notes()).To(ConsistOf(HaveSuffix("add to owns: container" + policyField)))
}

func TestAnExpectationThatMatchedNothingGetsANote(t *testing.T) {
	s := newStory(t).begin(controller, "expect: [{path: 'pod.spec.initContainers[*].image', ifPresent: true}]")
	NewWithT(t).Expect(strings.Join(s.evidence().Notes(), "\n")).To(HavePrefix("expect was never tested for pod.spec.initContainers[*].image"))
	s.pack(sidecar).handle()
	NewWithT(t).Expect(s.evidence().Notes()).To(BeEmpty())
}

func TestASwapLooksAtThePacks(t *testing.T) {
	swap := func(check string, oldBuild func(*story, *object)) func(*story) {
		return func(s *story) {
			var pack *object
			s.upgrade(func(control *object) {
				control.handle()
				pack = s.pack(check)
				oldBuild(s, pack)
			}, func(*object) { pack.put(done, set(hashPath, "new")) })
		}
	}
	judgeRows(t, []row{
		{
			name: "a hash that changes only with a new field",
			tell: swap(appArmor, func(s *story, o *object) { o.handle(set(hashPath, either(s, "old", "new"))) }),
			ask:  judge.RollsNothingOut, want: fails(result.RolledOut, hashPath), twin: passes,
		},
		{
			name: "a gated field only warns",
			tell: swap(stopSignal, func(_ *story, o *object) { o.handle() }),
			ask:  judge.RollsNothingOut, want: warns(result.RolledOut, "spec.template.metadata.annotations"),
		},
		{
			name: "a job that the old build was refused is no surprise",
			tell: swap(sleep, func(_ *story, o *object) { o.putRefused(invalid, done, dropSleep).settle() }),
			ask:  judge.RollsNothingOut, want: passes,
		},
	})
}
