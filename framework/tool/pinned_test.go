package tool

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/modfile"

	"github.com/kubeskew/kubeskew/fixtures/tools"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestEachPinNamesOneToolAndHasItsSums(t *testing.T) {
	g := NewWithT(t)
	g.Expect(tools.Names()).NotTo(BeEmpty())
	for _, name := range tools.Names() {
		goMod, goSum, err := tools.Module(name)
		g.Expect(err).NotTo(HaveOccurred())
		module, err := modfile.Parse(name, goMod, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(module.Tool).To(HaveLen(1))
		for _, required := range module.Require {
			g.Expect(goSum).To(ContainSubstring(required.Mod.Path + " " + required.Mod.Version))
		}
	}
}

func TestAToolIsBuiltOnceAndAgainWhenDamaged(t *testing.T) {
	g, cache, source := NewWithT(t), t.TempDir(), filepath.Join(t.TempDir(), "hello")
	g.Expect(writeFiles(source, map[string]string{
		"go.mod":  "module example.com/hello\n",
		"main.go": "package main\nfunc main() { print(`hello`) }\n",
	})).To(Succeed())
	goMod := "module pin\ngo 1.24\ntool example.com/hello\nrequire example.com/hello v1.2.3\nreplace example.com/hello => " + source + "\n"
	builds := 0
	build := func() string {
		program, err := pin{"hello", []byte(goMod), nil}.program(t.Context(), cache, func(string) { builds++ })
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(exec.Command(program).CombinedOutput()).To(BeEquivalentTo("hello"))
		return program
	}

	program := build()
	g.Expect(buildinfo.ReadFile(program)).To(HaveField("Main.Version", "v1.2.3"))
	g.Expect(build()).To(Equal(program))
	g.Expect(builds).To(Equal(1))
	g.Expect(os.Truncate(program, 100)).To(Succeed())
	build()
	g.Expect(builds).To(Equal(2))
}

func TestResolveNamesWhatIsMissing(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("PATH", t.TempDir())
	for name, want := range map[string]string{"none": `no Go tool "none" is pinned; there are `, tools.Names()[0]: "Go, which is not on PATH"} {
		p := &profile.Loaded{Profile: profile.Profile{Command: []string{"${binary}"}, Vars: map[string]string{"binary": profile.GoToolPrefix + name}}}
		g.Expect(Resolve(t.Context(), p, t.TempDir(), func(string) {})).Error().To(MatchError(ContainSubstring(want)))
	}
}
