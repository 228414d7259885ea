package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/matrix"
	"github.com/kubeskew/kubeskew/framework/outputdir"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

func mergeCommand() *cobra.Command {
	var out, k8s string
	var backends []string
	cmd := &cobra.Command{
		Use:   "merge DIR... --out DIR",
		Short: "Join the reports of a CI matrix into one",
		Long: `Join reports of one tool build and profile, with their logs and evidence.

Name the whole matrix with --k8s and --backend, so that a job which left no report
makes the verdict inconclusive. The exit code follows the verdict.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			versions, err := optionalVersions("--k8s", k8s)
			if err != nil {
				return err
			}
			for _, backend := range backends {
				if err := checkBackendName(backend); err != nil {
					return err
				}
			}
			shards, err := readReports(args)
			if err != nil {
				return err
			}
			merged, moves, err := result.Merge(shards)
			if err != nil {
				return err
			}
			judge.AcrossVersions(merged.Results)
			merged.Expect(versions, backends)
			merged.Finish()
			if err := saveMerged(out, cmd.ErrOrStderr(), merged, shards, moves); err != nil {
				return err
			}
			report.Terminal(cmd.OutOrStdout(), merged, styleOf(cmd))
			return exitFor(merged.Verdict)
		},
	}
	addVerboseFlag(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` for the merged report")
	cmd.Flags().StringVar(&k8s, "k8s", "", "the `VERSIONS` that must be there, such as 1.23-1.34")
	cmd.Flags().StringSliceVar(&backends, "backend", nil, "the back ends that must be there, such as apiserver,kind")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func saveMerged(dir string, log io.Writer, merged *result.Report, shards []*result.Report, moves []result.Move) error {
	for _, shard := range shards {
		if outputdir.SameFile(shard.Folder, dir) {
			return fmt.Errorf("%s is one of the shards: the merged report needs a folder of its own", dir)
		}
	}
	folder, err := matrix.OpenFolder(dir, log, merged.ClusterDirs()...)
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	defer folder.Discard()
	if err := report.Gather(folder.Draft, shards, moves); err != nil {
		return err
	}
	return folder.Publish(merged)
}

// optionalVersions gives the versions in a flag's value as reports write them.
func optionalVersions(flag, value string) ([]string, error) {
	if value == "" {
		return nil, nil
	}
	versions, err := clusters.ParseVersions(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	var names []string
	for _, version := range versions {
		names = append(names, version.String())
	}
	return names, nil
}
