package artifact

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestOnlyTheProgramThatWasStartedIsSeenToRun(t *testing.T) {
	const head = "apiVersion: kubeskew/v1\nname: widget\ntype: filter\nowns: [metadata.labels]\ncommand: [./started]\n"
	for artifacts, want := range map[string][]string{
		"":                            {"binary started"},
		"artifacts: [other]":          {"binary other on the vendor's word", "wrapper started"},
		"artifacts: [other, started]": {"binary other on the vendor's word", "binary started"},
	} {
		g, dir := NewWithT(t), t.TempDir()
		for name, text := range map[string]string{"p.yaml": head + artifacts, "started": "one program", "other": "another"} {
			g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755)).To(Succeed())
		}
		loaded, err := profile.Load(filepath.Join(dir, "p.yaml"), nil)
		g.Expect(err).NotTo(HaveOccurred())
		tool, err := Describe(t.Context(), &plan.Build{Profile: loaded, Program: filepath.Join(dir, "started")}, nil)
		g.Expect(err).NotTo(HaveOccurred())
		var got []string
		for _, a := range tool.Artifacts {
			text := a.Kind + " " + a.Name
			if a.VendorsWord {
				text += " on the vendor's word"
			}
			got = append(got, text)
		}
		g.Expect(got).To(Equal(want), artifacts)
	}
}
