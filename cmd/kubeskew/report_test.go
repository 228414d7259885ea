package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// expectExit runs a command in this process, and gives all that it said.
func expectExit(t *testing.T, want int, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(args)
	exit := exitError{code: exitPass}
	if err := root.ExecuteContext(t.Context()); err != nil {
		exit.code = exitUsage
		errors.As(err, &exit)
		out.WriteString(err.Error())
	}
	if exit.code != want {
		t.Fatalf("%q exited with %d, want %d:\n%s", args, exit.code, want, &out)
	}
	return out.String()
}

func savedShard(t *testing.T, k8s string, edits ...func(*result.Result)) string {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.Mkdir(filepath.Join(dir, "apiserver-"+k8s), 0o755)).To(Succeed())
	for _, name := range []string{"profile.yaml", "apiserver-" + k8s + "/tool.log"} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(name), 0o644)).To(Succeed())
	}
	g.Expect(report.Save(dir, rt.Report(rt.Small(k8s), edits...))).To(Succeed())
	return dir
}

func TestReportRendersWhatWasSaved(t *testing.T) {
	t.Setenv("KUBESKEW_CACHE", t.TempDir())
	g := NewWithT(t)
	dir := savedShard(t, "1.30", rt.Damage(rt.Sleep, result.Lost))
	for format, file := range map[string]string{"json": "report.json", "html": "report.html", "markdown": "report.md", "junit": "junit.xml", "badge": "badge.svg"} {
		g.Expect(os.ReadFile(filepath.Join(dir, file))).To(BeEquivalentTo(expectExit(t, exitPass, "report", dir, "--format", format)))
	}
	out := filepath.Join(t.TempDir(), "out.txt")
	g.Expect(expectExit(t, exitPass, "report", dir, "--out", out)).To(BeEmpty())
	g.Expect(os.ReadFile(out)).To(BeEquivalentTo(expectExit(t, exitPass, "report", dir)))
	g.Expect(expectExit(t, exitUsage, "report", dir, "--format", "pdf")).To(ContainSubstring("use one of terminal, html"))
	g.Expect(expectExit(t, exitUsage, "report", t.TempDir())).To(ContainSubstring("report.json"))
}

func TestDiffExitsByWhatRegressed(t *testing.T) {
	good, bad := savedShard(t, "1.30"), savedShard(t, "1.30", rt.Damage(rt.Sleep, result.Lost))
	expectExit(t, exitFail, "diff", good, bad)
	expectExit(t, exitPass, "diff", bad, filepath.Join(good, "report.json"))
	expectExit(t, exitInconclusive, "diff", bad, savedShard(t, "1.31"))
}

func TestDiffOfAnotherToolIsRefused(t *testing.T) {
	g, dir, other := NewWithT(t), t.TempDir(), rt.Report(rt.Small("1.30"))
	other.Tool.Name = "gadget"
	g.Expect(report.Save(dir, other)).To(Succeed())
	g.Expect(expectExit(t, exitUsage, "diff", savedShard(t, "1.30"), dir)).To(ContainSubstring(`different tools, "widget" and "gadget"`))
}

func TestBaselineOfAnotherToolIsRefused(t *testing.T) {
	output := expectExit(t, exitUsage, "run", "reloader", "--baseline", savedShard(t, "1.30"))
	NewWithT(t).Expect(output).To(ContainSubstring(`is for "widget", not for "reloader"`))
}

func TestMergeJoinsFoldersAndExitsByTheVerdict(t *testing.T) {
	g := NewWithT(t)
	a, b, out := savedShard(t, "1.29"), savedShard(t, "1.30"), filepath.Join(t.TempDir(), "merged")
	expectExit(t, exitPass, "merge", a, b, "--out", out, "--k8s", "1.29-1.30")
	for _, name := range []string{"profile.yaml", "apiserver-1.29/tool.log", "apiserver-1.30/tool.log"} {
		g.Expect(os.ReadFile(filepath.Join(out, name))).To(BeEquivalentTo(name))
	}
	g.Expect(expectExit(t, exitInconclusive, "merge", a, b, "--out", out, "--backend", "apiserver,kind")).To(
		ContainSubstring("1.29-1.30 (kind, gates all): no report"))
	bad := savedShard(t, "1.30", rt.Damage(rt.Sleep, result.Lost))
	expectExit(t, exitFail, "merge", bad, "--out", out)
	g.Expect(filepath.Join(out, "apiserver-1.29")).NotTo(BeAnExistingFile(), "nothing of the earlier report stays")
	g.Expect(expectExit(t, exitUsage, "merge", b, bad, "--out", out)).To(ContainSubstring("different results"))
	g.Expect(expectExit(t, exitUsage, "merge", a, b, "--out", b)).To(ContainSubstring("one of the shards"))

	g.Expect(os.Symlink(filepath.Join(b, "profile.yaml"), filepath.Join(a, "apiserver-1.29", "link"))).To(Succeed())
	g.Expect(expectExit(t, exitUsage, "merge", a, b, "--out", out)).To(ContainSubstring("symbolic link"))
	g.Expect(result.Read(out)).To(HaveField("Verdict", result.Fail), "a merge that fails leaves the earlier report")
}
