package certificate

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// The first release marked no artifact as the vendor's word, in its report or in its statement.
func TestAnOldCertificateOfAWrappedToolVerifies(t *testing.T) {
	r := rt.Report(rt.Small("1.30"))
	r.Tool.Artifacts = append(r.Tool.Artifacts, result.Artifact{Kind: "wrapper", Name: "sh", Digest: rt.Digest("c")})
	o := newOffice(t, r)
	o.Expect(o.issue()).To(Succeed())
	saved := o.read("cert/report.json")
	o.Expect(saved).To(And(ContainSubstring(`"rules": 3,`), Not(ContainSubstring("vendorsWord"))))
	sum := o.write("cert/report.json", strings.Replace(saved, `"rules": 3,`, "", 1))
	o.resign(func(s *statement) {
		s.Predicate.Rules, s.Predicate.LevelRules = 0, 0
		s.Predicate.Files[result.FileName] = sum
	})

	c, err := o.verify()
	o.Expect(err).NotTo(HaveOccurred())
	o.Expect(result.Worst(c.Report.Conformance())).To(Equal(result.Conformant))
	o.Expect(c.Report.Tool.Artifacts[0].VendorsWord).To(BeTrue())
}
