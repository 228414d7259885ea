package main

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestCompletion(t *testing.T) {
	for want, typed := range map[string][]string{
		"reloader\n":               {"relo"},
		"1.30\n":                   {"--k8s", ""},
		"existing\n":               {"--backend", ""},
		"preserve.prestop-sleep\n": {"--checks", "pre"},
	} {
		NewWithT(t).Expect(expectExit(t, exitPass, append([]string{"__complete", "run"}, typed...)...)).To(ContainSubstring(want))
	}
}
