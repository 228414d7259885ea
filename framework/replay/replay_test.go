package replay

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
)

const storedPod = `{"apiVersion":"v1","kind":"Pod","spec":{"containers":[{"name":"a","future":1}]}}`

func TestOnlyAWriteThatSendsTheListLosesWhatIsInIt(t *testing.T) {
	const list, kept, lost = `{"spec":{"containers":[{"name":"a","image":"i"}]}}`, `[{"name":"a","image":"i","future":1}]`, `[{"name":"a","image":"i"}]`
	for name, c := range map[string]struct {
		request record.Request
		want    string
	}{
		"update":          {record.Request{Verb: "update", Body: record.JSON(list)}, lost},
		"merge patch":     {record.Request{Verb: "patch", PatchType: types.MergePatchType, Body: record.JSON(list)}, lost},
		"strategic merge": {record.Request{Verb: "patch", PatchType: types.StrategicMergePatchType, Body: record.JSON(list)}, kept},
		"apply, in YAML":  {record.Request{Verb: "patch", PatchType: types.ApplyPatchType, Body: record.JSON("spec: {containers: [{name: a, image: i}]}")}, kept},
		"JSON patch":      {record.Request{Verb: "patch", PatchType: types.JSONPatchType, Body: record.JSON(`[{"op":"add","path":"/spec/containers/0/image","value":"i"}]`)}, kept},
	} {
		g, stored := NewWithT(t), record.JSON(storedPod).Object()
		wanted, err := Request(stored, &c.request, fieldpath.NoKeys)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(record.ToJSON(fieldpath.Get(wanted, fieldpath.Fields("spec", "containers")))).To(MatchJSON(c.want), name)
		g.Expect(record.ToJSON(stored)).To(MatchJSON(storedPod), "the stored object is left as it was")
	}
}

func TestWhatCannotBeReplayedIsAnError(t *testing.T) {
	g, stored := NewWithT(t), record.JSON(storedPod).Object()
	g.Expect(Request(stored, &record.Request{Verb: "update"}, fieldpath.NoKeys)).Error().To(MatchError(ContainSubstring("not recorded")))
	g.Expect(Request(nil, &record.Request{Verb: "patch", PatchType: types.MergePatchType, Body: record.JSON("{}")}, fieldpath.NoKeys)).Error().To(MatchError(ContainSubstring("not seen")))
	for _, body := range []string{"{", `[{"op":"remove","path":"/none"}]`} {
		g.Expect(Request(stored, &record.Request{Verb: "patch", PatchType: types.JSONPatchType, Body: record.JSON(body)}, fieldpath.NoKeys)).Error().To(HaveOccurred())
	}
}

func TestAnApplyMergesACustomResourceByItsKeys(t *testing.T) {
	stored := record.JSON(`{"kind":"Widget","spec":{"keyed":[{"name":"a","future":1}],"atomic":[{"future":1}],"gone":1}}`).Object()
	patch := record.JSON(`{"spec":{"keyed":[{"name":"a","size":2},{"name":"b"}],"atomic":[{"size":2}],"gone":null}}`)
	listKeys := func(list fieldpath.Path) []string { return map[string][]string{"spec.keyed": {"name"}}[list.String()] }

	g := NewWithT(t)
	merged, err := Request(stored, &record.Request{Verb: "patch", PatchType: types.ApplyPatchType, Body: patch}, listKeys)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(record.ToJSON(merged["spec"])).To(MatchJSON(`{"keyed":[{"name":"a","future":1,"size":2},{"name":"b"}],"atomic":[{"size":2}]}`))
}

func TestOperationsHaveGenericPaths(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Operations([]byte(`[{"op":"add","path":"/spec/containers/1/env/-"},{"op":"remove","path":"/metadata/labels/a~1b~0"}]`))).To(Equal([]Operation{
		{"add", fieldpath.MustParse("spec.containers[*].env[*]")}, {"remove", fieldpath.Fields("metadata", "labels", "a/b~")},
	}))
	g.Expect(Operations([]byte("no JSON"))).To(BeEmpty())
}

func TestAMergeKeyThatIsNoScalarIsAnError(t *testing.T) {
	odd := record.JSON(`{"apiVersion":"v1","kind":"Pod","spec":{"containers":[{"name":{}}]}}`)
	NewWithT(t).Expect(Request(odd.Object(), &record.Request{Verb: "patch", PatchType: types.StrategicMergePatchType, Body: odd}, fieldpath.NoKeys)).Error().To(HaveOccurred())
}
