package suites

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/e2e-framework/klient/wait"

	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// These specs need `controllers: true` in the profile.
//
// That the server accepts a write does not mean that the update succeeds. Up to 1.33 it accepts a StatefulSet whose
// preStop hook has been emptied, and then refuses each of its Pods.
var _ = Describe("A workload with a sleep hook and gRPC probes", Ordered, ContinueOnFailure, func() {
	BeforeAll(func(ctx SpecContext) {
		spec.RecordRollouts(ctx, func(s *driver.Scenario) {
			By("starting the tool, and letting it handle a plain workload and one with those fields")
			s.StartTool(nil)
			s.CreateControls()
			s.CreateWorkloads()

			By("waiting until both are available")
			s.AwaitRollouts(becomesAvailable)

			By("updating both, and waiting until they are available again")
			s.UpdateWorkloads()
			s.AwaitRollouts(becomesAvailable)
			s.StopOnceQuiet()
		})
	})

	for _, family := range spec.Plan().RolloutFamilies() {
		const title = "The rollout completes, and its Pods have the sleep hook and the gRPC probes"
		It(spec.Title(family, title), spec.Labels(judge.RolloutCompletes, family), func() {
			writes := spec.Writes()
			Expect(writes).To(spec.AllSucceed())
			Expect(writes).To(spec.Preserve("lifecycle.preStop"))
			Expect(writes).To(spec.Preserve("Probe.grpc"))
			Expect(writes).To(spec.DoNoHarm())
		})
	}
})

func becomesAvailable(ctx context.Context, rollout *driver.Rollout) error {
	return wait.For(rollout.IsComplete,
		wait.WithContext(ctx),
		wait.WithImmediate(),
		wait.WithInterval(100*time.Millisecond),
		wait.WithTimeout(spec.Plan().Timeout),
	)
}
