package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// peakMemory samples the resident sets of the parent and its workers, in MB, through a whole matrix.
func (b *bench) peakMemory(ctx context.Context) (peak float64, err error) {
	done := make(chan error, 1)
	go func() {
		_, err := b.timeSpecimen(ctx, &b.patching, 1, nil, "--parallel", "2")
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return peak, err
		case <-time.After(100 * time.Millisecond):
		}
		now, err := b.residentMB()
		if err != nil {
			return 0, errors.Join(err, <-done)
		}
		peak = max(peak, now)
	}
}

func (b *bench) residentMB() (float64, error) {
	listing, err := exec.Command("ps", "-A", "-o", "pid=,ppid=,rss=,comm=").Output()
	parents, kilobytes := map[int]int{}, map[int]int{}
	for line := range strings.Lines(string(listing)) {
		var pid, parent, rss int
		var name string
		if _, err := fmt.Sscan(line, &pid, &parent, &rss, &name); err == nil {
			if parents[pid] = parent; filepath.Base(name) == filepath.Base(b.kubeskew) {
				kilobytes[pid] = rss
			}
		}
	}
	total := 0
	for pid, size := range kilobytes {
		for pid > 1 && pid != os.Getpid() {
			pid = parents[pid]
		}
		if pid == os.Getpid() {
			total += size
		}
	}
	return float64(total) * 1024 / 1e6, err
}
