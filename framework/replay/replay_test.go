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
		wanted, err := Request(stored, &c.request)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(record.ToJSON(fieldpath.Get(wanted, fieldpath.Fields("spec", "containers")))).To(MatchJSON(c.want), name)
		g.Expect(record.ToJSON(stored)).To(MatchJSON(storedPod), "the stored object is left as it was")
	}
}

func TestWhatCannotBeReplayedIsAnError(t *testing.T) {
	g, stored := NewWithT(t), record.JSON(storedPod).Object()
	g.Expect(Request(stored, &record.Request{Verb: "update"})).Error().To(MatchError(ContainSubstring("not recorded")))
	g.Expect(Request(nil, &record.Request{Verb: "patch", PatchType: types.MergePatchType, Body: record.JSON("{}")})).Error().To(MatchError(ContainSubstring("not seen")))
	for _, body := range []string{"{", `[{"op":"remove","path":"/none"}]`} {
		g.Expect(Request(stored, &record.Request{Verb: "patch", PatchType: types.JSONPatchType, Body: record.JSON(body)})).Error().To(HaveOccurred())
	}
}

func TestAnAdmissionAppliesToWhatTheWebhookWasShown(t *testing.T) {
	g, assumed := NewWithT(t), map[string]any{"assumed": true}
	call := &record.Admission{Patch: record.JSON(`[{"op":"add","path":"/added","value":true}]`)}
	g.Expect(Admission(assumed, call)).To(Equal(map[string]any{"assumed": true, "added": true}))
	call.Object = record.JSON(`{"shown":true}`)
	g.Expect(Admission(assumed, call)).To(Equal(map[string]any{"shown": true, "added": true}))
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
	NewWithT(t).Expect(Request(odd.Object(), &record.Request{Verb: "patch", PatchType: types.StrategicMergePatchType, Body: odd})).Error().To(HaveOccurred())
}
