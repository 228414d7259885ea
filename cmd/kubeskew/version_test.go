package main

import (
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
)

func TestVersionNamesTheReleaseAndThePlatform(t *testing.T) {
	g := NewWithT(t)
	release = "v1.2.3"
	defer func() { release = "" }()

	const firstLine = "kubeskew version v1.2.3\n"
	g.Expect(expectExit(t, exitPass, "--version")).To(Equal(firstLine))
	g.Expect(expectExit(t, exitPass, "version")).To(And(
		HavePrefix(firstLine),
		ContainSubstring(runtime.GOOS+"/"+runtime.GOARCH),
		ContainSubstring("Kubernetes 1.23 to 1."),
	))
}
