package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// addAssetsFlag adds --assets. Once flags are parsed, the function that it
// returns opens the store of API servers.
func addAssetsFlag(cmd *cobra.Command) func() (*binaries.Store, error) {
	flag := cmd.Flags().String("assets", "", "look first for `DIR`/<version>/[bin/]kube-apiserver (default $KUBESKEW_ASSETS)")
	return func() (*binaries.Store, error) {
		assetsDir := cmp.Or(*flag, os.Getenv("KUBESKEW_ASSETS"))
		// A mistyped folder must not turn into a download.
		if assetsDir != "" {
			if _, err := os.ReadDir(assetsDir); err != nil {
				return nil, fmt.Errorf("the folder of --assets or KUBESKEW_ASSETS: %w", err)
			}
		}
		cacheDir, err := binaries.CacheDir()
		if err != nil {
			return nil, err
		}
		store := binaries.NewStore(assetsDir, cacheDir)
		store.UseMirror(os.Getenv("KUBESKEW_ENVTEST_MIRROR"))
		return store, nil
	}
}
