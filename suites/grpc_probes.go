package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/suites/spec"
)

// A library older than v0.23 decodes a gRPC probe as one with no handler, and the server rejects that.
var _ = Describe("A gRPC probe", func() {
	for _, family := range spec.FamiliesWith(grpcProbes) {
		It(spec.Title(family, grpcProbes.Title), spec.FieldLabels(grpcProbes, family), func() {
			writes := spec.Writes()
			Expect(writes).To(spec.AllSucceed())
			Expect(writes).To(spec.Preserve("livenessProbe.grpc"))
			Expect(writes).To(spec.Preserve("readinessProbe.grpc"))
			Expect(writes).To(spec.Preserve("startupProbe.grpc"))
			Expect(writes).To(spec.DoNoHarm())
		})
	}
	for _, family := range spec.FamiliesWith(grpcProbeService) {
		It(spec.Title(family, grpcProbeService.Title), spec.FieldLabels(grpcProbeService, family), func() {
			writes := spec.Writes()
			Expect(writes).To(spec.AllSucceed())
			Expect(writes).To(spec.Preserve("grpc.service"))
			Expect(writes).To(spec.DoNoHarm())
		})
	}
})

// fixtures/checks/basics.yaml has their values.
var (
	grpcProbes       = spec.Check("preserve.grpc-probes")
	grpcProbeService = spec.Check("preserve.grpc-probe-service")
)
