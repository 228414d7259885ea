package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// The tool gets a process of its own, since one status that it cannot read may keep it from listing any object.
var _ = Describe("What a tool does with a status", second, Ordered, ContinueOnFailure, func() {
	var rounds spec.Rounds
	BeforeAll(func(ctx SpecContext) {
		rounds = spec.RecordRounds(ctx, "status", recordTodaysFields(ctx), (*driver.Tool).TryWithStatus)
	})

	for _, family := range spec.Families() {
		for _, check := range spec.Plan().StatusChecks(family) {
			It(spec.Title(family, check.Title), spec.FieldLabels(check, family), func() {
				Expect(rounds.FixturesWith(check, family)).To(spec.Keep(check))
			})
		}
	}
})
