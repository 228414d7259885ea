package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func certified(t *testing.T, r *result.Report) (verify func(exit int, flags ...string) string) {
	g, dir := NewWithT(t), t.TempDir()
	r.Profile.Digest = digest.OfBytes(nil)
	g.Expect(os.WriteFile(filepath.Join(dir, r.Profile.File), nil, 0o644)).To(Succeed())
	g.Expect(report.Save(dir, r)).To(Succeed())
	return newSigner(t).certify(dir)
}

func TestAShortcutIsNotConformant(t *testing.T) {
	g := NewWithT(t)
	g.Expect(certified(t, rt.Report(rt.Small("1.34")))(exitPass, "--conformant", "1.34", "--rules", "3")).To(
		And(ContainSubstring("The tool is conformant on 1.34.\n"), ContainSubstring("issued under rules 3.\n")))

	hasty, createOnly := rt.Report(rt.Small("1.34")), rt.Report(rt.Small("1.34"))
	hasty.Options.Settle, hasty.Options.Watch = "1ms", "0s"
	createOnly.Profile.Operations, createOnly.Profile.OperationsLeftOut = []string{"CREATE"}, []string{"UPDATE"}
	for why, r := range map[string]*result.Report{
		"--settle was 1ms: run with 2s or more":               hasty,
		"--watch was 0s: run with 35s or more":                hasty,
		"not tried on UPDATE: add that to webhook.operations": createOnly,
		"declines a new field: " + rt.SleepField:              rt.Report(rt.Small("1.34"), rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.Owned)),
	} {
		unwrapped := strings.Join(strings.Fields(certified(t, r)(exitFail, "--conformant", "1.34")), " ")
		g.Expect(unwrapped).To(And(ContainSubstring(why), ContainSubstring("1.34 is partial")))
	}
}

func TestConformanceWithoutAWorkloadMustBeAskedFor(t *testing.T) {
	g, shape := NewWithT(t), rt.Small("1.34")
	shape.Kinds = []string{"Service"}
	r := rt.Report(shape)
	r.Profile.KindsLeftOut = []string{"Pod", "Deployment"}
	verify := certified(t, r)
	g.Expect(verify(exitPass)).To(ContainSubstring("conformant on 1.34 (only Service tested)"))
	g.Expect(verify(exitFail, "--conformant", "1.34")).To(ContainSubstring("add --kinds Service"))
	verify(exitPass, "--conformant", "1.34", "--kinds", "Service")
	g.Expect(verify(exitFail, "--conformant", "1.34", "--kinds", "service,Pod")).To(HaveSuffix("but Pod was not tested on 1.34"))
}

func TestKindsMustHaveBeenTestedNotOnlyListed(t *testing.T) {
	verify := certified(t, rt.Report(rt.Small("1.33", "1.34"), func(r *result.Result) {
		if r.Kind == "Pod" && r.K8s == "1.33" {
			r.Outcome, r.Reason = result.NotApplicable, result.NotSelected
		}
	}))
	NewWithT(t).Expect(verify(exitFail, "--kinds", "Pod")).To(HaveSuffix("Pod was not tested on 1.33"))
	verify(exitPass, "--kinds", "Deployment")
	verify(exitPass, "--kinds", "Pod", "--conformant", "1.34")
	verify(exitUsage, "--kinds", "")
	verify(exitUsage, "--kinds", ",")
}

func TestAFileThatNeverRanIsTheVendorsWord(t *testing.T) {
	const tested = "is the build that was tested"
	g, program := NewWithT(t), []byte("the program")
	binary := writeTemporary(t, program)
	said := func(rules result.Rules, vendorsWord bool, others ...result.Artifact) string {
		r := rt.Report(rt.Small("1.34"))
		r.Rules, r.Tool.Artifacts = rules, append(others, result.Artifact{Kind: "binary", Name: "widget", Digest: digest.OfBytes(program), VendorsWord: vendorsWord})
		return certified(t, r)(exitPass, "--binary", binary)
	}
	shell := result.Artifact{Kind: "wrapper", Name: "sh", Digest: rt.Digest("c")}
	g.Expect(said(result.CurrentRules, false)).To(And(ContainSubstring(tested), Not(ContainSubstring("vendor's word"))))
	g.Expect(said(result.CurrentRules, true, shell)).To(And(Not(ContainSubstring(tested)), ContainSubstring("That it ran is the vendor's word")))
	g.Expect(said(0, false, shell)).NotTo(ContainSubstring(tested), "an old report has no mark, but shows what was started")
}
