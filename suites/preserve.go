package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// recordTodaysFields lets the tool work on the fields that this server has. The behaviour suite reads the same recording.
func recordTodaysFields(ctx SpecContext) spec.Recording {
	return spec.Record(ctx, "main", func(tool *driver.Tool) {
		// Some objects are there before the tool: those that opted in, and bystanders.
		tool.StartAmong(spec.Families(), spec.Plan().AllChecks())
		// Others are created, edited, met with a conflict, and deleted.
		tool.TryWholeLife(spec.Families(), spec.Plan().AllChecks())
	})
}

var _ = Describe("What a tool writes", first, Ordered, ContinueOnFailure, func() {
	var recording spec.Recording
	BeforeAll(func(ctx SpecContext) { recording = recordTodaysFields(ctx) })

	// A family is one kind, variant and case. The checks are data: see fixtures/checks.
	for _, family := range spec.Families() {
		for _, check := range spec.Plan().FieldChecks(family) {
			It(spec.Title(family, check.Title), spec.FieldLabels(check, family), func() {
				Expect(spec.FixturesOf(recording, family)).To(spec.Keep(check))
			})
		}
	}
})
