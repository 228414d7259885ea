package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// These only warn. The tool gets a process of its own, since it may not survive the field.
var _ = Describe("A field that no Kubernetes version has yet", third, Ordered, ContinueOnFailure, func() {
	if !spec.Plan().Profile.CanBeShownFutureFields() {
		return
	}
	var recording spec.Recording
	BeforeAll(func(ctx SpecContext) {
		recording = spec.Record(ctx, "future", func(tool *driver.Tool) {
			// Fields cannot be planted for a tool inside the cluster, and a tool that never acted would only time out again.
			if spec.Plan().Installed || spec.WasIdle("main") {
				tool.Skip(judge.Idle)
				return
			}
			tool.Plant()
			tool.Start()
			tool.Try(spec.Families(), nil)
		})
	})

	for _, family := range spec.Families() {
		top, inTop, inItem := "future.spec", "of the spec", "a list item"
		if spec.Plan().Kind(family.Kind).HasPod {
			top, inTop, inItem = "future.pod-spec", "of the pod spec", "a container"
		}
		It(spec.Title(family, "An unknown field at the top "+inTop+" would survive"), spec.Labels(top, family), func() {
			Expect(spec.FixturesOf(recording, family)).To(spec.KeepTheFieldPlantedAtTheTop())
		})
		It(spec.Title(family, "An unknown field inside "+inItem+" would survive"), spec.Labels("future.list-items", family), func() {
			Expect(spec.FixturesOf(recording, family)).To(spec.KeepTheFieldsPlantedInListItems())
		})
		if spec.Plan().Profile.ReadsCluster() {
			It(spec.Title(family, "An unknown field in the status would survive"), spec.Labels("future.status", family), func() {
				Expect(spec.FixturesOf(recording, family)).To(spec.KeepTheFieldPlantedInTheStatus())
			})
		}
	}
})
