package main

import (
	"cmp"
	"runtime/debug"
)

// release is set by make dist.
var release string

func version() string {
	info, _ := debug.ReadBuildInfo() // every binary built from a module has it
	return cmp.Or(release, info.Main.Version)
}
