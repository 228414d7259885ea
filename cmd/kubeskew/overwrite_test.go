package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func TestNoCommandOverwritesAFileOfTheUsers(t *testing.T) {
	shard := savedShard(t, "1.30")
	t.Setenv("KUBESKEW_CACHE", t.TempDir())
	compare := []string{"compare-builds", "reloader", "--from", "binary=/bin/true", "--to", "binary=/bin/false"}
	for _, test := range []struct {
		mine, out string
		args      []string
	}{
		{"profile.yaml", ".", []string{"merge", shard}},
		{"swap/junit.xml", ".", compare},
		{"README.md", "README.md", []string{"report", shard, "--format", "markdown"}},
		{"kubeskew.yaml", "kubeskew.yaml", []string{"init", "filter"}},
		{"profile.yaml", ".", []string{"profiles", "reloader"}},
	} {
		t.Run(test.args[0], func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			mine := filepath.Join(dir, test.mine)
			g.Expect(report.Save(filepath.Dir(mine), rt.Report(rt.Small("1.30")))).To(Succeed())
			g.Expect(os.WriteFile(mine, []byte("mine"), 0o644)).To(Succeed())
			g.Expect(expectExit(t, exitUsage, append(test.args, "--out", filepath.Join(dir, test.out))...)).To(ContainSubstring(filepath.Base(mine)))
			g.Expect(os.ReadFile(mine)).To(BeEquivalentTo("mine"))
		})
	}
}

func TestReportReplacesItsOwnOutputOnly(t *testing.T) {
	t.Setenv("KUBESKEW_CACHE", t.TempDir())
	good, bad := savedShard(t, "1.30"), savedShard(t, "1.30", rt.Damage(rt.Sleep, result.Lost))
	for _, format := range report.Formats() {
		t.Run(format, func(t *testing.T) {
			g, out := NewWithT(t), filepath.Join(t.TempDir(), "out")
			g.Expect(os.WriteFile(out, nil, 0o600)).To(Succeed())
			for _, dir := range []string{good, bad, good} {
				expectExit(t, exitPass, "report", dir, "--format", format, "--out", out)
			}
			// A page's links depend on where it is saved, so the fresh one goes beside it.
			expectExit(t, exitPass, "report", good, "--format", format, "--out", out+"-fresh")
			rendered, err := os.ReadFile(out + "-fresh")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(os.ReadFile(out)).To(Equal(rendered))
			g.Expect(os.Stat(out)).To(HaveField("Mode()", os.FileMode(0o600)))
			g.Expect(os.WriteFile(out, slices.Insert(rendered, 20, []byte("my remark")...), 0o644)).To(Succeed())
			expectExit(t, exitUsage, "report", good, "--format", format, "--out", out)
		})
	}
	expectExit(t, exitUsage, "report", good, "--format", "html", "--out", filepath.Join(good, "report.json"))
	expectExit(t, exitPass, "report", good, "--out", os.DevNull)
}

func TestReportLeavesAnotherRunAlone(t *testing.T) {
	t.Setenv("KUBESKEW_CACHE", t.TempDir())
	g, other := NewWithT(t), t.TempDir()
	expectExit(t, exitPass, "merge", savedShard(t, "1.30"), "--out", other)
	bad := savedShard(t, "1.30", rt.Damage(rt.Sleep, result.Lost))
	for format, file := range map[string]string{"json": "report.json", "html": "report.html"} {
		expectExit(t, exitUsage, "report", bad, "--format", format, "--out", filepath.Join(other, file))
	}
	g.Expect(result.Read(other)).To(HaveField("Verdict", result.Pass))
}

func TestARunRefusesToOverwriteItsBaseline(t *testing.T) {
	g, shard := NewWithT(t), savedShard(t, "1.30")
	t.Chdir(t.TempDir())
	expectExit(t, exitPass, "merge", shard, "--out", "kubeskew-report")
	g.Expect(os.Symlink("kubeskew-report/report.json", "link.json")).To(Succeed())
	for _, baseline := range []string{"kubeskew-report", "./kubeskew-report/report.json", "link.json"} {
		g.Expect(expectExit(t, exitUsage, "run", "reloader", "--baseline", baseline)).To(ContainSubstring("would overwrite"))
	}
}

func TestAnEmptyOutIsRefused(t *testing.T) {
	g, shard := NewWithT(t), savedShard(t, "1.30")
	t.Chdir(t.TempDir())
	for _, command := range []string{"merge", "rejudge"} {
		g.Expect(expectExit(t, exitUsage, command, shard, "--out", "")).To(ContainSubstring("needs a folder"))
	}
	g.Expect(os.ReadDir(".")).To(BeEmpty())
}

func TestReportKeepsAnEditInAListedFolder(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	expectExit(t, exitPass, "merge", savedShard(t, "1.30"), "--out", dir)
	file := filepath.Join(dir, "report.md")
	expectExit(t, exitPass, "report", dir, "--format", "markdown", "--out", file)
	text, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	text[len(text)/2] = '!'
	g.Expect(os.WriteFile(file, text, 0o644)).To(Succeed())
	expectExit(t, exitUsage, "report", dir, "--format", "markdown", "--out", file)
}
