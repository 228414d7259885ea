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
	g.Expect(r.SituationsLeftOut(&r.Clusters[0])).To(And(HaveLen(len(result.Situations())-1), Not(ContainElement(result.Created))))
	g.Expect(r.Verdict).To(Equal(result.Fail))
	g.Expect(r.Results).To(ContainElement(And(
		HaveField("Identity", result.Identity{Check: "preserve.prestop-sleep", K8s: "1.30", Kind: "Deployment", Backend: "apiserver", Gates: "all"}),
		HaveField("Reason", result.Rejected),
		HaveField("Mechanism", "typed-put"),
		HaveField("Message", ContainSubstring("must specify a handler type")),
	)))
}

func TestAnOldReportOfAFilterLacksNoSituation(t *testing.T) {
	g, old := NewWithT(t), on130()
	old.Rules, old.Tool.Type, old.Clusters[0].Situations = 2, "filter", nil
	r, err := result.Decode("old", []byte(encoded(old)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.SituationsLeftOut(&r.Clusters[0])).To(BeEmpty())
	g.Expect(r.Conformance()[0].Why).To(ConsistOf(And(ContainSubstring("made under rules 2"), ContainSubstring("run it again"))))
}
