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
		g.Expect(r.Runs).NotTo(BeEmpty(), r.name())
		g.Expect(strings.Contains(string(page), "| `"+r.Profile+"` | "+r.Version+" |")).To(BeTrue(), "the manual lacks "+r.name())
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
