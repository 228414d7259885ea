package outputdir

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// manyFiles make the move last long enough to be interrupted.
const manyFiles = 300

func publishMany(g Gomega, folder, text string, keepEarlier bool) {
	draft, err := Open(folder, "index")
	g.Expect(err).NotTo(HaveOccurred())
	defer draft.Discard()
	g.Expect(os.WriteFile(filepath.Join(draft.Dir, "index"), []byte(text), 0o644)).To(Succeed())
	for i := range manyFiles {
		g.Expect(os.WriteFile(filepath.Join(draft.Dir, fmt.Sprint("file-", i)), []byte(text), 0o644)).To(Succeed())
	}
	g.Expect(draft.Publish(func() bool { return keepEarlier })).Error().NotTo(HaveOccurred())
}

func TestBothOutputsAreWholeAfterAKillWhileTheEarlierIsMoved(t *testing.T) {
	const folderVariable = "KUBESKEW_TEST_FOLDER"
	g := NewWithT(t)
	if folder := os.Getenv(folderVariable); folder != "" {
		publishMany(g, folder, "new", true)
		return
	}
	folder := t.TempDir()
	publishMany(g, folder, "old", false)
	find := func(pattern string) func() ([]string, error) {
		return func() ([]string, error) { return filepath.Glob(filepath.Join(folder, pattern)) }
	}

	publisher := exec.Command(os.Args[0], "-test.run", t.Name())
	publisher.Env = append(os.Environ(), folderVariable+"="+folder)
	g.Expect(publisher.Start()).To(Succeed())
	g.Eventually(find("earlier-report-*/index"), time.Minute, time.Microsecond).ShouldNot(BeEmpty())
	g.Expect(publisher.Process.Kill()).To(Succeed())
	_ = publisher.Wait() // it was killed

	g.Eventually(find(draftPrefix+"*"), time.Minute).Should(BeEmpty())
	g.Expect(os.ReadFile(filepath.Join(folder, "index"))).To(BeEquivalentTo("new"))
	g.Expect(find("file-*")()).To(HaveLen(manyFiles))
	g.Expect(find("earlier-report-*/file-*")()).To(HaveLen(manyFiles))
}
