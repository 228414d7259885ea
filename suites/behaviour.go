package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// framework/judge has the rule for each: behaviour.go, loops.go and new_fields.go.
// None of these passes unless the tool did its job: an idle tool does nothing wrong.
var _ = Describe("How a tool gets on with the server", func() {
	DescribeTable("as a whole",
		func() { Expect(spec.Writes()).To(spec.DoNoHarm()) },
		Entry("The tool starts and stays up", spec.Labels(judge.StaysUp, judge.WholeTool), spec.Required),
		Entry("It uses no API version that is gone, or going", spec.Labels(judge.RemovedAPI, judge.WholeTool), spec.Required),
		Entry("It is in no write loop", spec.Labels(judge.WriteLoop, judge.WholeTool), spec.Required),
		Entry("It writes no field that the server lacks", spec.Labels(judge.NewFieldOldServer, judge.WholeTool), spec.Required),
	)
})
