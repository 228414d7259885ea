package suites

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// These only warn. The tool gets a process of its own, since it may not survive the field.
var _ = Describe("A field that no Kubernetes version has yet", second, Ordered, ContinueOnFailure, func() {
	withPods := slices.DeleteFunc(spec.Families(), func(family plan.Family) bool { return !family.FixtureKind().HasPod })

	var recording *judge.Evidence
	BeforeAll(func(ctx SpecContext) {
		recording = spec.Record(ctx, "future", func(tool *driver.Tool) {
			// No proxy is in front of an installed tool, and a second wait for an idle one would show no more.
			if spec.Plan().Installed || spec.WasIdle("main") {
				tool.Skip(judge.Idle)
				return
			}
			tool.Plant()
			tool.Start()
			tool.Try(withPods, nil)
		})
	})

	for _, family := range withPods {
		It(spec.Title(family, "An unknown field at the top of the pod spec would survive"), spec.Labels("future.pod-spec", family), func() {
			Expect(spec.FixturesOf(recording, family)).To(spec.KeepTheFieldPlantedInThePodSpec())
		})
		It(spec.Title(family, "An unknown field inside a container would survive"), spec.Labels("future.list-items", family), func() {
			Expect(spec.FixturesOf(recording, family)).To(spec.KeepTheFieldsPlantedInListItems())
		})
	}
})
