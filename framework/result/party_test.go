package result_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func TestEveryInconclusiveResultHasAPartyAndANextStep(t *testing.T) {
	g := NewWithT(t)
	for reason, whose := range map[result.Reason]result.Party{
		result.NoCluster: result.ByCluster, result.NeverActed: result.ByProfile, result.Harness: result.ByKubeskew, "from-a-later-release": result.ByKubeskew,
	} {
		r := on130(rt.Set(rt.Starts, "", result.Inconclusive, reason))
		g.Expect(r.Results).To(ContainElement(And(HaveField("Whose", whose), HaveField("NextStep", Not(BeEmpty())))), string(reason))
	}

	told := on130(rt.Set(rt.Starts, "", result.Inconclusive, result.NeverActed), func(r *result.Result) { r.Whose, r.NextStep = result.ByTool, "Mend it." })
	g.Expect(told.Results).To(ContainElement(And(HaveField("Whose", result.ByTool), HaveField("NextStep", "Mend it."))))
	g.Expect(told.Results).NotTo(ContainElement(And(HaveField("Outcome", result.Pass), HaveField("Whose", result.ByTool))))
}
