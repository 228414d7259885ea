package main

import (
	"errors"
	"go/parser"
	"go/token"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

func TestTheCatalogueHasEverySupportedVersion(t *testing.T) {
	var measured []clusters.Version
	for _, server := range catalogue.Servers() {
		measured = append(measured, clusters.Version{Minor: server.Minor})
	}
	NewWithT(t).Expect(measured).To(Equal(clusters.AllVersions()), "the catalogue is stale; run make generate")
}

func TestTheListOfChecksIsCurrent(t *testing.T) {
	var measured []catalogue.Check
	for _, check := range fixtures.Checks() {
		entry, _ := catalogue.CheckNamed(check.ID)
		measured = append(measured, entry)
	}
	NewWithT(t).Expect(compare("../../"+checkListFile, checkList(measured))).To(Succeed())
}

func TestAKindThatServersTreatOtherwiseIsAnException(t *testing.T) {
	g := NewWithT(t)
	check, answers := fixtures.Checks()[0], survey{}
	answers[question{check, "Job"}] = answer{refusal: errors.New("no")}
	answers[question{check, "CronJob"}] = answer{}
	answers.heedOffspring()
	m := &measurement{version: clusters.Version{Minor: clusters.NewestMinor}, shipped: answers, gated: answers}

	measured := (&assembly{measurements: []*measurement{m}}).check(check)
	g.Expect(measured.StorageIn("Deployment")).To(Equal(catalogue.Storage{Since: clusters.NewestMinor}))
	g.Expect(measured.StorageIn("Job")).To(BeZero())
	g.Expect(measured.StorageIn("CronJob")).To(BeZero(), "its Jobs would be refused")
}

func TestAHistoryBecomesARange(t *testing.T) {
	g := NewWithT(t)
	seen := history{25: {gated: true, gates: []string{"Old"}}, 26: {gated: true, gates: []string{"New"}}, 27: {shipped: true, gated: true}}
	g.Expect(seen.storage()).To(Equal(catalogue.Storage{GatedSince: 25, Since: 27, Until: 27, Gates: []string{"New", "Old"}}))

	seen[29] = sighting{shipped: true, gated: true}
	_, err := seen.storage()
	g.Expect(err).To(MatchError(ContainSubstring("1.28 breaks the range")))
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
	a := &assembly{schema: fieldSchema{{path: "pod.spec.novelty"}: {leaf: true}}}
	a.fields()
	NewWithT(t).Expect(a.problems).To(ContainElement(MatchError(ContainSubstring("pod.spec.novelty has no value"))))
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
