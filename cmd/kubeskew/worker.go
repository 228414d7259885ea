package main

import (
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/matrix"
	_ "github.com/kubeskew/kubeskew/suites" // its specs register themselves
	"github.com/kubeskew/kubeskew/suites/spec"
)

const workerCommandName = "internal-worker"

func workerCommand() *cobra.Command {
	var hold bool
	cmd := &cobra.Command{
		Use:    workerCommandName,
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			mustCleanUp.Store(true)
			// A tool that inherited the pipe could hold it open, or write results into it.
			syscall.CloseOnExec(matrix.EventsFD)
			work := spec.Run
			if hold {
				work = matrix.HoldTool
			}
			return matrix.Work(cmd.Context(), cmd.InOrStdin(), os.NewFile(matrix.EventsFD, "events"), work)
		},
	}
	cmd.Flags().BoolVar(&hold, "hold", false, "run the tool on a kept cluster")
	return cmd
}
