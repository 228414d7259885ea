package main

import (
	"errors"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/inspect"
)

func inspectCommand() *cobra.Command {
	var (
		options       inspect.Options
		k8s, platform string
		asJSON        bool
	)
	command := &cobra.Command{
		Use:   "inspect TARGET...",
		Short: "List the fields that a tool's client library is too old to know, or that a CRD prunes",
		Long: `List the fields that a tool's client library is too old to know. That is a risk, not a verdict.
For a CRD that embeds parts of a pod, a Service or a claim, list the fields that it prunes. That is a verdict.

A target is a Go binary, a go.mod file, an image reference, an image archive, or manifests
that name images or hold CRDs ("-" for standard input). Nothing is run, and no cluster is contacted.

It exits 0 whatever the risk, 1 if a CRD fails, and 3 if an image or a CRD could not be read.`,
		Example: `  kubeskew inspect ghcr.io/example/operator:v1.2.0 --k8s 1.33
  kubeskew inspect config/crd/bases
  helm template ./chart | kubeskew inspect - --workloads workloads.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, targets []string) (err error) {
			options.Targets, options.Stdin = targets, command.InOrStdin()
			if options.K8s, err = clusters.ParseVersion(k8s); err != nil {
				return fmt.Errorf("--k8s: %w", err)
			}
			if platform != "" {
				if options.Platform, err = v1.ParsePlatform(platform); err != nil {
					return fmt.Errorf("--platform: %w", err)
				}
			}
			report, err := inspect.Run(command.Context(), options)
			if err != nil {
				return err
			}
			if err := printAnswer(command.OutOrStdout(), report, asJSON); err != nil {
				return err
			}
			switch {
			case report.Verdict == inspect.Fail:
				return exitError{code: exitFail}
			case !report.Complete():
				return exitError{exitInconclusive, errors.New("not every image could be read")}
			case report.Verdict == inspect.Inconclusive:
				return exitError{exitInconclusive, errors.New("not every CRD could be read")}
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&k8s, "k8s", clusters.Version{Minor: clusters.NewestMinor}.String(), "the Kubernetes `version` that you are going to")
	flags.StringArrayVar(&options.Workloads, "workloads", nil, "a `file` or folder of your own workloads, to search for those fields (repeatable)")
	flags.StringVar(&platform, "platform", "", "which `os/arch` of a multi-platform image to read (default linux/amd64, or else any Linux)")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
