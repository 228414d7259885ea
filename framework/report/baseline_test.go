package report

import (
	"cmp"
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

func TestABaselineExcusesWhatFailedOnSomeVersionAndNothingElse(t *testing.T) {
	shape, random := rt.Small("1.29", "1.30", "1.31"), rand.New(rand.NewPCG(5, 6))
	shape.Cases = []string{"create", "update"}
	damage := rt.Damage("preserve.", result.Lost)
	anywhere := func(r *result.Result) string { return r.Check + r.Kind + r.Case }
	for range 60 {
		failed, odds := map[string]bool{}, random.Float64()/2
		earlier := rt.Report(shape, func(r *result.Result) {
			if random.Float64() < odds {
				damage(r)
			}
			failed[anywhere(r)] = failed[anywhere(r)] || r.Outcome == result.Fail
		})
		for _, one := range under(t, "baseline", earlier, rt.Report(shape, damage)).Results {
			if one.Outcome == result.Fail && one.Known != failed[anywhere(&one)] {
				t.Fatalf("%+v: known is %v under\n%s", one.Identity, one.Known, render(t, earlier, "baseline"))
			}
		}
	}
}

func TestABaselineHoldsWhereTheSameFieldIsLostInTheSameWay(t *testing.T) {
	lost := rt.Damage(rt.Sleep, result.Lost)
	earlier := rt.Report(rt.Small("1.34"), lost, rt.Set(rt.Sleep, "Pod", result.Pass, ""))
	byAnotherCheck := func(r *result.Result) {
		r.Check = cmp.Or(map[string]string{rt.Sleep: rt.Field(0), rt.Field(0): rt.Sleep}[r.Check], r.Check)
	}
	for name, c := range map[string]struct {
		k8s  string
		edit func(*result.Result)
		want result.Outcome
	}{
		"another version":                  {"1.33", func(*result.Result) {}, result.Pass},
		"a version that refuses the write": {"1.35", func(r *result.Result) { r.Reason = result.Rejected }, result.Pass},
		"a version that gates the field":   {"1.30", func(r *result.Result) { r.Gated = true }, result.Pass},
		"another version's own check":      {"1.35", byAnotherCheck, result.Pass},
		"a check that was deleted":         {"1.34", byAnotherCheck, result.Fail},
		"another reason":                   {"1.33", func(r *result.Result) { r.Reason = result.Crashed }, result.Fail},
		"another field":                    {"1.33", func(r *result.Result) { r.Paths = append(r.Paths, "spec.replicas") }, result.Fail},
		"another mechanism":                {"1.34", func(r *result.Result) { r.Mechanism = "list-replace" }, result.Fail},
		"another kind":                     {"1.33", lost, result.Fail},
	} {
		for _, format := range []string{"baseline", "json"} {
			later := rt.Report(rt.Small(c.k8s), lost, rt.Set(rt.Sleep, "Pod", result.Pass, ""), c.edit)
			NewWithT(t).Expect(under(t, format, earlier, later).Verdict).To(Equal(c.want), name)
		}
	}
}

func TestAFailureAboutNoFieldIsAcceptedOnlyWhereItWasSeen(t *testing.T) {
	failing := func(check string, reason result.Reason, versions ...string) *result.Report {
		return rt.Report(rt.Small(versions...), rt.Damage(check, reason), func(r *result.Result) { r.Paths = nil })
	}
	g := NewWithT(t)
	for _, reason := range []result.Reason{result.Crashed, result.Rejected, result.Removed, result.Looping} {
		earlier := failing(rt.Starts, reason, "1.23")
		g.Expect(under(t, "baseline", earlier, failing(rt.Starts, reason, "1.23")).Verdict).To(Equal(result.Pass))
		g.Expect(under(t, "baseline", earlier, failing(rt.Starts, reason, "1.23", "1.34")).Verdict).To(Equal(result.Fail))
	}
	stopsAtAField := func(k8s string) *result.Report { return failing(rt.Sleep, result.Blocked, k8s) }
	g.Expect(under(t, "baseline", stopsAtAField("1.30"), stopsAtAField("1.34")).Verdict).To(Equal(result.Pass))
}

func TestAnUnknownMechanismExcusesNoOther(t *testing.T) {
	lostBy := func(mechanism string) *result.Report {
		return rt.Report(rt.Small("1.34"), rt.Damage(rt.Sleep, result.Lost), func(r *result.Result) { r.Mechanism = mechanism })
	}
	g := NewWithT(t)
	g.Expect(under(t, "baseline", lostBy("unknown"), lostBy("unknown")).Verdict).To(Equal(result.Pass))
	g.Expect(under(t, "baseline", lostBy("unknown"), lostBy("typed-put")).Verdict).To(Equal(result.Fail))
}

func TestARemovedAPIExcusesNoOther(t *testing.T) {
	using := func(apis ...string) *result.Report {
		return rt.Report(rt.Small("1.34"), rt.Damage(rt.Starts, result.Removed), func(r *result.Result) {
			if r.Outcome == result.Fail {
				r.Mechanism, r.Paths = "removed-api", apis
			}
		})
	}
	const ingresses, classes = "networking.k8s.io/v1beta1/ingresses", "networking.k8s.io/v1beta1/ingressclasses"
	g := NewWithT(t)
	g.Expect(render(t, using(ingresses), "baseline")).To(MatchRegexp(`finding: .*` + ingresses))
	g.Expect(under(t, "baseline", using(ingresses), using(ingresses)).Verdict).To(Equal(result.Pass))
	g.Expect(under(t, "baseline", using(ingresses), using(ingresses, classes)).Verdict).To(Equal(result.Fail))
}

func TestABaselineOfTheLastReleaseHoldsOnAnotherVersion(t *testing.T) {
	g := NewWithT(t)
	baseline, err := ReadBaseline("testdata/baseline-0ced4bf.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	r := realReport(t, "typed-put")
	g.Expect(r.Verdict).To(Equal(result.Fail))
	baseline.ApplyTo(r)
	g.Expect(r.Verdict).To(Equal(result.Pass))

	for i := range r.Results {
		r.Results[i].Mechanism = "list-replace"
	}
	baseline.ApplyTo(r)
	g.Expect(r.Verdict).To(Equal(result.Fail))
}

func TestAMisspeltCheckIsNamed(t *testing.T) {
	g, r := NewWithT(t), rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost))
	baseline, err := readBack(t, "b.yaml", strings.Replace(render(t, r, "baseline"), "- "+rt.Sleep, "- preserve.prestop-slep", 1))
	g.Expect(err).NotTo(HaveOccurred())
	baseline.ApplyTo(r)
	g.Expect(render(t, r, "terminal")).To(MatchRegexp(`entry 1 lists preserve.prestop-slep, (?s:.*)mean\s+preserve.prestop-sleep\?`))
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
			NewWithT(t).Expect([]string{verbose(r), render(t, r, "markdown")}).To(HaveEach(MatchRegexp(want)))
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
		{`"1.30"`, "1.30-1.34", "b.yaml:9: list checks, and k8s"},
		{"reasons:", "reason:", `b.yaml:7: .*"reasons"`},
		{"baseline: 1", "baseline: 2", "b.yaml:2: .*use a newer one"},
		{"tool: widget\n", "", "starts with baseline: 1 and tool"},
	} {
		g.Expect(readBack(t, "b.yaml", strings.Replace(clean, c[0], c[1], 1))).Error().To(MatchError(MatchRegexp(c[2])))
	}
}
