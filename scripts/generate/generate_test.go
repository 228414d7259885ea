package main

import (
	"go/parser"
	"go/token"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

func TestTheCatalogueHasEverySupportedVersion(t *testing.T) {
	var measured []clusters.Version
	for _, server := range catalogue.Servers() {
		measured = append(measured, clusters.Version{Minor: server.Minor})
	}
	NewWithT(t).Expect(measured).To(Equal(clusters.AllVersions()), "the catalogue is stale; run make generate")
}

func TestAHistoryBecomesARange(t *testing.T) {
	g := NewWithT(t)
	seen := history{25: {gated: true, gates: []string{"Old"}}, 26: {gated: true, gates: []string{"New"}}, 27: {shipped: true, gated: true}}
	g.Expect(seen.storage()).To(Equal(catalogue.Storage{GatedSince: 25, Since: 27, Until: 27, Gates: []string{"New", "Old"}}))

	seen[29] = sighting{shipped: true, gated: true}
	g.Expect(seen.storage()).Error().To(MatchError(ContainSubstring("1.28 breaks the range")))
}

func TestLibrariesAreReadFromSource(t *testing.T) {
	g := NewWithT(t)
	var libraries []library
	for i, handler := range []string{"", "Sleep *SleepAction `json:\"sleep,omitempty\"`", ""} {
		source := "package v1\n" +
			"type Pod struct { Spec PodSpec `json:\"spec\"` }\n" +
			"type PodSpec struct { Hooks []v1.Hook `json:\"hooks\"` }\n" +
			"type Hook struct { Handler `json:\",inline\"` }\n" +
			"type Handler struct {" + handler + "}"
		file, err := parser.ParseFile(token.NewFileSet(), "types.go", source, 0)
		g.Expect(err).NotTo(HaveOccurred())
		libraries = append(libraries, library{minor: 17 + i, structs: structsOf(file)})
	}
	span, _ := librariesKnowing(libraries, fieldKey{path: "pod.spec.hooks"}, fieldKey{path: "pod.spec.hooks[*].sleep"})
	g.Expect(span).To(Equal(catalogue.Libraries{Library: "v0.18", LastLibrary: "v0.18"}))
	_, known := librariesKnowing(libraries, fieldKey{path: "pod.spec.sleep"})
	g.Expect(known).To(BeFalse())
}

func TestANewFieldWithoutAValueIsNamed(t *testing.T) {
	fields := fieldSchema{{path: "pod.spec.novelty"}: {leaf: true}}
	_, problems := assemble([]*measurement{{version: clusters.Version{Minor: clusters.NewestMinor}, schema: fields}}, nil)
	NewWithT(t).Expect(problems).To(MatchError(ContainSubstring("pod.spec.novelty has no value")))
}

func TestWhatServersDoOverridesWhatLibrariesDeclare(t *testing.T) {
	beta := schema.GroupVersionResource{Group: "batch", Version: "v1beta1", Resource: "cronjobs"}
	stable := schema.GroupVersionResource{Group: "batch", Version: "v1", Resource: "cronjobs"}
	table := removedAPIs([]*measurement{
		{version: clusters.Version{Minor: 25}, served: served{beta: {}, stable: {}}},
		{version: clusters.Version{Minor: clusters.NewestMinor}, served: served{stable: {}}},
	}, []library{{removals: []declaredRemoval{{beta, 24, "batch"}}}})
	NewWithT(t).Expect(table).To(ConsistOf(catalogue.Removal{Group: "batch", Version: "v1beta1", Resource: "cronjobs", Minor: 26, Replacement: "batch/v1"}))
}
