package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// completeRun teaches the shell the profiles and flag values of a command that runs a profile.
func completeRun(cmd *cobra.Command) {
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// A shell offers files only where there is nothing else.
		names := slices.DeleteFunc(profiles.Names(), func(name string) bool { return !strings.HasPrefix(name, typed) })
		if files, _ := filepath.Glob(typed + "*"); len(files) > 0 {
			names = nil
		}
		return names, cobra.ShellCompDirectiveDefault
	}
	for flag, values := range map[string]func() []string{
		"backend": func() []string { return backendNames },
		"gates":   func() []string { return []string{plan.AllGates, plan.DefaultGates} },
		"k8s":     versionNames,
		"checks":  checkNames,
		"kinds":   kindNames,
	} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return values(), cobra.ShellCompDirectiveNoFileComp
		}))
	}
}

func versionNames() (names []string) {
	for _, version := range clusters.AllVersions() {
		names = append(names, version.String())
	}
	return append(names, clusters.Latest, clusters.All)
}

func checkNames() []string {
	names := []string{result.PreserveSuite, result.FutureSuite, result.BehaviourSuite, result.RolloutSuite}
	for _, check := range fixtures.Checks() {
		names = append(names, check.ID)
	}
	return names
}

func kindNames() (names []string) {
	for _, kind := range fixtures.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}
