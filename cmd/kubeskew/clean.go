package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/owner"
)

func cleanCommand() *cobra.Command {
	var (
		engine string
		target existing.Target
		dead   []string
	)
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove the kind clusters, or the objects in an existing cluster, that killed runs left",
		Long: `Remove the kind clusters that kubeskew made and whose process is gone.
With --kubeconfig, remove instead what such runs left in that cluster.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			holdings, unlisted, err := findHoldings(cmd, engine, target)
			if err != nil {
				return err
			}
			err = removeLeftovers(cmd.Context(), cmd.OutOrStdout(), holdings, dead)
			if len(unlisted) > 0 {
				unsearched := errors.New("not searched, because the cluster would not list them: " + strings.Join(unlisted, ", "))
				return exitError{exitInconclusive, errors.Join(err, unsearched)}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&engine, "engine", "", "docker, podman or nerdctl (default: all that are running)")
	flags.StringVar(&target.Kubeconfig, "kubeconfig", "", "clean the cluster that this `FILE` names")
	flags.StringVar(&target.Context, "context", "", "the context in that file (default: its current one)")
	flags.StringArrayVar(&dead, "run", nil, "take the run `ID` for dead, although it was started on another machine")
	cmd.MarkFlagsMutuallyExclusive("engine", "kubeconfig")
	return cmd
}

func findHoldings(cmd *cobra.Command, engine string, target existing.Target) (holdings []owner.Holding, unlisted []string, err error) {
	if cmd.Flags().Changed("kubeconfig") {
		holdings, unlisted, err := existing.Holdings(cmd.Context(), target)
		return holdings, unlisted, inconclusiveIfUnreachable(err)
	}
	if target.Context != "" {
		return nil, nil, errors.New("--context needs --kubeconfig")
	}
	if err := kind.CheckEngineName(engine); err != nil {
		return nil, nil, err
	}
	if holdings, err = kind.Holdings(cmd.Context(), engine); err != nil {
		return nil, nil, exitError{exitInconclusive, fmt.Errorf("cannot look for kind clusters: %w", err)}
	}
	return holdings, nil, nil
}

func removeLeftovers(ctx context.Context, out io.Writer, holdings []owner.Holding, dead []string) error {
	var failures []error
	removed := 0
	kept := map[string]bool{}
	for _, holding := range holdings {
		state := owner.StateOf(holding.Owner)
		if state == owner.Gone || state != owner.Running && slices.Contains(dead, holding.Owner) {
			if err := holding.Remove(ctx); err != nil {
				failures = append(failures, fmt.Errorf("removing %s: %w", holding.Name, err))
				continue
			}
			removed++
			fmt.Fprintln(out, "Removed", holding.Name)
			continue
		}
		if kept[holding.Owner] {
			continue
		}
		kept[holding.Owner] = true
		if state == owner.Running {
			fmt.Fprintf(out, "Kept run %s: its process is running\n", holding.Owner)
		} else {
			fmt.Fprintf(out, "Kept run %[1]s: it was not started here. If it is over, add --run %[1]s\n", holding.Owner)
		}
	}
	if len(failures) > 0 {
		return exitError{exitInconclusive, errors.Join(failures...)}
	}
	if removed == 0 {
		fmt.Fprintln(out, "Nothing to remove.")
	}
	return nil
}
