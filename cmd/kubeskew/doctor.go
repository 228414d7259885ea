package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/doctor"
	"github.com/kubeskew/kubeskew/framework/display"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Say what this machine lacks, and how to get it", Args: cobra.NoArgs}
	openStore := addAssetsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		store, err := openStore()
		if err != nil {
			return err
		}
		cacheDir, err := binaries.CacheDir()
		if err != nil {
			return err
		}
		findings := doctor.Examine(cmd.Context(), store, cacheDir)
		if cmd.Context().Err() != nil {
			return exitError{exitInconclusive, errors.New("interrupted")}
		}
		var failure error
		for _, finding := range findings {
			label := fmt.Sprintf("%-8s %-17s", finding.State, finding.Subject)
			for line := range strings.Lines(finding.Detail + "\n" + finding.Remedy) {
				fmt.Fprintf(cmd.OutOrStdout(), "%-26s %s\n", label, display.Printable(strings.TrimSpace(line)))
				label = ""
			}
			if finding.State == doctor.Missing {
				failure = exitError{code: exitInconclusive}
			}
		}
		return failure
	}
	return cmd
}
