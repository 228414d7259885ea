package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/matrix"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
)

func rejudgeCommand() *cobra.Command {
	var mended, out string
	cmd := &cobra.Command{
		Use:   "rejudge DIR [--profile FILE] --out DIR",
		Short: "Judge a report's recordings again, with no cluster",
		Long: `Judge the recordings in a report's folder again, with no cluster and no tool.

With --profile, see what a change to owns, expect or unsupported does to the verdict.
A change to k8s shows in what the report claims, and the versions stay those that ran.
A change to watch is for the next run: the report keeps the time for which the tool was observed.
Any other change to the profile needs a new run. The exit codes are those of run.`,
		Example: "  kubeskew rejudge kubeskew-report --profile kubeskew.yaml --out mended-report",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			earlier, err := result.Read(args[0])
			if err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return exitError{exitInconclusive, err}
			}
			folder, err := matrix.OpenFolder(out, cmd.ErrOrStderr(), earlier.ClusterDirs()...)
			if err != nil {
				return fmt.Errorf("--out: %w", err)
			}
			defer folder.Discard()
			rejudging := matrix.Rejudging{Earlier: earlier, Worker: []string{self, workerCommandName}, Root: folder.Draft, Secrets: knownSecrets}
			outcome, err := rejudging.Run(cmd.Context(), mended)
			if cmd.Context().Err() != nil {
				return exitError{exitInconclusive, err}
			} else if err != nil {
				return err
			}
			// This build gave the verdict. The catalogue's version stays as it was, since the recorded fixtures came from it.
			outcome.Suite.Version = version()
			if outcome.Suite.Digest, err = artifact.OfPath(self); err != nil {
				return exitError{exitInconclusive, err}
			}
			return showReport(cmd, outcome, publish(folder, outcome))
		},
	}
	cmd.Flags().StringVar(&mended, "profile", "", "the profile's `FILE`, with other owns, expect or unsupported (default: the one that ran)")
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` for the new report")
	addVerboseFlag(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}
