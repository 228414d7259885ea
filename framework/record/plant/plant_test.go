package plant

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

func TestPlantsInEveryWorkloadAndStripUndoesIt(t *testing.T) {
	g := NewWithT(t)
	for _, kind := range fixtures.Workloads() {
		original := fixtures.Build(kind, "a", "b", nil).Object
		object := original.DeepCopy().Object
		paths := Into(object)
		g.Expect(paths).To(ContainElement(kind.PodPath.With(fieldpath.Fields("spec", Name)...)), kind.Name)
		for _, path := range paths {
			g.Expect(fieldpath.Find(object, path, kind.ListKeys)).To(Equal([]fieldpath.Match{{Path: path, Value: Value}}))
		}
		g.Expect(Into(original.DeepCopy().Object)).To(Equal(paths))
		Strip(object)
		g.Expect(object).To(Equal(original.Object))
	}
}

func TestFindsPodsInACustomResource(t *testing.T) {
	g := NewWithT(t)
	var object map[string]any
	g.Expect(json.Unmarshal([]byte(`{
		"spec": {"other": {"containers": ["a"]}, "empty": {"containers": []}, "pools": [{"name": "p", "pod": {
			"containers": [{"name": "c", "env": [{"name": "E"}], "volumeMounts": [{"mountPath": "/m"}]}],
			"initContainers": [{"name": "i"}], "volumes": [{"name": "v"}]}}]},
		"status": {"containers": [{"name": "c"}]}}`), &object)).To(Succeed())
	places := strings.NewReplacer("spec.pools[name=p].pod", "POD", "."+Name, "").Replace(fmt.Sprint(Into(object)))
	g.Expect(places).To(Equal("[POD POD.containers[name=c] POD.containers[name=c].env[name=E] " +
		"POD.containers[name=c].volumeMounts[mountPath=/m] POD.initContainers[name=i] POD.volumes[name=v] status]"))
}

func TestPlantsInTheSpecAndListItemsOfAKindWithNoPod(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]string{
		`{"metadata": {"ownerReferences": [{}]}, "spec": {"labels": {"a": "b"}, "hosts": ["h"], "rules": [{"refs": [{}]}]}}`: "[spec.F spec.rules[0].F spec.rules[0].refs[0].F]",
		`{"metadata": {"ownerReferences": [{}]}, "endpoints": [{}], "status": {"items": [{}]}}`:                              "[F endpoints[0].F status.F]",
	} {
		var object map[string]any
		g.Expect(json.Unmarshal([]byte(text), &object)).To(Succeed())
		g.Expect(strings.ReplaceAll(fmt.Sprint(Into(object)), Name, "F")).To(Equal(want))
		Strip(object)
		g.Expect(json.Marshal(object)).To(MatchJSON(text))
	}
}

func TestOnlySelectedObjectsChange(t *testing.T) {
	g := NewWithT(t)
	planter := New("ours")
	object := func(metadata string) []byte {
		return []byte(`{"metadata": {` + metadata + `}, "spec": {"n": 9007199254740993, "containers": [{"name": "c"}]}}`)
	}
	g.Expect(planter.IntoJSON(object(`"name": "theirs"`))).To(Equal(object(`"name": "theirs"`)))
	for _, metadata := range []string{`"name": "ours"`, `"generateName": "ours-"`} {
		g.Expect(string(planter.IntoJSON(object(metadata)))).To(And(ContainSubstring(Name), ContainSubstring("9007199254740993")))
	}
}

func TestStripsAJSONPatch(t *testing.T) {
	patch := strings.ReplaceAll(`[
		{"op": "remove", "path": "/spec/FIELD"},
		{"op": "copy", "from": "/spec/FIELD", "path": "/spec/x"},
		{"op": "add", "path": "/spec/FIELDs", "value": null},
		{"op": "replace", "path": "/spec/containers", "value": [{"name": "c", "FIELD": "planted"}]}]`, "FIELD", Name)
	NewWithT(t).Expect(StripJSONPatch([]byte(patch))).To(MatchJSON(`[
		{"op": "add", "path": "/spec/` + Name + `s", "value": null},
		{"op": "replace", "path": "/spec/containers", "value": [{"name": "c"}]}]`))
}

func TestDamagedJSONIsLeftForItsReceiver(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(1, 2))
	planter := New("")
	const whole = `{"metadata":{"name":"a"},"spec":{"` + Name + `":1,"containers":[{"name":"c","env":[null,{}]}]}}`
	for range 2000 {
		document := []byte(whole)
		document[random.IntN(len(document))] = `{}[]",:1 `[random.IntN(9)]
		for _, edit := range []func([]byte) []byte{planter.IntoJSON, StripJSON, StripJSONPatch} {
			if edited := edit(document); json.Valid(document) {
				g.Expect(json.Valid(edited)).To(BeTrue(), "%s", document)
			} else {
				g.Expect(edited).To(Equal(document))
			}
		}
	}
}
