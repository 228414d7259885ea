package suites

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// The rows of this table are data: see fixtures/checks, or docs/check-list.md.
var _ = Describe("Every other field of the spec and the status", func() {
	haveOwnSpecs := []*fixtures.Check{preStopSleep, postStartSleep, grpcProbes, grpcProbeService}

	var rows []TableEntry
	// A family is one kind, variant and case.
	for _, family := range spec.Families() {
		for _, check := range spec.ChecksOf(family) {
			if !slices.Contains(haveOwnSpecs, check) {
				rows = append(rows, Entry(spec.Title(family, check.Title), spec.FieldLabels(check, family)))
			}
		}
	}

	DescribeTable("survives the tool's writes", func() {
		writes := spec.Writes()
		Expect(writes).To(spec.AllSucceed())
		Expect(writes).To(spec.DoNoHarm())
	}, rows)
})
