package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/owner"
	"github.com/kubeskew/kubeskew/framework/matrix"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

func compareBuildsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare-builds PROFILE --from NAME=VALUE --to NAME=VALUE",
		Short: "Find out whether a new build of a tool is safe to roll out",
		Long: `Run two builds of a tool over the matrix, and list what was fixed and what regressed.
Then swap the old build for the new on a settled cluster of the newest version, and
fail if a pod template changes. The reports go to from/, to/ and swap/ in --out.

Exit codes: 0 safe, 1 a regression or a surprise rollout, 2 bad usage, 3 inconclusive.`,
		Example: "  kubeskew compare-builds kubeskew.yaml --from binary=bin/old --to binary=bin/new",
		Args:    cobra.ExactArgs(1),
	}
	flags := addRunFlags(cmd)
	from := cmd.Flags().StringArray("from", nil, "the `NAME=VALUE` that selects the old build")
	to := cmd.Flags().StringArray("to", nil, "the `NAME=VALUE` that selects the new build")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		if len(*from) == 0 || len(*to) == 0 {
			return errors.New("name both builds, as in --from binary=bin/old --to binary=bin/new")
		}
		if err := flags.validate(); err != nil {
			return err
		}
		var builds []*planned
		for _, settings := range [][]string{*from, *to} {
			build, err := flags.plan(ctx, args[0], slices.Concat(flags.set, settings))
			if err != nil {
				return err
			}
			defer build.Release()
			builds = append(builds, build)
		}
		runner, err := flags.runner(ctx, builds[1].Plan.Profile.K8s)
		if err != nil {
			return err
		}
		for _, name := range []string{"from", "to", "swap"} {
			if err := matrix.CheckFolder(filepath.Join(flags.out, name), runner.clusterDirs()...); err != nil {
				return fmt.Errorf("--out: %w", err)
			}
		}

		var reports []*result.Report
		for i, name := range []string{"from", "to"} {
			fmt.Fprintf(cmd.ErrOrStderr(), "The build of --%s:\n", name)
			outcome, err := runner.run(ctx, builds[i], filepath.Join(flags.out, name))
			if err != nil {
				return err
			}
			reports = append(reports, outcome)
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "The swap:")
		runner.versions = runner.versions[len(runner.versions)-1:]
		swapping := swapOf(builds[0], builds[1], flags.swapCommand(args[0], *from, *to))
		if err := swapping.listSpecs(); err != nil {
			return err
		}
		swap, err := runner.run(ctx, swapping, filepath.Join(flags.out, "swap"))
		if err != nil {
			return err
		}

		comparison := result.Compare(reports[0], reports[1])
		verdict := worstOf(comparison.Verdict(), swap.Verdict)
		report.Builds(out, comparison, swap, verdict, styleOf(cmd))
		return exitFor(verdict)
	}
	return cmd
}

func swapOf(old, next *planned, command []string) *planned {
	swap := *next
	swap.command, swap.Plan.Predecessor = command, &old.Plan.Build
	swap.Plan.Inherited, swap.Plan.Checks = next.Plan.Checks, ""
	swap.Plan.RunID = owner.NewID()
	return &swap
}

func (f *runFlags) swapCommand(source string, from, to []string) []string {
	command := f.rerunCommand(source, f.set)
	command[1] = f.cmd.Name()
	for _, setting := range from {
		command = append(command, "--from", setting)
	}
	for _, setting := range to {
		command = append(command, "--to", setting)
	}
	return command
}

func worstOf(verdicts ...result.Outcome) result.Outcome {
	for _, worst := range []result.Outcome{result.Fail, result.Inconclusive} {
		if slices.Contains(verdicts, worst) {
			return worst
		}
	}
	return result.Pass
}
