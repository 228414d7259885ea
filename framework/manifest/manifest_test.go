package manifest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

const (
	a = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{"name": "c"}]}}`
	b = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "b"}}`
)

func names(objects []*unstructured.Unstructured) (joined string) {
	for _, object := range objects {
		joined += object.GetKind() + "/" + object.GetName() + " "
	}
	return strings.TrimSpace(joined)
}

var forms = map[string]string{
	"documents":      "\ufeff---\r\n# none\r\n---\r\n" + a + "\r\n--- # next\r\n" + b + "\r\n---\r\n",
	"a JSON stream":  a + "\n" + b,
	"a JSON array":   "[" + a + "," + b + "]",
	"a List":         "apiVersion: v1\nkind: List\nitems:\n- " + a + "\n- " + b,
	"a typed list":   "apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: a}}]\n---\n" + b,
	"an empty List":  a + `{"apiVersion": "v1", "kind": "List", "items": null}` + b,
	"a repeated key": "apiVersion: v1\nkind: Pod\nmetadata: {name: x, name: a}\n---\n" + b,
}

func TestDecodeTakesEveryForm(t *testing.T) {
	for form, text := range forms {
		if objects, err := manifest.Decode("m", strings.NewReader(text)); err != nil || names(objects) != "Pod/a Service/b" {
			t.Errorf("%s: got %s, %v", form, names(objects), err)
		}
	}
}

func TestDecodeSaysWhereItFails(t *testing.T) {
	for text, want := range map[string]string{
		a + "\n---\n\napiVersion: v1":                       "m:4: the object has no kind",
		a + "\n\n" + `{"kind": "Pod"}`:                      `m:3: the "Pod" has no apiVersion`,
		"Error: no such file\n":                             "m:1: the object has no kind",
		a + "\n---\ndone":                                   `m:3: expected a Kubernetes object, found "done"`,
		"kind: List\nitems: [1]":                            "m:1: item 1: expected a Kubernetes object",
		a + "\n" + b[:20]:                                   "not valid YAML",
		strings.Repeat("[", 500) + strings.Repeat("]", 500): "m:1: nested deeper",
		strings.Repeat(" ", manifest.MaxSize+1):             "m: larger than the limit of 32 MiB",
	} {
		if _, err := manifest.Decode("m", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", text, err, want)
		}
	}
}

func TestFixturesSurviveEncodingAsYAMLAndAsJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	awkward := []string{"", "yes", "1.30", "0644", "null", "a\n---\nb\n", " x ", "😀", "2001-02-03", "1e3"}
	var want []*unstructured.Unstructured
	var stream bytes.Buffer
	for _, kind := range fixtures.Kinds() {
		var checks []*fixtures.Check
		server := fixtures.Server{Minor: 34, Gated: true}
		for _, check := range fixtures.Checks() {
			if check.On(kind, server).Stored {
				checks = append(checks, check)
			}
		}
		for _, pack := range fixtures.Pack(kind, server, checks) {
			object := fixtures.Build(kind, "name", "namespace", pack).Object
			object.SetAnnotations(map[string]string{awkward[random.IntN(len(awkward))]: awkward[random.IntN(len(awkward))]})
			want = append(want, object)
			if err := json.NewEncoder(&stream).Encode(object); err != nil {
				t.Fatal(err)
			}
		}
	}
	encoded, err := manifest.Encode(want...)
	if err != nil || len(want) == 0 {
		t.Fatal(len(want), err)
	}
	for _, text := range [][]byte{encoded, stream.Bytes()} {
		if got, err := manifest.Decode("m", bytes.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.30q changed: %v", text, err)
		}
	}
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, contents := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		contents[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, contents); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAFolderMayHoldOtherThings(t *testing.T) {
	dir := folder(t, map[string]string{
		"a.yml": a, "deep/er/b.JSON": b, "README.md": "{", ".github/ci.yaml": "{",
		"kustomization.yaml":     "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization",
		"json-patch.yaml":        "- {op: remove, path: /spec}",
		"patch.yaml":             "{apiVersion: apps/v1, kind: Deployment, metadata: {name: p}, spec: {replicas: 2}}",
		"chart/Chart.yaml":       "apiVersion: v2\nname: chart",
		"chart/templates/d.yaml": "{{ if .Values.x }}",
	})
	if objects, err := manifest.Read(dir); err != nil || names(objects) != "Pod/a Service/b Deployment/p" {
		t.Errorf("got %s, %v", names(objects), err)
	}
}

func TestARepositoryIsReadAsFarAsItCanBe(t *testing.T) {
	workload := func(kind, name string) string {
		return "{" + kind + ", metadata: {name: " + name + "}, spec: {template: {spec: {containers: [{image: app}]}}}}\n"
	}
	const deployment = "apiVersion: apps/v1, kind: Deployment"
	dir := folder(t, map[string]string{
		"base/web.yaml":              workload(deployment, "web"),
		"overlay/kustomization.yaml": "patchesStrategicMerge: [web.yaml]\npatches: [{target: {kind: Role}, patch: '[]'}]",
		"overlay/web.yaml":           workload(deployment, "web"),
		"loose-patch.yaml":           "{" + deployment + ", metadata: {name: web}, spec: {replicas: 2}}",
		"old.yaml":                   workload("apiVersion: extensions/v1beta1, kind: Deployment", "old"),
		"mixed.yaml":                 workload(deployment, "first") + "---\r\nkind: Pod\n\tspec: {}\n---\n" + workload(deployment, "last"),
		"role.yaml":                  "kind: Role\n{{ if .X }}\nrules: []\n{{ end }}",
		"chart/Chart.yaml":           "apiVersion: v2\nname: chart",
		"s/binding.yaml.tmpl":        "kind: RoleBinding",
		"t/kustomization.yaml":       "resources: [../base, https://example.test/base]",
		"chart/templates/a/d.yaml":   "{{ if .Values.x }}",
	})
	survey, err := manifest.Fixtures(dir)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, found := range survey.Objects {
		got = append(got, found.GetName()+" in "+found.File)
	}
	for _, skipped := range survey.Skipped {
		got = append(got, fmt.Sprint(skipped.MayGrant, " ", skipped))
	}
	want := []string{
		"web in base/web.yaml", "first in mixed.yaml", "last in mixed.yaml",
		"false chart/Chart.yaml: it has no Kubernetes object", "false chart/templates/a/d.yaml: a template",
		`false loose-patch.yaml: the Deployment "web" has no container`, "false mixed.yaml: line 3: ",
		"true overlay/kustomization.yaml: its inline patches", "false overlay/web.yaml: a kustomize patch", "true role.yaml: a template",
		"true s/binding.yaml.tmpl: a template", "true t/kustomization.yaml: it takes resources from outside",
		`false old.yaml: Deployment "old" is extensions/v1beta1; change it to apps/v1`,
	}
	if !slices.EqualFunc(got, want, func(got, want string) bool { return strings.HasPrefix(strings.Replace(got, dir+"/", "", 1), want) }) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestFixturesRefusesWhatWouldTestNothing(t *testing.T) {
	for text, want := range map[string]string{
		a + `{"apiVersion": "apps/v1", "kind": "deployment"}`: `did you mean "Deployment"?`,
		b: "none of its 1 objects is a workload",
		"{apiVersion: extensions/v1beta1, kind: Deployment, spec: {template: {spec: {containers: [{image: app}]}}}}": "change it to apps/v1",
		"kind: Pod\nmetadata: {name: a}": `m.yaml": line 1: the "Pod" has no apiVersion`,
	} {
		if _, err := manifest.Fixtures(folder(t, map[string]string{"m.yaml": text})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestADumpLosesWhatTheClusterWrote(t *testing.T) {
	got, err := manifest.Read("testdata/dump.yaml")
	got = slices.DeleteFunc(got, func(object *unstructured.Unstructured) bool {
		delete(object.Object, "status")
		manifest.AsFixture(object)
		_, isWorkload := manifest.WorkloadKind(object)
		return !isWorkload
	})
	want, wantErr := manifest.Read("testdata/dump-stripped.yaml")
	if err := errors.Join(err, wantErr); err != nil || !reflect.DeepEqual(got, want) {
		text, _ := manifest.Encode(got...)
		t.Errorf("got %s%v", text, err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range forms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := manifest.Decode("m", strings.NewReader(text))
		if _, placed := errors.AsType[*yamlfile.Error](err); err != nil && !placed {
			t.Fatalf("the error names no file: %v", err)
		}
		for _, object := range objects {
			// DeepCopy panics on a value that is not of a JSON type.
			if object.DeepCopy().GetKind() == "" {
				t.Fatalf("no kind: %v", object)
			}
		}
	})
}
