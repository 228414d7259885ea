package main

import (
	"errors"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect"
	"github.com/kubeskew/kubeskew/framework/display"
)

func inspectCommand() *cobra.Command {
	var (
		options             inspect.Options
		k8s, from, platform string
		cluster             existing.Target
		asJSON              bool
	)
	command := &cobra.Command{
		Use:   "inspect [TARGET...] [--kubeconfig FILE]",
		Short: "List the add-ons to deal with before an upgrade",
		Long: `List the add-ons whose client library is too old for a Kubernetes version, one to a line. Those that
may drop a field which you use come first. That is a risk, not a verdict.
List the API versions in the manifests that this Kubernetes no longer has.
For a CRD that embeds parts of a pod, a Service or a claim, list the fields that it prunes. That is a verdict.

A target is a Go binary, a go.mod file, an image reference, an image archive, a chart, a
kustomization, or manifests ("-" for standard input). With --kubeconfig, the add-ons, CRDs and
workloads are read from a cluster. No add-on is run, and nothing is written.

It exits 0 whatever the risk, 1 if a CRD fails, and 3 if an image, a CRD or the cluster could not be read.`,
		Example: `  kubeskew inspect --kubeconfig ~/.kube/config --k8s 1.34
  kubeskew inspect ghcr.io/example/operator:v1.2.0 --from 1.30 --k8s 1.33
  helm template ./chart | kubeskew inspect - --workloads workloads.yaml`,
		RunE: func(command *cobra.Command, targets []string) (err error) {
			options.Targets, options.Stdin = targets, command.InOrStdin()
			if options.From, options.K8s, err = parseUpgrade(from, k8s); err != nil {
				return err
			}
			if command.Flags().Changed("kubeconfig") || cluster.Context != "" {
				if options.Cluster, err = cluster.RESTConfig(); err != nil {
					return err
				}
			} else if len(targets) == 0 {
				return errors.New("name a target, or a cluster with --kubeconfig")
			}
			if platform != "" {
				if options.Platform, err = v1.ParsePlatform(platform); err != nil {
					return fmt.Errorf("--platform: %w", err)
				}
			}
			found, err := inspect.Run(command.Context(), options)
			if errors.Is(err, inspect.ErrCluster) {
				return exitError{exitInconclusive, errors.New(display.Printable(err.Error()))}
			} else if err != nil {
				return errors.New(display.Printable(err.Error()))
			}
			if err := printAnswer(command.OutOrStdout(), found, asJSON); err != nil {
				return err
			}
			switch {
			case found.Verdict == inspect.Fail:
				return exitError{code: exitFail}
			case !found.Complete():
				return exitError{exitInconclusive, errors.New("not every image, or not all of the cluster, could be read")}
			case found.Verdict == inspect.Inconclusive:
				return exitError{exitInconclusive, errors.New("not every CRD could be read")}
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&k8s, "k8s", clusters.Version{Minor: clusters.NewestMinor}.String(), "the Kubernetes `version` that you are going to")
	flags.StringVar(&from, "from", "", "the `version` that you are on, to tell new fields from those that it has too (default: the cluster's)")
	addClusterFlags(command, &cluster)
	flags.StringArrayVar(&options.Workloads, "workloads", nil, "a `file` or folder of your own workloads, to search for those fields (repeatable)")
	flags.StringVar(&platform, "platform", "", "which `os/arch` of a multi-platform image to read (default linux/amd64, or else any Linux)")
	flags.BoolVar(&options.NoPull, "no-pull", false, "pull no image; read only those in the archives that are named")
	flags.BoolVarP(&options.Verbose, "verbose", "v", false, "also print each program's fields, gated ones too, its access, and all that was skipped")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func parseUpgrade(fromText, toText string) (from, to clusters.Version, err error) {
	if to, err = clusters.ParseVersion(toText); err != nil {
		if span, spanErr := clusters.ParseVersions(toText); spanErr == nil && len(span) > 1 {
			err = fmt.Errorf("it takes one version; for this upgrade, write --from %s --k8s %s", span[0], span[len(span)-1])
		}
		return from, to, fmt.Errorf("--k8s: %w", err)
	}
	if fromText != "" {
		if from, err = clusters.ParseVersion(fromText); err != nil {
			return from, to, fmt.Errorf("--from: %w", err)
		}
	}
	return from, to, nil
}
