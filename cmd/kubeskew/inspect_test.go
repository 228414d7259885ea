package main

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

func TestInspectFailsForACRDThatPrunes(t *testing.T) {
	g := NewWithT(t)
	old, err := manifest.Encode(crdtest.CRD("Old", crdtest.Generated(29, "Service spec")))
	g.Expect(err).NotTo(HaveOccurred())
	for k8s, want := range map[string]struct {
		verdict string
		exit    OmegaMatcher
	}{"1.29": {"pass", Succeed()}, "1.30": {"warn", Succeed()}, "1.31": {"fail", Equal(exitError{code: exitFail})}} {
		command := inspectCommand()
		command.SetIn(bytes.NewReader(old))
		output, err := profileCommandOutput(command, "-", "--json", "--k8s", k8s)
		g.Expect(err).To(want.exit)
		g.Expect(output).To(HaveSuffix(`"verdict": "` + want.verdict + "\"\n}\n"))
	}
}
