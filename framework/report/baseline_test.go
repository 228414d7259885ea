package report

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func readBack(t *testing.T, name, text string) (*Baseline, error) {
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return ReadBaseline(path)
}

// under gives a report the baseline of another, through a file in a format.
func under(t *testing.T, format string, earlier, later *result.Report) *result.Report {
	baseline, err := readBack(t, "baseline", render(t, earlier, format))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	baseline.ApplyTo(later)
	return later
}

func TestABaselineHasOneEntryForAFinding(t *testing.T) {
	g, failing := NewWithT(t), func() *result.Report { return rt.Report(rt.Full(), rt.Damage(rt.Sleep, result.Rejected)) }
	text := render(t, failing(), "baseline")
	g.Expect(strings.Count(text, "\n")).To(BeNumerically("<", 20), text)
	g.Expect(under(t, "baseline", failing(), failing()).Verdict).To(Equal(result.Pass))
}

func TestABaselineExcusesWhatFailedAndNothingThatPassed(t *testing.T) {
	shape, random := rt.Small("1.29", "1.30", "1.31"), rand.New(rand.NewPCG(5, 6))
	shape.Cases = []string{"create", "update"}
	damage := rt.Damage("preserve.", result.Lost)
	for range 60 {
		failed, odds := map[result.Identity]bool{}, random.Float64()
		earlier := rt.Report(shape, func(r *result.Result) {
			if random.Float64() < odds {
				damage(r)
			}
			failed[r.Identity] = r.Outcome == result.Fail
		})
		for _, one := range under(t, "baseline", earlier, rt.Report(shape, damage)).Results {
			if one.Known != failed[one.Identity] {
				t.Fatalf("%+v: known is %v under\n%s", one.Identity, one.Known, render(t, earlier, "baseline"))
			}
		}
	}
}

func TestABaselineDoesNotExcuseOtherDamage(t *testing.T) {
	lost := rt.Damage(rt.Sleep, result.Lost)
	for name, edit := range map[string]func(*result.Result){
		"another reason": func(r *result.Result) { r.Reason = result.Crashed },
		"another field":  func(r *result.Result) { r.Paths = append(r.Paths, "spec.replicas") },
		"a gated field":  func(r *result.Result) { r.Gated = true },
	} {
		if later := under(t, "baseline", rt.Report(rt.Small("1.30"), lost), rt.Report(rt.Small("1.30"), lost, edit)); later.Verdict != result.Fail {
			t.Errorf("%s is excused", name)
		}
	}
}

func TestARunSaysWhichEntriesAreFixed(t *testing.T) {
	both, fields := rt.Small("1.30", "1.31"), rt.Damage("preserve.field", result.Lost)
	for want, later := range map[string]func() *result.Report{
		`fixed +entry 1, .*dropped.*\n +Delete it`: func() *result.Report { return rt.Report(both) },
		`fixed here .*\n +This run lacks 1.31`:     func() *result.Report { return rt.Report(rt.Small("1.30")) },
		`part fixed .*\n.*now: preserve.field-001`: func() *result.Report { return rt.Report(both, rt.Damage(rt.Field(0), result.Lost)) },
		`still fails entry 1`:                      func() *result.Report { return rt.Report(both, fields) },
		`not tried +entry 1`: func() *result.Report {
			return rt.Report(both, rt.Set(rt.Field(0), "Pod", result.Inconclusive, result.NeverActed), rt.Set(rt.Field(1), "", result.NotApplicable, result.Excluded))
		},
	} {
		for _, format := range []string{"baseline", "json"} {
			r := under(t, format, rt.Report(both, fields), later())
			NewWithT(t).Expect([]string{render(t, r, "terminal"), render(t, r, "markdown")}).To(HaveEach(MatchRegexp(want)))
		}
	}
}

func TestBaselinesAsPeopleEditThem(t *testing.T) {
	g, failing := NewWithT(t), func() *result.Report { return rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost)) }
	clean := render(t, failing(), "baseline")
	baseline, err := readBack(t, "b.yaml", "\ufeff---\r\n"+strings.NewReplacer("\n", "\r\n", `"1.30"`, "1.30").Replace(clean))
	g.Expect(err).NotTo(HaveOccurred())
	r := failing()
	baseline.ApplyTo(r)
	g.Expect(r.Verdict).To(Equal(result.Pass))

	for _, c := range [][3]string{
		{`"1.30"`, "1.30-1.34", "b.yaml:8: list checks, and k8s"},
		{"reasons:", "reason:", `b.yaml:6: .*"reasons"`},
		{"baseline: 1", "baseline: 2", "b.yaml:2: .*use a newer one"},
		{"tool: widget\n", "", "starts with baseline: 1 and tool"},
	} {
		g.Expect(readBack(t, "b.yaml", strings.Replace(clean, c[0], c[1], 1))).Error().To(MatchError(MatchRegexp(c[2])))
	}
}
