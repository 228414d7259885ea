package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestEveryBuiltInProfileIsSurveyedAndInTheManual(t *testing.T) {
	g := NewWithT(t)
	releases, err := readReleases(releasesFile)
	g.Expect(err).NotTo(HaveOccurred())
	page, err := os.ReadFile(filepath.Join("..", "..", manual))
	g.Expect(err).NotTo(HaveOccurred())
	var surveyed []string
	for _, r := range releases {
		surveyed = append(surveyed, r.Profile)
		g.Expect([]string{r.Tool, r.Loses, r.K8s, string(r.Verdict)}).NotTo(ContainElement(""), r.name())
		g.Expect(strings.Contains(string(page), "| "+r.Version+" | `"+r.Profile+"` | "+r.Loses+" |")).To(BeTrue(), "the manual lacks "+r.name())
	}
	g.Expect(surveyed).To(ContainElements(profiles.Names()))
}

func TestAnExtraFindingDiffersAsAMissingOneDoes(t *testing.T) {
	one := func(check string, outcome result.Outcome, mechanism string) result.Result {
		return result.Result{Identity: result.Identity{Check: "preserve." + check}, Outcome: outcome, Mechanism: mechanism, Message: "must specify a handler"}
	}
	want := expectation{Verdict: result.Fail, Findings: map[string][]string{"fail typed-put": {"*-sleep"}}, Passes: []string{"plain"}, Says: []string{"handler"}}
	plain, sleep := one("plain", result.Pass, ""), one("prestop-sleep", result.Fail, "typed-put")
	differences := func(verdict result.Outcome, results ...result.Result) []string {
		return want.differences(&result.Report{Verdict: verdict, Results: results})
	}
	g := NewWithT(t)
	g.Expect(differences(result.Fail, plain, sleep)).To(BeEmpty())
	g.Expect(differences(result.Fail, plain, sleep, one("env", result.Fail, "typed-put"))).To(ConsistOf("not expected, fail typed-put: [env]"))
	g.Expect(differences(result.Pass)).To(ConsistOf("the verdict is pass, not fail", "missing, fail typed-put: *-sleep", "missing, pass: plain", "the report does not say: handler"))
}

func TestTheTableNamesTheVersionsThatFail(t *testing.T) {
	on := func(k8s string, outcome result.Outcome) result.Result {
		return result.Result{Identity: result.Identity{K8s: k8s}, Outcome: outcome}
	}
	passing := &result.Report{Verdict: result.Pass, Results: []result.Result{on("1.34", result.Warn)}}
	failing := &result.Report{Verdict: result.Fail, Results: []result.Result{on("1.29", result.Pass), on("1.30", result.Fail), on("1.31", result.Fail)}}
	lines := strings.Split(table([]row{
		{release{Tool: "B", Version: "v3", Profile: "b", Loses: "Nothing"}, nil},
		{release{Tool: "a", Version: "v1", Profile: "a", Loses: "Nothing"}, passing},
		{release{Tool: "Z", Version: "v2", Profile: "z", Loses: "Hooks"}, failing},
	}), "\n")
	NewWithT(t).Expect(lines[2:5]).To(Equal([]string{
		"| Z | v2 | `z` | Hooks | 1.30-1.31 | 1.29-1.31 |",
		"| a | v1 | `a` | Nothing | none | 1.34 |",
		"| B | v3 | `b` | Not run: no registry supplied it |  |  |",
	}))
}

func TestASubmoduleComesFromTheRegistry(t *testing.T) {
	goMod, err := withPublishedSubmodules([]byte(`module a.test/tool
require a.test/tool/api v0.0.0
replace a.test/tool/api => ./api
replace k8s.io/api => k8s.io/api v0.18.2
`), "a.test/tool", "v1.2.3")
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(goMod)).To(And(ContainSubstring("a.test/tool/api v1.2.3"), ContainSubstring("v0.18.2"), Not(ContainSubstring("./api"))))
}
