package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/suites/spec"
)

// A library older than v0.29 decodes `preStop: {sleep: {seconds: 5}}` as `preStop: {}`. If the tool sends that back,
// the server rejects the hook for having no handler, and the workload can no longer be updated.
var _ = Describe("A sleep hook", func() {
	for _, family := range spec.FamiliesWith(preStopSleep) {
		It(spec.Title(family, preStopSleep.Title), spec.FieldLabels(preStopSleep, family), func() {
			writes := spec.Writes()
			Expect(writes).To(spec.AllSucceed())
			Expect(writes).To(spec.Preserve("lifecycle.preStop"))
			Expect(writes).To(spec.DoNoHarm())
		})
	}
	for _, family := range spec.FamiliesWith(postStartSleep) {
		It(spec.Title(family, postStartSleep.Title), spec.FieldLabels(postStartSleep, family), func() {
			writes := spec.Writes()
			Expect(writes).To(spec.AllSucceed())
			Expect(writes).To(spec.Preserve("lifecycle.postStart"))
			Expect(writes).To(spec.DoNoHarm())
		})
	}
})

// fixtures/checks/basics.yaml has their values.
var (
	preStopSleep   = spec.Check("preserve.prestop-sleep")
	postStartSleep = spec.Check("preserve.poststart-sleep")
)
