package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/audit"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func auditCommand() *cobra.Command {
	var (
		options             audit.Options
		cluster             existing.Target
		labels, annotations []string
		asJSON              bool
	)
	command := &cobra.Command{
		Use:   "audit --kubeconfig FILE --namespace NAME",
		Short: "Find the fields that a cluster's admission webhooks damage, without writing to it",
		Long: `Send the fixtures through a cluster's admission chain as dry runs, and report the fields
that do not survive. They get the labels that each webhook's objectSelector wants.
Nothing is stored in the cluster.

It exits 1 if a field was damaged, and 3 if none was but something could not be told,
as when no webhook was called, or a matching one sees only UPDATE.`,
		Example: `  kubeskew audit --kubeconfig ~/.kube/config --namespace shop --label example.com/inject=true`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if cluster.Kubeconfig == "" || options.Namespace == "" {
				return errors.New("--kubeconfig and --namespace are needed: audit picks no cluster or namespace by itself")
			}
			if options.Labels, err = profile.ParseSettings(labels); err != nil {
				return fmt.Errorf("--label: %w", err)
			}
			if options.Annotations, err = profile.ParseSettings(annotations); err != nil {
				return fmt.Errorf("--annotation: %w", err)
			}
			if options.Config, err = cluster.RESTConfig(); err != nil {
				return err
			}
			found, err := audit.Run(command.Context(), options)
			if errors.Is(err, audit.ErrUsage) {
				return err
			}
			if err != nil {
				return exitError{exitInconclusive, errors.New(display.Printable(err.Error()))}
			}
			if err := printAnswer(command.OutOrStdout(), found, asJSON); err != nil {
				return err
			}
			return exitFor(found.Verdict)
		},
	}
	flags := command.Flags()
	addClusterFlags(command, &cluster)
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "the `name` of a namespace that exists, and that the webhooks watch")
	flags.StringArrayVar(&labels, "label", nil, "a `key=value` label for the fixtures and their pods, to opt in to a webhook (repeatable)")
	flags.StringArrayVar(&annotations, "annotation", nil, "a `key=value` annotation for the fixtures and their pods, to opt in to a webhook (repeatable)")
	flags.BoolVar(&options.Strict, "strict", false, "make warnings failures")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func addClusterFlags(command *cobra.Command, cluster *existing.Target) {
	command.Flags().StringVar(&cluster.Kubeconfig, "kubeconfig", "", "the `file` that names the cluster")
	command.Flags().StringVar(&cluster.Context, "context", "", "the `name` of a context in that file (default its current one)")
}
