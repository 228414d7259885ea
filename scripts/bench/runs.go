package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/fixtures/specimens"
)

const (
	realTool      = "reloader"
	defaultSettle = 2 * time.Second
)

// timeKubeskew hands each line of progress to seen. Anything but a pass is an error: a broken run may be quick.
func (b *bench) timeKubeskew(ctx context.Context, seen func(line string), args ...string) (float64, error) {
	var output strings.Builder
	cmd := exec.CommandContext(ctx, b.kubeskew, args...)
	cmd.Stdout = &output
	progress, err := cmd.StderrPipe()
	if err != nil {
		return 0, err
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	var log strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(progress, &log)); lines.Scan(); {
		if seen != nil {
			seen(lines.Text())
		}
	}
	if err := cmd.Wait(); err != nil {
		return 0, fmt.Errorf("%w\n%s%s", err, log.String(), output.String())
	}
	return time.Since(began).Seconds(), nil
}

func (b *bench) timeRun(ctx context.Context, seen func(string), args ...string) (float64, error) {
	return b.timeKubeskew(ctx, seen, slices.Concat([]string{"run", "--out", filepath.Join(b.scratch, "report"), "--parallel", strconv.Itoa(b.parallel)}, args)...)
}

func (b *bench) command(name string) func(context.Context) (float64, error) {
	return func(ctx context.Context) (float64, error) { return b.timeKubeskew(ctx, nil, name) }
}

func (b *bench) realToolMatrix(ctx context.Context) (float64, error) {
	return b.timeRun(ctx, nil, realTool)
}

func (b *bench) specimenMatrix(ctx context.Context) (float64, error) {
	return b.timeSpecimen(ctx, 1, nil)
}

// timeSpecimen runs the patching controller on the eight workload kinds, with this many copies of every fixture.
func (b *bench) timeSpecimen(ctx context.Context, copies int, seen func(string), args ...string) (float64, error) {
	text, err := os.ReadFile(specimens.Profile("controller"))
	if err != nil {
		return 0, err
	}
	text = append(regexp.MustCompile(`(?m)^kinds:.*\n`).ReplaceAll(text, nil), "variants:\n"...)
	for i := range copies {
		text = fmt.Appendf(text, "  - name: copy-%d\n", i)
	}
	profile := filepath.Join(b.scratch, "specimen.yaml")
	if err := os.WriteFile(profile, text, 0o600); err != nil {
		return 0, err
	}
	return b.timeRun(ctx, seen, slices.Concat([]string{profile, "--set", "binary=" + b.specimen}, args)...)
}

// fixtures times one version from its first fixture to its verdict, less the quiet period.
func (b *bench) fixtures(copies int) func(context.Context) (float64, error) {
	return func(ctx context.Context) (float64, error) {
		var first, last time.Time
		_, err := b.timeSpecimen(ctx, copies, func(line string) {
			if last = time.Now(); strings.HasSuffix(line, " testing") {
				first = last
			}
		}, "--k8s", newest.String(), "--checks", "preserve")
		if err == nil && first.IsZero() {
			err = errors.New("the progress never said that testing began")
		}
		return (last.Sub(first) - defaultSettle).Seconds(), err
	}
}

// peakMemory samples the resident sets of the parent and its workers, in MB, through a whole matrix.
func (b *bench) peakMemory(ctx context.Context) (peak float64, err error) {
	done := make(chan error, 1)
	go func() {
		_, err := b.timeSpecimen(ctx, 1, nil, "--parallel", "2")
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
