// Command kubeskew tests whether a Kubernetes tool damages objects that are newer than it is.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/matrix"
	"github.com/kubeskew/kubeskew/framework/tool"
)

// The exit codes of every command.
const (
	exitPass         = 0
	exitFail         = 1
	exitUsage        = 2
	exitInconclusive = 3
)

// exitError ends the program with a code. Any other error is bad usage.
type exitError struct {
	code int
	// cause is nil when the command has already printed what went wrong.
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit %d", e.code)
	}
	return e.cause.Error()
}

func main() {
	// This takes over in the helper processes that re-run this program.
	tool.Main()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	cobra.EnableCommandSorting = false
	root := rootCommand()
	root.SetErr(redactingFile{os.Stderr})
	silenceLibraries()
	exit := execute(ctx, root, os.Stdout)
	if exit.cause != nil {
		fmt.Fprintln(root.ErrOrStderr(), "kubeskew:", exit.cause)
	}
	stop()
	os.Exit(exit.code)
}

// silenceLibraries drops what they print on their own, such as kustomize's advice on a tool's manifests.
// A worker's output goes to its log, and stays. A panic does not go through os.Stderr.
func silenceLibraries() {
	if len(os.Args) > 1 && os.Args[1] == workerCommandName {
		return
	}
	if discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = discard
	}
}

func execute(ctx context.Context, root *cobra.Command, stdout io.Writer) exitError {
	return exitOf(untilInterrupted(ctx, func(ctx context.Context) error {
		output := &checkedWriter{Writer: stdout}
		root.SetOut(output)
		return output.explain(root.ExecuteContext(ctx))
	}))
}

func exitOf(err error) exitError {
	if err == nil {
		return exitError{code: exitPass}
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		exit = exitError{code: exitUsage, cause: err}
	}
	if errors.Is(err, matrix.ErrMachine) {
		exit.code = exitInconclusive
	}
	return exit
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "kubeskew",
		Short:         "Find out whether a Kubernetes tool damages objects that are newer than it is",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	addCommands(root)
	return root
}
