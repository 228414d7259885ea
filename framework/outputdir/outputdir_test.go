package outputdir

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func writeTwoFiles(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "index"), []byte("ours"), 0o644),
		os.WriteFile(filepath.Join(dir, "other"), []byte("ours"), 0o644),
	)
}

func TestFillKeepsTheFolderThatItIsGiven(t *testing.T) {
	for _, name := range []string{"../link", "."} {
		t.Run(name, func(t *testing.T) {
			g, parent := NewWithT(t), t.TempDir()
			folder, link := filepath.Join(parent, "folder"), filepath.Join(parent, "link")
			g.Expect(errors.Join(os.Mkdir(folder, 0o700), os.Symlink(folder, link))).To(Succeed())
			t.Chdir(folder)

			g.Expect(Fill(name, "index", writeTwoFiles)).To(Succeed())
			g.Expect(filepath.Glob("*")).To(ConsistOf("index", "other"))
			g.Expect(os.Readlink(link)).To(Equal(folder))
			g.Expect(os.Stat(folder)).To(HaveField("Mode()", os.ModeDir|0o700))
			g.Expect(Fill(name, "index", writeTwoFiles)).To(MatchError(ContainSubstring("new or empty")))
		})
	}
}

func TestFillLeavesNothingIfItFails(t *testing.T) {
	g, folder := NewWithT(t), filepath.Join(t.TempDir(), "new")
	err := Fill(folder, "index", func(dir string) error { return errors.Join(writeTwoFiles(dir), os.ErrInvalid) })
	g.Expect(err).To(MatchError(os.ErrInvalid))
	g.Expect(folder).NotTo(BeAnExistingFile())
}

func TestFillKeepsAFileThatAppearsMeanwhile(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	mine := filepath.Join(folder, "other")
	err := Fill(folder, "index", func(dir string) error {
		return errors.Join(writeTwoFiles(dir), os.WriteFile(mine, []byte("mine"), 0o644))
	})
	g.Expect(err).To(MatchError(ContainSubstring("new or empty")))
	g.Expect(os.ReadFile(mine)).To(BeEquivalentTo("mine"))
}

func TestWriteFileKeepsALink(t *testing.T) {
	g, dir, listDir := NewWithT(t), t.TempDir(), t.TempDir()
	link := filepath.Join(dir, "link")
	g.Expect(os.Symlink("target", link)).To(Succeed())
	for _, text := range []string{"first", "second"} {
		g.Expect(WriteFile(link, []byte(text), listDir)).To(Succeed())
		g.Expect(os.ReadFile(filepath.Join(dir, "target"))).To(BeEquivalentTo(text))
	}
}

func TestAFileThatIsWrittenAgainStaysListed(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	draft, err := Open(folder, "index")
	g.Expect(err).NotTo(HaveOccurred())
	defer draft.Discard()
	g.Expect(writeTwoFiles(draft.Dir)).To(Succeed())
	g.Expect(draft.Publish(func() bool { return false })).To(BeEmpty())

	g.Expect(WriteFile(filepath.Join(folder, "other"), []byte("newer"), folder)).To(Succeed())
	g.Expect(Check(folder, "index", "other")).To(Succeed())
}
