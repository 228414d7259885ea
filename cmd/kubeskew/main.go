// Command kubeskew tests whether a Kubernetes tool damages objects that are newer than it is.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/kind"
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
	// These take over in the helper processes that re-run this program.
	tool.Main()
	kind.Main()
	os.Exit(execute())
}

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	cobra.EnableCommandSorting = false
	err := rootCommand().ExecuteContext(ctx)
	if err == nil {
		return exitPass
	}
	exit := exitError{code: exitUsage, cause: err}
	if errors.As(err, &exit); errors.Is(err, matrix.ErrMachine) {
		exit.code = exitInconclusive
	}
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, "kubeskew:", exit.cause)
	}
	return exit.code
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
