package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestAnInterruptEndsACommandThatWaitsForInput(t *testing.T) {
	mustCleanUp.Store(false)
	input, typist := io.Pipe()
	defer typist.Close()
	root := rootCommand()
	root.SetIn(input)
	root.SetArgs([]string{"inspect", "-"})
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(typist, "kind: ")
		interrupt()
	}()
	NewWithT(t).Expect(execute(ctx, root, io.Discard)).To(Equal(errInterrupted))
}

func TestAnInterruptWaitsForClustersToBeStopped(t *testing.T) {
	defer mustCleanUp.Store(false)
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		err := untilInterrupted(ctx, func(context.Context) error {
			mustCleanUp.Store(true)
			interrupt()
			time.Sleep(time.Minute)
			return exitError{code: exitFail}
		})
		NewWithT(t).Expect(err).To(Equal(exitError{code: exitFail}))
	})
}

func TestOutputThatCannotBeWrittenIsAnError(t *testing.T) {
	g, dir := NewWithT(t), savedShard(t, "1.30")
	reader, broken := io.Pipe()
	g.Expect(reader.Close()).To(Succeed())
	for _, args := range [][]string{{"report", dir}, {"report", dir, "--format", "html"}, {"diff", dir, dir}, {"fields"}, {"profiles"}} {
		root := rootCommand()
		root.SetArgs(args)
		exit := execute(t.Context(), root, broken)
		g.Expect(exit.code).To(Equal(exitInconclusive), "%q", args)
		g.Expect(exit.cause).To(MatchError(io.ErrClosedPipe))
	}
}

func TestAMissingArgumentIsNamed(t *testing.T) {
	g := NewWithT(t)
	g.Expect(expectExit(t, exitUsage, "run")).To(And(ContainSubstring("kubeskew run PROFILE"), ContainSubstring("run reloader")))
	g.Expect(expectExit(t, exitUsage, "diff", "one")).To(ContainSubstring("kubeskew diff OLD NEW"))
}

func TestRunFindsTheProfileThatInitWrote(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	g.Expect(expectExit(t, exitUsage, "run", ".")).To(ContainSubstring("no profile at kubeskew.yaml"))
	expectExit(t, exitPass, "init", "filter")
	// Only a profile that was read has checks to look through.
	g.Expect(expectExit(t, exitUsage, "run", ".", "--checks", "nonesuch")).To(ContainSubstring("names no check"))
}

func TestMoreFixturesThanAReportHoldsAreRefused(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	expectExit(t, exitPass, "init", "filter")
	var manifests strings.Builder
	for i := range 4200 {
		fmt.Fprintf(&manifests, "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: app-%d}, "+
			"spec: {template: {spec: {containers: [{name: app, image: app}]}}}}\n", i)
	}
	file := filepath.Join(t.TempDir(), "many.yaml")
	g.Expect(os.WriteFile(file, []byte(manifests.String()), 0o644)).To(Succeed())
	output := expectExit(t, exitUsage, "run", "kubeskew.yaml", "--fixtures", file, "--assets", "no/such/folder")
	g.Expect(output).To(ContainSubstring("a report holds 4096 checks"))
}
