package main

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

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

	seen[24] = sighting{shipped: true, gated: true}
	g.Expect(seen.storage()).To(HaveField("GatedSince", 24), "1.24 only forgot to drop it")

	seen[29] = sighting{shipped: true, gated: true}
	_, err := seen.storage()
	g.Expect(err).To(MatchError(ContainSubstring("1.28 breaks the range")))
}

// libraryOf reads a library whose files have these declarations, by folder.
func libraryOf(t *testing.T, minor int, declarations map[string]string) library {
	api := fstest.MapFS{}
	for dir, text := range declarations {
		api[dir+"/types.go"] = &fstest.MapFile{Data: []byte("package p\n" + strings.ReplaceAll(text, "'", "`"))}
	}
	fields, err := newSource(api, fstest.MapFS{}).fields()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return library{minor: minor, fields: fields}
}

func TestLibrariesAreReadFromSource(t *testing.T) {
	g := NewWithT(t)
	var libraries []library
	for i, handler := range []string{"", `Sleep *SleepAction 'json:"sleep,omitempty"'`, ""} {
		libraries = append(libraries, libraryOf(t, 17+i, map[string]string{
			"core/v1": `import hooks "k8s.io/api/other/v1"
				type Pod struct { Spec PodSpec 'json:"spec"' }
				type PodSpec struct { Hooks []hooks.Hook 'json:"hooks"' }
				type Hook struct { Namesake string 'json:"namesake"' }`,
			"other/v1": `type Hook struct { Handler 'json:",inline"' }
				type Handler struct {` + handler + `}`,
		}))
	}
	span, _ := librariesKnowing(libraries, fieldKey{path: "pod.spec.hooks"}, fieldKey{path: "pod.spec.hooks[*].sleep"})
	g.Expect(span).To(Equal(catalogue.Libraries{Library: "v0.18", LastLibrary: "v0.18"}))
	g.Expect(libraries[1].fields).To(Equal(fieldSchema{{path: "pod.spec.hooks"}: {}, {path: "pod.spec.hooks[*].sleep"}: {leaf: true}}))
	_, known := librariesKnowing(libraries, fieldKey{path: "pod.spec.sleep"})
	g.Expect(known).To(BeFalse())
}

func TestALibraryThatLacksAnAPIVersionIsReadInItsNewestBeta(t *testing.T) {
	cronJob := func(field string) string {
		return `type CronJob struct { Status Status 'json:"status"' }
			type Status struct { Field string 'json:"` + field + `"' }`
	}
	l := libraryOf(t, 17, map[string]string{
		"batch/v1": "", "batch/v1beta1": cronJob("older"), "batch/v1beta2": cronJob("newer"), "batch/v2alpha1": cronJob("later"),
	})
	NewWithT(t).Expect(l.fields).To(Equal(fieldSchema{{"CronJob", "status.newer"}: {leaf: true}}))
}

func TestWhatOnlyANewerLibraryHasIsUnmeasured(t *testing.T) {
	g := NewWithT(t)
	old, added := fieldKey{path: "pod.spec.old"}, fieldKey{path: "pod.spec.added"}
	fields := (&assembly{libraries: []library{
		{minor: clusters.NewestMinor, fields: fieldSchema{old: {}}},
		{minor: clusters.NewestMinor + 1, fields: fieldSchema{old: {}, added: {}}},
	}}).unmeasuredFields()
	g.Expect(fields).To(ConsistOf(And(
		HaveField("Path", added.path), HaveField("Unmeasured", true), HaveField("Library", libraryName(clusters.NewestMinor+1)),
	)))
}

func TestAControlMustBeStoredEverywhere(t *testing.T) {
	a := &assembly{}
	a.requireControls(&measurement{gated: survey{{fixtures.PlainStatus(), "Job"}: {refusal: errors.New("no")}}})
	NewWithT(t).Expect(a.problems).To(ConsistOf(MatchError(ContainSubstring("preserve.status in a Job"))))
}

func TestOnlyAnOldFieldOfStatusNeedsNoReasonOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	field := catalogue.Field{Kind: "Pod", Path: "status.novelty"}
	g.Expect(whyLeftOut(field)).NotTo(BeEmpty())
	field.Library = "v0.18"
	g.Expect(whyLeftOut(field)).To(BeEmpty())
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
