package setup_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

func render(t *testing.T, sources ...profile.Source) ([]*unstructured.Unstructured, error) {
	return setup.Render(t.Context(), "testdata", sources, setup.Options{Namespace: "here", ServerVersion: "v1.30.3"})
}

func names(objects []*unstructured.Unstructured) (names []string) {
	for _, object := range objects {
		names = append(names, object.GetKind()+" "+object.GetNamespace()+"/"+object.GetName())
	}
	return names
}

func TestAChartGetsItsValuesAndTheCluster(t *testing.T) {
	g := NewWithT(t)
	for want, values := range map[string]profile.Object{"default here 30": nil, "a,b here 30": {"greeting": "a,b"}} {
		objects, err := render(t, profile.Source{Path: "chart", Values: values})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(names(objects)).To(Equal([]string{"CustomResourceDefinition /widgets.example.com", "ConfigMap /kubeskew-settings"}))
		g.Expect(objects[1].Object["data"]).To(HaveKeyWithValue("seen", want))
	}
}

func TestAKustomizationIsBuiltAndCanLoseItsWorkloads(t *testing.T) {
	g := NewWithT(t)
	for _, path := range []string{"repo/default", "repo/default/kustomization.yaml"} {
		objects, err := render(t, profile.Source{Path: path})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(names(setup.WithoutWorkloads(objects))).To(ConsistOf("ServiceAccount tool-system/tool-manager", "Certificate tool-system/tool-serving"))
		g.Expect(names(objects)).To(ContainElement("Deployment tool-system/tool-manager"))
	}
}

func TestASourceThatDoesNothingIsAnError(t *testing.T) {
	g := NewWithT(t)
	g.Expect(render(t, profile.Source{Path: t.TempDir()})).Error().To(MatchError(ContainSubstring("holds no Kubernetes objects")))
	g.Expect(render(t, profile.Source{Path: "repo/base", Values: profile.Object{}})).Error().To(MatchError(ContainSubstring("is not a chart")))
	g.Expect(render(t, profile.Source{Path: "missing.tgz"})).Error().To(MatchError(ContainSubstring("helm template")))
}
