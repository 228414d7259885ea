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
	realTool = "reloader"
	noWatch  = "--watch=0s"
)

var onNewest = "--k8s=" + newest.String()

// A specimen is the controller with one of its faults, and the exit code of a run on it.
type specimen struct {
	program, fault string
	exit           int
}

// timeKubeskew hands each line of progress to seen. Any other exit code is an error: a broken run may be quick.
func (b *bench) timeKubeskew(ctx context.Context, exit int, seen func(line string), args ...string) (float64, error) {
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
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exit {
		return 0, errors.Join(fmt.Errorf("the exit code is not %d\n%s%s", exit, log.String(), output.String()), err)
	}
	return time.Since(began).Seconds(), nil
}

func (b *bench) timeRun(ctx context.Context, exit int, seen func(string), args ...string) (float64, error) {
	return b.timeKubeskew(ctx, exit, seen, slices.Concat([]string{"run", "--out", filepath.Join(b.scratch, "report"), "--parallel", strconv.Itoa(b.parallel)}, args)...)
}

func (b *bench) realToolMatrix(ctx context.Context) (float64, error) {
	return b.timeRun(ctx, 0, nil, realTool, noWatch)
}

func (b *bench) specimenMatrix(ctx context.Context) (float64, error) {
	return b.timeSpecimen(ctx, &b.patching, 1, nil, noWatch, "--out", filepath.Join(b.scratch, "matrix"))
}

// rejudge takes the report of specimenMatrix.
func (b *bench) rejudge(ctx context.Context) (float64, error) {
	return b.timeKubeskew(ctx, 0, nil, "rejudge", filepath.Join(b.scratch, "matrix"), "--out", filepath.Join(b.scratch, "report"))
}

// patchingWith times the patching specimen with these flags.
func (b *bench) patchingWith(args ...string) func(context.Context) (float64, error) {
	return func(ctx context.Context) (float64, error) { return b.timeSpecimen(ctx, &b.patching, 1, nil, args...) }
}

// timeSpecimen runs the controller on the eight workload kinds, with this many copies of every fixture.
func (b *bench) timeSpecimen(ctx context.Context, tool *specimen, copies int, seen func(string), args ...string) (float64, error) {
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
	return b.timeRun(ctx, tool.exit, seen, slices.Concat([]string{profile, "--set", "binary=" + tool.program, "--set", "fault=" + tool.fault}, args)...)
}

// fixtures times one version from its first fixture to its verdict.
func (b *bench) fixtures(tool *specimen, copies int) func(context.Context) (float64, error) {
	return func(ctx context.Context) (float64, error) {
		var first, last time.Time
		_, err := b.timeSpecimen(ctx, tool, copies, func(line string) {
			if last = time.Now(); first.IsZero() && strings.HasSuffix(line, " testing") {
				first = last
			}
		}, onNewest, noWatch, "--verbose")
		if err == nil && first.IsZero() {
			err = errors.New("the progress never said that testing began")
		}
		return last.Sub(first).Seconds(), err
	}
}
