//go:build soak && linux

package soak

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/kubeskew/kubeskew/clusters/clustertest/smalldisk"
)

const diskSize = 64 << 20

// shortages say how many bytes are left, and from which line of the output on.
var shortages = map[string]struct {
	room int64
	from string
}{
	"none":            {0, ""},
	"little":          {48 << 10, ""},
	"none-for-tool":   {0, "starting the tool"},
	"none-for-test":   {0, "1.30  testing"},
	"some-for-report": {24 << 10, "1.30  testing"},
}

func TestFullDiskForReport(t *testing.T) {
	onFullDisk(t, func(t *testing.T, disk string) string {
		out := filepath.Join(disk, "out")
		t.Cleanup(func() { os.RemoveAll(out) })
		return withEarlierReport(t, out)
	})
}

func TestFullDiskForTemporaryFiles(t *testing.T) {
	onFullDisk(t, func(t *testing.T, disk string) string {
		out := withEarlierReport(t, t.TempDir())
		t.Setenv("TMPDIR", disk)
		return out
	})
}

// onFullDisk calls arrange to put something on the small disk, and to get the folder for --out.
func onFullDisk(t *testing.T, arrange func(t *testing.T, disk string) string) {
	smalldisk.Run(t, diskSize, func(disk string) {
		for name, shortage := range shortages {
			t.Run(name, func(t *testing.T) {
				out := arrange(t, disk)
				if shortage.from == "" {
					fill(t, disk, shortage.room)
				}
				running := typedPut.start(t, nil, "--out", out)
				if shortage.from != "" {
					running.AwaitOutput(t, shortage.from)
					fill(t, disk, shortage.room)
				}
				outcome := running.Finish(t)
				if !replacedEarlier(t, outcome) {
					outcome.WantExit(t, 3)
				} else if typedPut.wantNothingFalse(t, outcome) == 0 {
					return
				}
				outcome.WantOutput(t, "no space left")
			})
		}
	})
	figure(t, "%d runs, each right, or inconclusive and saying why", len(shortages))
}

func fill(t *testing.T, disk string, room int64) {
	ballast, err := os.Create(filepath.Join(disk, "ballast"))
	must(t, err)
	defer ballast.Close()
	t.Cleanup(func() { os.Remove(ballast.Name()) })
	written, err := ballast.Write(make([]byte, diskSize+1))
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	must(t, ballast.Truncate(int64(written)-room))
}
