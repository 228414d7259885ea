package report

import (
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// large is a full matrix, with forty fields lost and one refused for the same cause.
var large = sync.OnceValue(func() *result.Report {
	return rt.Report(rt.Full(), rt.Damage(rt.Sleep, result.Rejected),
		rt.Damage("preserve.field-00", result.Lost), rt.Damage("preserve.field-01", result.Lost),
		rt.Damage("preserve.field-02", result.Lost), rt.Damage("preserve.field-03", result.Lost),
		rt.Set(rt.Future, "", result.Warn, result.Lost), rt.Set(rt.Field(100), "Pod", result.Inconclusive, result.NeverActed))
})

func render(t testing.TB, r *result.Report, format string) string {
	t.Helper()
	text, err := Render(r, format)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// verbose is what the terminal shows with --verbose.
func verbose(r *result.Report) string { return newView(r).terminal(Style{Verbose: true}) }

// inFull is render, with all that a format can show.
func inFull(t testing.TB, r *result.Report, format string) string {
	t.Helper()
	if format == TerminalFormat {
		return verbose(r)
	}
	return render(t, r, format)
}

func TestTerminalStaysShortWhenFortyChecksFail(t *testing.T) {
	g := NewWithT(t)
	text := verbose(large())
	lines := strings.Split(text, "\n")
	g.Expect(len(lines)).To(BeNumerically("<", 90))
	for _, line := range lines {
		// A command stays on one line, to be pasted.
		g.Expect(len(line) <= 100 || strings.HasPrefix(line, "  rerun ")).To(BeTrue(), line)
	}
	g.Expect(text).To(MatchRegexp(`preserve.prestop-sleep +(- +){7}FAIL FAIL FAIL FAIL FAIL\n`))
	g.Expect(text).To(MatchRegexp(`preserve: 32 more with findings +FAIL`))
	g.Expect(text).To(MatchRegexp(`preserve.field-100 +\?.*\npreserve: 107 other checks +ok`))
	headings := regexp.MustCompile(`(?m)^[A-Z]{4,} `).FindAllString(text, -1)
	g.Expect(headings).To(Equal([]string{"FAIL ", "INCONCLUSIVE ", "WARN ", "FAIL "}))
	g.Expect(text).To(ContainSubstring("FAIL widget failed 41 checks on Kubernetes 1.23-1.34."))
}

func TestOnlyChecksThatPassedAreCountedAsOK(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Full(),
		rt.Set(rt.Field(0), "", result.NotApplicable, result.NotTaken),
		rt.Set(rt.Field(1), "", result.NotApplicable, result.Owned),
		rt.Set(rt.Field(10), "", result.NotApplicable, result.Excluded),
		rt.Set(rt.Field(11), "Pod", result.NotApplicable, result.Excluded),
		func(r *result.Result) {
			if r.Check == rt.Field(12) && r.K8s == "1.23" {
				r.Outcome, r.Reason = result.NotApplicable, result.ServerLacksField
			}
		})
	g.Expect(verbose(r)).To(And(
		MatchRegexp(`preserve: 144 other checks +143( +ok){11}\n`),
		MatchRegexp(`preserve: 2 excluded( +-){12}\n`),
		MatchRegexp(`preserve: 2 not applicable( +-){12}\n`),
		ContainSubstring("a number: so many passed"),
	))
	g.Expect(render(t, r, "markdown")).To(ContainSubstring("| `preserve: 144 other checks` | 143 | ✅ |"))
}

func TestFindingTellsItsOwnFix(t *testing.T) {
	r := rt.Report(rt.Small("1.29", "1.30", "1.31", "1.34"), rt.Damage(rt.Sleep, result.Rejected))
	r.Folder = "out"
	NewWithT(t).Expect(verbose(r)).To(ContainSubstring(`
FAIL Deployment, Pod: ` + "`prestop-sleep`" + ` is dropped, so 1.30-1.31, 1.34 refuse the update
  versions    1.30-1.31, 1.34
  kinds       Deployment, Pod
  checks      preserve.prestop-sleep
  paths       pod.spec.prestop-sleep
  example     preserve.prestop-sleep on 1.30, Deployment
  diff        - spec.template.spec.prestop-sleep: 5
  message     Deployment is invalid: spec.template.spec.prestop-sleep: must specify a handler type
  request     PUT /apis/apps/v1/namespaces/n/deployments/d (protobuf): 422
  cause       The tool decodes the object into old structs, and then sends or prints all of it, or a
              patch worked out from it. (typed-put)
  library     built with k8s.io/api v0.28.4; v0.29 is the first that knows all these fields
  fix         Send a strategic merge patch.
  manifest    out/apiserver-1.30/evidence/prestop-sleep.yaml
  rerun       kubeskew run 'my widget.yaml' --k8s 1.30 --checks preserve.prestop-sleep --kinds Deployment --watch 0s --out kubeskew-rerun
`))
}

func TestEachCauseIsToldOnce(t *testing.T) {
	g := NewWithT(t)
	text := verbose(rt.Report(rt.Small("1.30", "1.31"), rt.Damage(rt.Sleep, result.Rejected), rt.Damage("preserve.field", result.Rejected), func(r *result.Result) {
		if r.Check == rt.Field(1) {
			r.Message = "spec.x: another cause"
		}
		if r.Damaged() && r.K8s == "1.30" {
			r.Outcome = result.Warn
		}
	}))
	for _, once := range []string{"handler type", "another cause", "  fix ", "are dropped", "also warns  on 1.30"} {
		g.Expect(strings.Count(text, once)).To(Equal(1), once)
	}
}

func TestInconclusiveShowsWhatTheToolDid(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Small("1.30", "1.31"), rt.Set(rt.Plain, "", result.Inconclusive, result.NeverActed))
	r.Clusters[1].ToolLog = "early line\n" + strings.Repeat("noise\n", 50) + "no route to the vendor\n"
	r.Clusters[1].LastRequests = []string{"GET /api/v1/secrets: 403"}
	r.Clusters = append(r.Clusters, result.Cluster{K8s: "1.26", Backend: "kind", Gates: "default", Error: "no engine is running"})
	r.Finish()
	text := verbose(r)
	g.Expect(strings.Count(text, "| no route to the vendor")).To(Equal(1))
	g.Expect(text).To(And(
		Not(ContainSubstring("early line")),
		ContainSubstring("GET /api/v1/secrets: 403"),
		ContainSubstring("1.26 (kind, gates default): no engine is running"),
		ContainSubstring("--k8s 1.26 --watch 0s --backend kind --gates default --out kubeskew-rerun\n"),
		ContainSubstring("could not be judged on Kubernetes 1.26, 1.30-1.31."),
	))
}

func TestAdviceSurvivesALongMessage(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Changed), func(r *result.Result) {
		r.Message = strings.Repeat("detail\n", 5000) + "owns:\n  - pod.spec.x"
	})
	NewWithT(t).Expect(render(t, r, "terminal")).To(MatchRegexp(`(?m)^ {14}owns:\n {16}- pod.spec.x$`))
}

func TestKnownFailuresStayVisible(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost))
	r.ApplyBaseline(r)
	g.Expect(verbose(r)).To(And(MatchRegexp(`prestop-sleep +old`), ContainSubstring("KNOWN FAILURE Deployment"), ContainSubstring("PASS widget has no new failure")))
	g.Expect(render(t, r, "badge")).To(ContainSubstring("not conformant"))
	g.Expect(render(t, r, "junit")).To(And(ContainSubstring(`<skipped type="lost" message="known failure`), Not(ContainSubstring("<failure"))))
	g.Expect(render(t, r, "github")).To(And(ContainSubstring("::warning title=KNOWN FAILURE"), Not(ContainSubstring("::error"))))
}

func TestMatrixOfPatchVersionsFits(t *testing.T) {
	var versions []string
	for _, minor := range rt.Full().Versions {
		versions = append(versions, minor+".15")
	}
	text := verbose(rt.Report(rt.Small(versions...)))
	for line := range strings.Lines(text) {
		NewWithT(t).Expect(len(line)).To(BeNumerically("<=", 101), line)
	}
	NewWithT(t).Expect(strings.Count(text, " ok")).To(Equal(5*12 - 7))
}

func TestColourAddsNothingButColour(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Small("1.29", "1.30"), rt.Damage(rt.Sleep, result.Lost))
	var coloured strings.Builder
	Terminal(&coloured, r, Style{Colour: true})
	g.Expect(coloured.String()).To(ContainSubstring("\x1b[1;31mFAIL\x1b[0m"))
	g.Expect(regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured.String(), "")).To(Equal(render(t, r, "terminal")))
}

func TestShellReadsTheRerunCommandBack(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Small("1.30"))
	argument := `it's "$(echo no)" ; * ` + "`echo no`"
	r.Options.Command = []string{"printf", "<%s>", argument}
	out, err := exec.Command("sh", "-c", rerunCommand(r, r.Clusters[0], &result.Result{})).Output()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(out)).To(Equal("<" + argument + "><--k8s><1.30><--watch><0s><--out><kubeskew-rerun>"))
}

func TestComparisonListsBothWays(t *testing.T) {
	before := rt.Report(rt.Small("1.30", "1.31"), rt.Damage(rt.Sleep, result.Rejected))
	after := rt.Report(rt.Small("1.30"), rt.Damage(rt.Field(0), result.Lost))
	var out strings.Builder
	Comparison(&out, result.Compare(before, after), Style{Verbose: true})
	NewWithT(t).Expect(out.String()).To(And(
		MatchRegexp(`FIXED was FAIL .*prestop-sleep.*\n  versions +1.30\n`),
		MatchRegexp(`(?s)REGRESSED now FAIL Deployment.*--checks preserve.field-000`),
		MatchRegexp(`NOT TESTED AGAIN was FAIL .*prestop-sleep.*\n( .*\n)?  versions +1.31\n`),
		ContainSubstring("2 fixed, 2 regressed"),
	))
}
