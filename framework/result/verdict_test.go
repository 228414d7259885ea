package result_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

type edit = func(*result.Result)

func on130(edits ...edit) *result.Report { return rt.Report(rt.Small("1.30"), edits...) }

func TestVerdict(t *testing.T) {
	silent := rt.Set(rt.Plain, "Pod", result.Inconclusive, result.NeverActed)
	for name, c := range map[string]struct {
		edits []edit
		want  result.Outcome
	}{
		"all pass":                  {nil, result.Pass},
		"a warning":                 {[]edit{rt.Set(rt.Future, "", result.Warn, result.Lost)}, result.Pass},
		"a failure":                 {[]edit{rt.Damage(rt.Sleep, result.Lost)}, result.Fail},
		"one inconclusive":          {[]edit{silent}, result.Inconclusive},
		"a failure outweighs it":    {[]edit{silent, rt.Damage(rt.Sleep, result.Lost)}, result.Fail},
		"an outcome that is absent": {[]edit{rt.Set(rt.Plain, "Pod", "", "")}, result.Inconclusive},
		"nothing applies":           {[]edit{func(r *result.Result) { r.Outcome = result.NotApplicable }}, result.Inconclusive},
		"only warnings":             {[]edit{func(r *result.Result) { r.Outcome = result.Warn }}, result.Inconclusive},
	} {
		if got := on130(c.edits...).Verdict; got != c.want {
			t.Errorf("%s: the verdict is %s, want %s", name, got, c.want)
		}
	}
}

func TestPassesDoNotCoverForAnotherCluster(t *testing.T) {
	g := NewWithT(t)
	broken := rt.Report(rt.Small("1.30", "1.31"))
	broken.Clusters[1].Error = "the server died"
	broken.Finish()
	g.Expect(broken.Verdict).To(Equal(result.Inconclusive))

	silent := on130()
	silent.Clusters = append(silent.Clusters, result.Cluster{K8s: "1.9", Backend: "apiserver", Gates: "all"})
	silent.Finish()
	g.Expect(silent.Verdict).To(Equal(result.Inconclusive))
	g.Expect(silent.Clusters[0].K8s).To(Equal("1.9"), "versions sort by number")
}

func TestFinishBoundsTextAndKeepsItsEnds(t *testing.T) {
	g := NewWithT(t)
	r := on130()
	log := "first words\n" + strings.Repeat("é\xff noise ", 10<<20) + "\nlast words"
	g.Expect(len(log)).To(BeNumerically(">", 100<<20))
	r.Clusters[0].ToolLog, r.Results[0].Message = log, log
	r.Finish()
	for _, text := range []string{r.Clusters[0].ToolLog, r.Results[0].Message} {
		g.Expect(len(text)).To(BeNumerically("<=", 8<<10))
		g.Expect(text).To(And(HavePrefix("first words"), HaveSuffix("last words"), Equal(strings.ToValidUTF8(text, ""))))
	}
}
