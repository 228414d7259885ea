package report

import (
	"compress/gzip"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// realReport is the report.json of a real run. testdata/README.md says of which.
func realReport(t *testing.T, name string) *result.Report {
	g := NewWithT(t)
	file, err := os.Open("testdata/" + name + ".json.gz")
	g.Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	g.Expect(err).NotTo(HaveOccurred())
	data, err := io.ReadAll(unpacked)
	g.Expect(err).NotTo(HaveOccurred())
	r, err := result.Decode(name, data)
	g.Expect(err).NotTo(HaveOccurred())
	r.Folder = "kubeskew-report"
	return r
}

// linesAroundReport are a run's progress on one version, and the line that names its folder.
const linesAroundReport = 3

var mostLines = map[string]int{"typed-put": 40, "pass": 20, "missing-secret": 25}

func TestARunFitsOnOneScreen(t *testing.T) {
	for name, most := range mostLines {
		text := render(t, realReport(t, name), TerminalFormat)
		NewWithT(t).Expect(strings.Count(text, "\n")+linesAroundReport).To(BeNumerically("<=", most), text)
	}
}

func TestAFirstRunTeachesFourTerms(t *testing.T) {
	g := NewWithT(t)
	guide, err := os.ReadFile("../../docs/test-your-tool.md")
	g.Expect(err).NotTo(HaveOccurred())
	_, glossary, _ := strings.Cut(string(guide), "\n## Terms\n")
	entries := regexp.MustCompile(`(?m)^\| ([A-Z][a-z ]+) \|`).FindAllStringSubmatch(glossary, -1)
	g.Expect(len(entries)).To(BeNumerically(">", 15))
	for name := range mostLines {
		text := strings.ToLower(render(t, realReport(t, name), TerminalFormat))
		var used []string
		for _, entry := range entries {
			if term := strings.ToLower(entry[1]); regexp.MustCompile(`\b` + term + `s?\b`).MatchString(text) {
				used = append(used, term)
			}
		}
		g.Expect([]string{"tool", "profile", "check", "new field"}).To(ContainElements(used), name)
	}
}

func TestAFaultIsToldOnceWithItsDiffCauseFixAndCommand(t *testing.T) {
	g, text := NewWithT(t), render(t, realReport(t, "typed-put"), TerminalFormat)
	g.Expect(text).To(MatchRegexp(`(?s)\nFAIL Deployment, StatefulSet: .lifecycle.preStop.sleep. and \d+ more fields are dropped, so 1.33\s+refuses some updates\n` +
		`  diff +- [^\n]*preStop.sleep: .*must specify a\s+handler type, \.\.\.\].*  also warns .*  cause .*  fix .*  rerun `))
	g.Expect(regexp.MustCompile(`(?m)^WARN .*`).FindAllString(text, -1)).To(ConsistOf(
		"WARN Deployment, StatefulSet: fields that a later Kubernetes adds would be dropped"))
	g.Expect(text).To(MatchRegexp(`checks that fail +11\n`))
}

func TestAToolThatDoesNotStartGetsItsExitCodeLastErrorAndLog(t *testing.T) {
	g, r := NewWithT(t), realReport(t, "missing-secret")
	g.Expect(render(t, r, TerminalFormat)).To(And(
		ContainSubstring("INCONCLUSIVE the tool exits as it starts"),
		ContainSubstring("exit status 1"),
		ContainSubstring(`secrets "widget-tls" not found`),
		ContainSubstring("kubeskew-report/apiserver-1.34/tool.log"),
		Not(MatchRegexp(`registering|main\.go|not tried| \?`)),
	))
	g.Expect(strings.Count(verbose(r), "widget-tls")).To(Equal(1))

	r.Results = slices.DeleteFunc(r.Results, func(one result.Result) bool { return one.Check != rt.Sleep })
	withOneCheck := render(t, r, TerminalFormat)
	g.Expect(strings.Count(withOneCheck, "widget-tls")).To(Equal(1))
	g.Expect(withOneCheck).NotTo(ContainSubstring("registering"))
}

func TestTheLastErrorOfALog(t *testing.T) {
	for _, log := range [][]string{
		{"Error: first", `>{"level":"error","msg":"no secret"}`, "github.com/pkg/errors.New", "\t/go/errors.go:1"},
		{">E0101 06:00:00.1 main.go:12] no secret", "I0101 06:00:00.2 main.go:13] shutting down"},
		{">panic: no secret", "goroutine 1 [running]:", "panic({0x1})", "\t/go/src/runtime/panic.go:1"},
		{"Traceback (most recent call last):", ">KeyError: 'TOKEN'", "bye"},
		{"starting", ">usage: widget FILE"},
	} {
		at := slices.IndexFunc(log, func(line string) bool { return line[0] == '>' })
		log[at] = log[at][1:]
		NewWithT(t).Expect(lastError(log)).To(Equal(log[at]))
	}
}

func TestALongLogLineKeepsItsError(t *testing.T) {
	keys := strings.Repeat(`"controller":"widget",`, 30)
	trace := `"main.main\n` + strings.Repeat(`\t\"/workspace/main.go:100\"\n`, 30) + `"`
	for _, line := range []string{
		`ERROR Reconciler error {` + keys + `"error":"no secret"}`,
		`{"level":"error","msg":"Reconciler error",` + keys + `"error":"no secret","errorVerbose":` + trace + `,"stacktrace":` + trace + `}`,
	} {
		short := lastError([]string{line})
		NewWithT(t).Expect(short).To(And(ContainSubstring("Reconciler error"), HaveSuffix(`"error":"no secret"}`), HaveLen(briefTextLength)))
	}
}

func TestALongRefusalDoesNotFloodAFinding(t *testing.T) {
	refusal := "Deployment is invalid: [spec.first: Forbidden, " + strings.Repeat("spec.containers[1].lifecycle: Forbidden, ", 150) + "spec.last: Forbidden]"
	r := rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Rejected), func(r *result.Result) { r.Message = refusal })
	for _, text := range []string{verbose(r), render(t, r, "markdown")} {
		NewWithT(t).Expect(text).To(And(ContainSubstring("spec.first"), ContainSubstring("spec.last")))
		NewWithT(t).Expect(strings.Count(text, "Forbidden")).To(BeNumerically("<", 20))
	}
}

func TestAFindingDoesNotQuoteTheLogOfAnotherProcess(t *testing.T) {
	g := NewWithT(t)
	withLog := func(edits ...func(*result.Result)) string {
		r := rt.Report(rt.Small("1.30"), edits...)
		r.Clusters[0].ToolLog = "last words"
		return render(t, r, TerminalFormat) + verbose(r)
	}
	idle := rt.Set(rt.Plain, "", result.Inconclusive, result.NeverActed)
	g.Expect(strings.Count(withLog(idle), "last words")).To(Equal(2))
	g.Expect(strings.Count(withLog(idle, rt.Damage(rt.Sleep, result.Crashed)), "last words")).To(Equal(2))
	g.Expect(withLog(idle, rt.Set(rt.Plain, "Pod", result.Inconclusive, result.NoControl), func(r *result.Result) {
		r.Variant = r.Kind
	})).NotTo(ContainSubstring("last words"))
}

func TestAWebhookThatActsOnlyOnCreationIsToldWhichCaseWasNotJudged(t *testing.T) {
	shape := rt.Small("1.30")
	shape.Cases = []string{"create", "update"}
	r := rt.Report(shape, func(r *result.Result) {
		if r.Case == "update" {
			r.Outcome, r.Reason = result.Inconclusive, result.NeverActed
		}
	})
	NewWithT(t).Expect(render(t, r, TerminalFormat)).To(ContainSubstring("  cases       update\n"))
}

func TestOnlyKindsThatWereLeftOutAreNotTried(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), func(r *result.Result) {
		if r.Kind == "Pod" {
			r.Outcome, r.Reason = result.Inconclusive, result.NeverActed
		}
	})
	r.Profile.KindsLeftOut, r.Profile.KindsOutsideRules = []string{"Job", "CronJob"}, []string{"Job"}
	NewWithT(t).Expect(render(t, r, TerminalFormat)).To(ContainSubstring("not tried   kinds: CronJob\n"))
}

func TestTheAdviceToAddControllersNeedsNoVerbose(t *testing.T) {
	for name := range mostLines {
		r := realReport(t, name)
		r.Clusters[0].ReadInVain = []string{"Pod"}
		NewWithT(t).Expect(render(t, r, TerminalFormat)).To(MatchRegexp(`controllers:\s+true`), name)
	}
}

func TestSeveralVersionsAreComparedCheckByCheck(t *testing.T) {
	r := rt.Report(rt.Small("1.29", "1.30"), rt.Damage(rt.Sleep, result.Lost))
	NewWithT(t).Expect(render(t, r, TerminalFormat)).To(ContainSubstring(`
Kubernetes             1.29 1.30
preserve.prestop-sleep -    FAIL
checks that fail            1
checks that pass       5    5
-: not applicable
`))
}
