package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/display"
)

func versionsCommand() *cobra.Command {
	cmd := versionsSubcommand("versions", "List the Kubernetes versions and where each API server comes from", listVersions)
	cmd.Flags().Bool("json", false, "print one line of JSON, fit for a CI matrix")
	cmd.Flags().Bool("controllers", false, "list the controller managers in place of the API servers")

	pull := versionsSubcommand("pull", "Fetch API servers into the cache ahead of a run", pullVersions)
	pull.Flags().Bool("controllers", false, "fetch the controller managers too, for a profile with controllers: true")

	prune := versionsSubcommand("prune", "Remove damaged and superseded API servers and controller managers from the cache", pruneVersions)
	prune.Flags().Bool("all", false, "remove sound and current ones too")
	prune.Flag("k8s").DefValue, prune.Flag("k8s").Usage = "", "only these `VERSIONS` (default: all that are cached)"

	cmd.AddCommand(pull, prune)
	return cmd
}

func versionsSubcommand(name, short string, run func(*cobra.Command, *binaries.Store, []clusters.Version) error) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	k8s := cmd.Flags().String("k8s", fmt.Sprintf("1.%d-1.%d", clusters.OldestMinor, clusters.LastDefaultMinor),
		"the `VERSIONS`: 1.30, v1.30.3, 1.23,1.30, a range, latest or all")
	openStore := addAssetsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		versions, err := clusters.ParseVersions(*k8s)
		if err != nil {
			return fmt.Errorf("--k8s: %w", err)
		}
		store, err := openStore()
		if err != nil {
			return err
		}
		return run(cmd, store, versions)
	}
	return cmd
}

// listedVersion is an item of `versions --json`.
type listedVersion struct {
	K8s     string `json:"k8s"`
	Ready   bool   `json:"ready"`
	Release string `json:"release"`
	Source  string `json:"source"`
	Path    string `json:"path"`
}

func listVersions(cmd *cobra.Command, store *binaries.Store, versions []clusters.Version) error {
	locate := store.Locate
	if controllers, _ := cmd.Flags().GetBool("controllers"); controllers {
		locate = store.LocateControllerManager
	}
	var listed []listedVersion
	for _, version := range versions {
		binary := locate(version)
		listed = append(listed, listedVersion{version.String(), binary.Path != "", binary.Release.String(), binary.Source, binary.Path})
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(listed)
	}
	table := display.NewTable("K8S", "RELEASE", "SOURCE", "PATH")
	for _, item := range listed {
		switch {
		case item.Source == "":
			item.Source, item.Path = "none", "(see kubeskew doctor)"
		case !item.Ready:
			item.Path = "(not fetched yet)"
		}
		table.Add(item.K8s, item.Release, item.Source, item.Path)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), table.Columns(2))
	if !cmd.Flags().Changed("k8s") {
		tellOfNewerVersions(cmd.ErrOrStderr())
	}
	return err
}

// versionProgress prints a version's steps as plain lines, which CI logs keep.
func versionProgress(w io.Writer, turn *sync.Mutex, version clusters.Version) clusters.Progress {
	return func(message string) {
		turn.Lock()
		defer turn.Unlock()
		fmt.Fprintf(w, "%s: %s\n", version, display.Printable(message))
	}
}

func pullVersions(cmd *cobra.Command, store *binaries.Store, versions []clusters.Version) error {
	controllers, _ := cmd.Flags().GetBool("controllers")
	failures := make([]error, len(versions))
	var turn sync.Mutex
	var pulls sync.WaitGroup
	for i, version := range versions {
		pulls.Go(func() {
			progress := versionProgress(cmd.ErrOrStderr(), &turn, version)
			tell := func(binary binaries.Binary, err error) {
				if failures[i] = err; err == nil {
					versionProgress(cmd.OutOrStdout(), &turn, version)(fmt.Sprintf("ready: %s (%s)", binary.Path, binary.Source))
				}
			}
			server, err := store.GetForGates(cmd.Context(), version, fixtures.Gates(version.Minor), progress)
			tell(server, err)
			if err == nil && controllers {
				tell(store.ControllerManagerFor(cmd.Context(), version, server, progress))
			}
		})
	}
	pulls.Wait()
	err := errors.Join(failures...)
	if err == nil {
		return nil
	}
	if cmd.Context().Err() != nil {
		err = errors.New("interrupted")
	}
	return exitError{exitInconclusive, err}
}

func pruneVersions(cmd *cobra.Command, store *binaries.Store, versions []clusters.Version) error {
	all, _ := cmd.Flags().GetBool("all")
	if !cmd.Flags().Changed("k8s") {
		versions = store.Cached()
	}
	var freed int64
	for _, version := range versions {
		removed, err := store.Prune(cmd.Context(), version, all, versionProgress(cmd.ErrOrStderr(), new(sync.Mutex), version))
		for _, entry := range removed {
			fmt.Fprintf(cmd.OutOrStdout(), "removed %s (%s)\n", entry.Release, entry.Program)
			freed += entry.Bytes
		}
		if err != nil {
			return exitError{exitInconclusive, err}
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "freed %d MB in %s\n", freed/1e6, filepath.Dir(store.Dir()))
	return nil
}
