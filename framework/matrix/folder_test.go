package matrix

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// savedRun is a folder as release a8b1830 wrote it, with no list of its files.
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
	folder, err := OpenFolder(dir)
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

// earlierFolders make a report on 1.29, as this build writes it and as the last release did.
var earlierFolders = map[string]func(t *testing.T, dir string){
	"listed": func(t *testing.T, dir string) { publishOn(t, dir, "1.29") },
	"unlisted": func(t *testing.T, dir string) {
		g := NewWithT(t)
		for name, text := range filesIn(g, savedRun) {
			if name != "README.md" && name != "certificate.dsse.json" {
				putFile(g, dir, name, text)
			}
		}
		putFile(g, dir, "apiserver-1.29/tool.log", "of the run")
	},
}

func TestAnEarlierReportIsReplacedAndAllElseStays(t *testing.T) {
	for name, makeEarlier := range earlierFolders {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			makeEarlier(t, dir)
			g.Expect(os.Remove(filepath.Join(dir, "apiserver-1.29/tool.log"))).To(Succeed())
			putFile(g, dir, "apiserver-1.29/.DS_Store", "Finder's")
			putFile(g, dir, "notes/todo.txt", "mine")
			publishOn(t, dir, "1.31")
			publishOn(t, dir, "1.32")
			g.Expect(filepath.Glob(filepath.Join(dir, "apiserver-*"))).To(ConsistOf(HaveSuffix("1.32")))
			g.Expect(filesIn(g, dir)).To(And(HaveKeyWithValue("notes/todo.txt", "mine"), HaveKeyWithValue("profile.yaml", "of the run on 1.32")))
		})
	}
}

func expectRefusal(g *WithT, dir, name string) {
	before := filesIn(g, dir)
	folder, err := OpenFolder(dir)
	if err == nil {
		folder.Discard()
	}
	g.Expect(err).To(MatchError(ContainSubstring(name)))
	g.Expect(filesIn(g, dir)).To(Equal(before))
}

func TestAFileThatTheUserAddedOrEditedIsRefused(t *testing.T) {
	for kind, makeEarlier := range earlierFolders {
		for name, named := range map[string]string{
			"profile.yaml": "", "junit.xml": "", "report.md": "", "report.html": "", "badge.svg": "", "kubeskew-files.txt": "",
			"apiserver-1.29/notes.txt": "", "apiserver-1.29/evidence/mine.yaml": "evidence", "kind-1.30/cluster.yaml": "kind-1.30", "existing-1.31": "",
		} {
			t.Run(kind+" "+name, func(t *testing.T) {
				g, dir := NewWithT(t), t.TempDir()
				makeEarlier(t, dir)
				putFile(g, dir, name, filesIn(g, dir)[name]+"mine\n")
				expectRefusal(g, dir, cmp.Or(named, name))
			})
		}
		t.Run(kind+" log", func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			makeEarlier(t, dir)
			putFile(g, dir, "apiserver-1.29/tool.log", "with my remarks")
			later := time.Now().Add(time.Minute)
			g.Expect(os.Chtimes(filepath.Join(dir, "apiserver-1.29/tool.log"), later, later)).To(Succeed())
			expectRefusal(g, dir, "tool.log")
		})
		t.Run(kind+" link", func(t *testing.T) {
			g, dir, elsewhere := NewWithT(t), t.TempDir(), filepath.Join(t.TempDir(), "profile.yaml")
			makeEarlier(t, dir)
			g.Expect(os.Rename(filepath.Join(dir, "profile.yaml"), elsewhere)).To(Succeed())
			g.Expect(os.Symlink(elsewhere, filepath.Join(dir, "profile.yaml"))).To(Succeed())
			expectRefusal(g, dir, "profile.yaml")
		})
	}
}

// A profile without secrets has the same digest as its copy.
func TestAProfileBesideACopiedReportIsTheUsers(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for _, name := range []string{"report.json", "profile.yaml"} {
		putFile(g, dir, name, filesIn(g, savedRun)[name])
	}
	expectRefusal(g, dir, "profile.yaml")
}

func TestAProfileThatWasRunFromTheFolderIsTheUsers(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	folder, r := draftOn(t, dir, "1.30")
	r.Profile.Source = filepath.Join(dir, "profile.yaml")
	g.Expect(folder.Publish(r)).To(Succeed())
	expectRefusal(g, dir, "profile.yaml")
}

func TestACertificateIsNotReplaced(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.CopyFS(dir, os.DirFS(savedRun))).To(Succeed())
	expectRefusal(g, dir, "certificate")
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
