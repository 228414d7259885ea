package result_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
)

// savedReport is from a real run of a faulty specimen. Users keep such files, so never make it anew.
const savedReport = "../certificate/testdata/v1/report.json"

func TestSavedReportOfVersion1(t *testing.T) {
	g := NewWithT(t)
	text, err := os.ReadFile(savedReport)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(validate(g, string(text))).To(Succeed())

	r, err := result.Read(savedReport)
	g.Expect(err).NotTo(HaveOccurred())
	upgraded := strings.Replace(string(text), "{", `{"rules": 1,`, 1)
	g.Expect(encoded(r)).To(MatchJSON(upgraded), "every key is still understood")
	g.Expect(r.SituationsLeftOut(&r.Clusters[0])).To(And(HaveLen(5), Not(ContainElement(result.Created))))
	g.Expect(r.Verdict).To(Equal(result.Fail))
	g.Expect(r.Results).To(ContainElement(And(
		HaveField("Identity", result.Identity{Check: "preserve.prestop-sleep", K8s: "1.30", Kind: "Deployment", Backend: "apiserver", Gates: "all"}),
		HaveField("Reason", result.Rejected),
		HaveField("Mechanism", "typed-put"),
		HaveField("Message", ContainSubstring("must specify a handler type")),
	)))
}
