package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/suites/spec"
)

// None of these passes unless the tool did its job: an idle tool does nothing wrong.
var _ = Describe("How a tool gets on with the server", first, Ordered, ContinueOnFailure, func() {
	var recording spec.Recording
	BeforeAll(func(ctx SpecContext) { recording = recordTodaysFields(ctx) })

	It("The tool starts and stays up", spec.Labels("behaviour.stays-up", spec.WholeTool), spec.Required, func() {
		Expect(recording).To(spec.StayUp())
	})
	It("It uses no API version that is gone, or going", spec.Labels("behaviour.removed-api", spec.WholeTool), spec.Required, func() {
		Expect(recording).To(spec.UseLiveAPIs())
	})
	It("It does not repeat a write that changes nothing", spec.Labels("behaviour.write-loop", spec.WholeTool), spec.Required, func() {
		Expect(recording).To(spec.StopWriting())
	})
	It("It writes no field that the server lacks", spec.Labels("behaviour.new-field-old-server", spec.WholeTool), spec.Required, func() {
		Expect(recording).To(spec.WriteOnlyFieldsOfTheServer())
	})
})
