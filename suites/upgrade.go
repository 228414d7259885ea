package suites

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// Only compare-builds runs this suite, and then no other.
var _ = Describe("A new build that takes over from the old", Ordered, ContinueOnFailure, func() {
	var recording spec.Recording
	BeforeAll(func(ctx SpecContext) {
		recording = spec.Record(ctx, record.Swap, func(tool *driver.Tool) {
			tool.StartOldBuild()
			tool.Try(spec.Families(), slices.DeleteFunc(slices.Clone(spec.Plan().AllChecks()), func(check *fixtures.Check) bool {
				return !spec.Plan().Inherited.Selects(check.ID)
			}))
			tool.Stop()

			// Fresh controls prove that the new build is working. While they settle, the old fixtures are watched too.
			tool.Start()
			tool.Try(spec.Families(), nil)
		})
	})

	for _, family := range spec.Families() {
		It(spec.Title(family, "The new build changes no pod template unasked"), spec.Labels("upgrade.no-surprise-rollout", family), func() {
			Expect(spec.FixturesOf(recording, family)).To(spec.RollNothingOut())
		})
	}
})
