package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
)

// release is set by make dist, and by the action if it builds a tag.
var release string

func version() string {
	info, _ := debug.ReadBuildInfo() // every binary built from a module has it
	return cmp.Or(release, info.Main.Version)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print kubeskew's own version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "kubeskew version %s\n", version())
			fmt.Fprintf(out, "built with %s for %s/%s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH)
			fmt.Fprintf(out, "tests on Kubernetes 1.%d to 1.%d\n", clusters.OldestMinor, clusters.NewestMinor)
		},
	}
}
