package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// Only compare-builds runs these specs, and then no other.
var _ = Describe("A new build that takes over from the old", func() {
	for _, family := range spec.Families() {
		It(spec.Title(family, "The new build changes no pod template unasked"), spec.Labels(judge.NoSurpriseRollout, family), func() {
			Expect(spec.Writes()).To(spec.DoNoHarm())
		})
	}
})
