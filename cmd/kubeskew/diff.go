package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what was fixed and what regressed between two reports",
		Long: `Show what was fixed and what regressed. OLD and NEW are each a report.json or its folder.

Exits with 1 if NEW has a failure that OLD lacks, and with 3 if that could not be told.`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			reports, err := readReports(args)
			if err != nil {
				return err
			}
			if earlier, later := reports[0].Tool.Name, reports[1].Tool.Name; earlier != later {
				return fmt.Errorf("the reports are on different tools, %q and %q", earlier, later)
			}
			comparison := result.Compare(reports[0], reports[1])
			report.Comparison(cmd.OutOrStdout(), comparison, styleOf(cmd))
			return exitFor(comparison.Verdict())
		},
	}
	addVerboseFlag(cmd)
	return cmd
}

func readReports(paths []string) ([]*result.Report, error) {
	var reports []*result.Report
	for _, path := range paths {
		r, err := result.Read(path)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return reports, nil
}
