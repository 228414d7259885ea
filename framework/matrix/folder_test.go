package matrix

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// savedRun is a certificate of release a8b1830, with no list of its files.
const savedRun = "../certificate/testdata/v1"

func putFile(g *WithT, dir, name, text string) {
	file := filepath.Join(dir, name)
	g.Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(file, []byte(text), 0o644)).To(Succeed())
}

func filesIn(g *WithT, dir string) map[string]string {
	files := map[string]string{}
	g.Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
		}
		return err
	})).To(Succeed())
	return files
}

// draftOn opens a folder, and fills its draft as a run on one version does.
func draftOn(t *testing.T, dir, k8s string) (*Folder, *result.Report) {
	g := NewWithT(t)
	folder, err := OpenFolder(dir, io.Discard, "apiserver-"+k8s)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(folder.Discard)
	for _, name := range []string{"profile.yaml", "apiserver-" + k8s + "/tool.log", "apiserver-" + k8s + "/recording-tool.jsonl.zst"} {
		putFile(g, folder.Draft, name, "of the run on "+k8s)
	}
	return folder, rt.Report(rt.Small(k8s))
}

func publishOn(t *testing.T, dir, k8s string) {
	folder, r := draftOn(t, dir, k8s)
	NewWithT(t).Expect(folder.Publish(r)).To(Succeed())
}

func TestAnEarlierReportIsReplacedAndAllElseStays(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	publishOn(t, dir, "1.29")
	g.Expect(os.Remove(filepath.Join(dir, "apiserver-1.29/tool.log"))).To(Succeed())
	putFile(g, dir, "apiserver-1.29/.DS_Store", "Finder's")
	putFile(g, dir, "notes/todo.txt", "mine")
	putFile(g, dir, "kind-1.30/cluster.yaml", "mine")
	publishOn(t, dir, "1.31")
	publishOn(t, dir, "1.32")
	g.Expect(filepath.Glob(filepath.Join(dir, "apiserver-*"))).To(ConsistOf(HaveSuffix("1.32")))
	g.Expect(filepath.Glob(filepath.Join(dir, "*", result.FileName))).To(BeEmpty())
	g.Expect(filesIn(g, dir)).To(And(
		HaveKeyWithValue("notes/todo.txt", "mine"),
		HaveKeyWithValue("kind-1.30/cluster.yaml", "mine"),
		HaveKeyWithValue("profile.yaml", "of the run on 1.32"),
	))
}

func TestAFailedSaveLeavesTheEarlierReportWhole(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	publishOn(t, dir, "1.30")
	before := filesIn(g, dir)
	folder, r := draftOn(t, dir, "1.31")
	// JSON has no such year, so report.json fails while the other formats are written.
	r.Started = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
	g.Expect(folder.Publish(r)).NotTo(Succeed())
	folder.Discard()
	g.Expect(filesIn(g, dir)).To(Equal(before))
}

func TestAPrivateFileStaysPrivate(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	publishOn(t, dir, "1.30")
	modes := map[string]fs.FileMode{"report.json": 0o600, "apiserver-1.30": fs.ModeDir | 0o700, "apiserver-1.30/tool.log": 0o600}
	for name, mode := range modes {
		g.Expect(os.Chmod(filepath.Join(dir, name), mode)).To(Succeed())
	}
	publishOn(t, dir, "1.30")
	for name, mode := range modes {
		g.Expect(os.Stat(filepath.Join(dir, name))).To(HaveField("Mode()", mode), name)
	}
}

func TestARunThatFinishedNoVersionLeavesTheEarlierReport(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	publishOn(t, dir, "1.30")
	before := filesIn(g, dir)
	folder, r := draftOn(t, dir, "1.31")
	r.Clusters[0].Dir = "apiserver-1.31"
	r.Clusters[0].Error = dir + "/apiserver-1.31/tool.log"
	g.Expect(folder.Publish(r)).To(Succeed())

	g.Expect(r.Clusters[0].Error).To(BeARegularFile())
	g.Expect(result.Read(r.Folder)).To(HaveField("Verdict", result.Inconclusive))
	g.Expect(filepath.Dir(r.Folder)).To(Equal(dir))
	g.Expect(os.RemoveAll(r.Folder)).To(Succeed())
	g.Expect(filesIn(g, dir)).To(Equal(before))
}

func TestTheReportOfAnotherToolIsKept(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	publishOn(t, dir, "1.30")
	before := filesIn(g, dir)
	folder, r := draftOn(t, dir, "1.31")
	r.Tool.Name = "gadget"
	g.Expect(folder.Publish(r)).To(Succeed())

	g.Expect(result.Read(dir)).To(HaveField("Tool.Name", "gadget"))
	kept, _ := filepath.Glob(filepath.Join(dir, "earlier-report-*"))
	g.Expect(kept).To(HaveLen(1))
	g.Expect(filesIn(g, kept[0])).To(Equal(before))
}

func expectRefusal(g *WithT, dir, name string) {
	before := filesIn(g, dir)
	folder, err := OpenFolder(dir, io.Discard, "kind-1.30", "existing-1.31")
	if err == nil {
		folder.Discard()
	}
	g.Expect(err).To(MatchError(ContainSubstring(name)))
	g.Expect(filesIn(g, dir)).To(Equal(before))
}

func TestAFileThatTheUserAddedOrEditedIsRefused(t *testing.T) {
	for name, named := range map[string]string{
		"profile.yaml": "", "junit.xml": "", "report.md": "", "report.html": "", "badge.svg": "", "kubeskew-files.txt": "",
		"apiserver-1.29/tool.log": "", "apiserver-1.29/notes.txt": "", "apiserver-1.29/evidence/mine.yaml": "evidence",
		"kind-1.30/cluster.yaml": "kind-1.30", "existing-1.31": "",
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			publishOn(t, dir, "1.29")
			putFile(g, dir, name, filesIn(g, dir)[name]+"mine\n")
			expectRefusal(g, dir, cmp.Or(named, name))
		})
	}
}

func TestALinkInPlaceOfAListedFileIsRefused(t *testing.T) {
	g, dir, elsewhere := NewWithT(t), t.TempDir(), filepath.Join(t.TempDir(), "profile.yaml")
	publishOn(t, dir, "1.29")
	g.Expect(os.Rename(filepath.Join(dir, "profile.yaml"), elsewhere)).To(Succeed())
	g.Expect(os.Symlink(elsewhere, filepath.Join(dir, "profile.yaml"))).To(Succeed())
	expectRefusal(g, dir, "profile.yaml")
}

func TestAFolderWithNoListOpensButIsNotReplaced(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.CopyFS(dir, os.DirFS(savedRun))).To(Succeed())
	expectRefusal(g, dir, "report.json")
	g.Expect(os.Remove(filepath.Join(dir, "certificate.dsse.json"))).To(Succeed())
	expectRefusal(g, dir, "report.json")
	g.Expect(result.Read(dir)).To(HaveField("Results", Not(BeEmpty())))
}

func TestAFileThatAppearsDuringTheRunStaysAndSoDoesTheReport(t *testing.T) {
	for _, name := range []string{"junit.xml", "added-later.txt"} {
		g, dir := NewWithT(t), t.TempDir()
		folder, r := draftOn(t, dir, "1.30")
		putFile(g, folder.Draft, name, "ours")
		putFile(g, dir, name, "mine")
		err := folder.Publish(r)
		folder.Discard()
		g.Expect(err).To(MatchError(And(ContainSubstring(name), ContainSubstring(r.Folder))))
		g.Expect(filesIn(g, dir)).To(HaveKeyWithValue(name, "mine"))
		g.Expect(result.Read(r.Folder)).To(HaveField("Verdict", result.Pass))
	}
}
