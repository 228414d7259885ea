package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/matrix"
)

// holdKept waits for Ctrl-C, since no cluster or tool of ours outlives the command.
func (r *runner) holdKept(ctx context.Context) error {
	if r.kept == nil {
		return nil
	}
	if err := errors.Join(offer(ctx, r.flags.cmd.OutOrStdout(), r.kept), r.kept.Stop(context.WithoutCancel(ctx))); err != nil {
		return exitError{exitInconclusive, err}
	}
	return nil
}

func offer(ctx context.Context, out io.Writer, kept *matrix.Kept) error {
	dir, remove, err := process.TempDir("kubeskew-kept-")
	if err != nil {
		return err
	}
	defer remove()
	kubeconfig, err := kept.WriteKubeconfig(dir)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nKubernetes %s is still up, with its fixtures:\n  export KUBECONFIG=%s\n", kept.Info().ServerVersion, kubeconfig)
	prompt := sync.OnceFunc(func() {
		if kept.Info().Shared {
			fmt.Fprintln(out, "Press Ctrl-C when you are done, then run kubeskew clean on that cluster.")
		} else {
			fmt.Fprintln(out, "Press Ctrl-C to stop it.")
		}
	})
	if kept.NeedsTool() {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		err = kept.RunTool(ctx, []string{self, workerCommandName, "--hold"}, dir, func() {
			fmt.Fprintf(out, "The tool is at work in that kubeconfig's namespace. Its log is %s\n", filepath.Join(dir, "tool.log"))
			prompt()
		})
		if err != nil {
			fmt.Fprintln(out, "The tool is not running:")
			for line := range strings.SplitSeq(knownSecrets.Hide(err.Error()), "\n") {
				fmt.Fprintln(out, " ", display.Line(line))
			}
		}
	}
	prompt()
	<-ctx.Done()
	return nil
}
