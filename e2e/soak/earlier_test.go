//go:build soak && linux

package soak

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// earlierTrial has another tool, version and verdict than any run that takes over its folder.
var earlierTrial = trial{"controller", "v0.28", "patch", "1.32", nil}

var earlier struct {
	sync.Mutex
	files map[string]string
}

// withEarlierReport puts a real report in a folder.
func withEarlierReport(t *testing.T, dir string) string {
	t.Helper()
	earlier.Lock()
	defer earlier.Unlock()
	if earlier.files == nil {
		outcome := earlierTrial.start(t, nil).Finish(t)
		earlierTrial.wantRight(t, outcome)
		earlier.files = filesOf(t, outcome.Dir)
	}
	for name, text := range earlier.files {
		writeFile(t, filepath.Join(dir, name), text)
	}
	return dir
}

// replacedEarlier fails the test unless the folder is wholly the earlier report, or wholly a new one
// with all of the earlier one in a subfolder.
// A new report in which no version finished lies in a subfolder, which is taken away here.
func replacedEarlier(t *testing.T, outcome *harness.Outcome) bool {
	t.Helper()
	unfinished, err := filepath.Glob(filepath.Join(outcome.Dir, "kubeskew-report-*"))
	must(t, err)
	for _, dir := range unfinished {
		report, err := result.Read(dir)
		must(t, err)
		if report.Verdict != result.Inconclusive {
			t.Errorf("a report with the verdict %s was set aside", report.Verdict)
		}
		must(t, os.RemoveAll(dir))
	}
	now := filesOf(t, outcome.Dir)
	if maps.Equal(now, earlier.files) {
		return false
	}
	moved, err := filepath.Glob(filepath.Join(outcome.Dir, "earlier-report-*"))
	must(t, err)
	if !slices.ContainsFunc(moved, func(dir string) bool { return maps.Equal(filesOf(t, dir), earlier.files) }) {
		t.Errorf("the earlier report is not whole in any of %q", moved)
	}
	for name, text := range earlier.files {
		textNow, isThere := now[name]
		isInEveryReport := !strings.Contains(name, "/")
		if isThere && textNow == text || !isThere && isInEveryReport {
			t.Errorf("the earlier report is half overwritten, at %s", name)
		}
	}
	outcome.Report, err = result.Read(outcome.Dir)
	must(t, err)
	return true
}

func filesOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	}))
	return files
}
