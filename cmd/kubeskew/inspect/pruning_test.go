//go:build e2e

package inspect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// plant puts a value at a path, with one item in each list on the way.
func plant(parent any, path fieldpath.Path, value any) any {
	switch {
	case len(path) == 0:
		return value
	case path[0].Kind == fieldpath.AnyStep:
		items, _ := parent.([]any)
		return []any{plant(append(items, nil)[0], path[1:], value)}
	}
	fields, isMap := parent.(map[string]any)
	if !isMap {
		fields = map[string]any{}
	}
	fields[path[0].Name] = plant(fields[path[0].Name], path[1:], value)
	return fields
}

// TestCRDFieldsAreThoseThatTheServerPrunes fills each part with every field of the version.
func TestCRDFieldsAreThoseThatTheServerPrunes(t *testing.T) {
	const minor, container = 34, "pod.spec.containers[*]"
	g := NewWithT(t)
	config := must(clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: minor}}).Info().RESTConfig())
	config.QPS = -1
	client := dynamic.NewForConfigOrDie(config)
	create := func(crd *unstructured.Unstructured, spec any) (*unstructured.Unstructured, error) {
		plural, _, _ := strings.Cut(crd.GetName(), ".")
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		must(client.Resource(crd.GroupVersionKind().GroupVersion().WithResource("customresourcedefinitions")).Create(t.Context(), crd, metav1.CreateOptions{}))
		var stored *unstructured.Unstructured
		var err error
		g.Eventually(func() error {
			stored, err = client.Resource(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: plural}).Namespace("default").Create(t.Context(),
				&unstructured.Unstructured{Object: crdtest.Map{"apiVersion": "example.com/v1", "kind": kind, "metadata": crdtest.Map{"name": "one"}, "spec": spec}},
				metav1.CreateOptions{FieldValidation: metav1.FieldValidationIgnore})
			return err
		}, "1m", "50ms").ShouldNot(Satisfy(apierrors.IsNotFound))
		return stored, err
	}

	parts := map[string]string{
		"template.spec": "pod.spec", "sidecars[*]": container, "web.compute": container + ".resources", "web.hooks": container + ".lifecycle",
		"web.check": container + ".livenessProbe", "web.security": container + ".securityContext", "podSecurity": "pod.spec.securityContext",
		"placement": "pod.spec.affinity", "disks[*]": "pod.spec.volumes[*]", "tolerate[*]": "pod.spec.tolerations[*]", "expose": "Service spec",
		"data.spec": "pod.spec.volumes[*].ephemeral.volumeClaimTemplate.spec", "job": "Job spec", "job.template.spec": "pod.spec",
		"open": container, "openList[*]": container, "anyKey": "pod.spec.securityContext",
	}
	for _, library := range []int{19, 22, 25, 29, 33, minor} {
		of := func(at string) crdtest.Map { return crdtest.Generated(library, parts[at]) }
		open := crdtest.Map{"x-kubernetes-preserve-unknown-fields": true}
		job := of("job")
		crdtest.Properties(job)["template"] = crdtest.Template(library)
		crd := crdtest.CRD(fmt.Sprint("Thing", library), crdtest.Object(crdtest.Map{
			"template": crdtest.Template(library), "sidecars": crdtest.List(of("sidecars[*]")), "podSecurity": of("podSecurity"),
			"web":       crdtest.Object(crdtest.Map{"compute": of("web.compute"), "hooks": of("web.hooks"), "check": of("web.check"), "security": of("web.security")}),
			"placement": of("placement"), "disks": crdtest.List(of("disks[*]")), "tolerate": crdtest.List(of("tolerate[*]")), "expose": of("expose"),
			"data": crdtest.Object(crdtest.Map{"spec": of("data.spec")}), "job": job,
			"open": crdtest.With(of("open"), open), "openList": crdtest.With(crdtest.List(of("openList[*]")), open),
			"anyKey": crdtest.With(of("anyKey"), crdtest.Map{"additionalProperties": true}),
		}))
		var resource any
		var planted []fieldpath.Path
		for at, part := range parts {
			for path, field := range crdtest.Beneath(part) {
				if field.Leaf && field.StoredOn(minor, true) {
					var value any = "x"
					if crdtest.IsQuantities(path) {
						value = crdtest.Map{"cpu": "1"}
					}
					planted = append(planted, fieldpath.MustParse("spec."+at+"."+path))
					resource = plant(resource, planted[len(planted)-1][1:], value)
				}
			}
		}
		var listed []fieldpath.Path
		for _, field := range inspectCRDs(t, minor, crd).CRDs[0].Fields {
			listed = append(listed, fieldpath.MustParse(field.At))
		}
		stored := must(create(crd, resource))
		for _, path := range planted {
			isListed := slices.ContainsFunc(listed, path.HasPrefix)
			if isPruned := fieldpath.Get(stored.Object, path) == nil; isPruned != isListed {
				t.Errorf("v0.%d, %s: pruned is %v, but listed is %v", library, path, isPruned, isListed)
			}
		}
		for _, at := range listed {
			if !slices.ContainsFunc(planted, func(path fieldpath.Path) bool { return path.HasPrefix(at) }) {
				t.Errorf("v0.%d: %s is listed, but 1.%d has no such field", library, at, minor)
			}
		}
		g.Expect(len(listed) == 0).To(Equal(library == minor))
	}

	service := crdtest.Generated(minor, "Service spec")
	crdtest.Properties(service)["trafficDistribution"] = crdtest.Map{"type": "string", "enum": []any{"PreferClose", "PreferSameZone"}}
	crd := crdtest.CRD("Front", service)
	g.Expect(inspectCRDs(t, minor, crd).CRDs[0].Fields).To(ConsistOf(And(HaveField("Value", "PreferSameNode"), HaveField("Effect", Refused))))
	g.Expect(create(crd, crdtest.Map{"trafficDistribution": "PreferSameNode"})).Error().To(Satisfy(apierrors.IsInvalid))
}
