// Package gobuild holds the settings with which servers, tools and specimens are
// compiled. They are the Makefile's too, so that all share Go's cache.
package gobuild

import (
	"os"
	"runtime"
)

// Arguments are those of the go command for a build. Without debug data it is
// quicker, and the build information stays.
func Arguments(linkerFlags string, more ...string) []string {
	return append([]string{"build", "-buildvcs=false", "-trimpath", "-gcflags=all=-dwarf=false", "-ldflags=-s -w " + linkerFlags}, more...)
}

// Environment keeps the user's proxy and caches, but nothing that changes what is built.
// Collecting less garbage saves the compiler a quarter of its time.
func Environment(more ...string) []string {
	ours := []string{"CGO_ENABLED=0", "GOWORK=off", "GO111MODULE=on", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOGC=400", "GOMEMLIMIT=2GiB"}
	return append(append(os.Environ(), ours...), more...)
}
