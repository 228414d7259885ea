package main

import (
	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// addAssetsFlag adds --assets. Once flags are parsed, the function that it
// returns opens the store of API servers.
func addAssetsFlag(cmd *cobra.Command) func() (*binaries.Store, error) {
	flag := cmd.Flags().String("assets", "", "look first for `DIR`/<version>/[bin/]kube-apiserver (default $KUBESKEW_ASSETS)")
	return func() (*binaries.Store, error) { return binaries.OpenStore(*flag) }
}
