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

func TestAKustomizationIsBuiltAndCanLoseItsWorkloads(t *testing.T) {
	g := NewWithT(t)
	for _, path := range []string{"repo/default", "repo/default/kustomization.yaml"} {
		objects, err := render(t, profile.Source{Path: path})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(names(setup.WithoutWorkloads(objects))).To(ConsistOf("ServiceAccount tool-system/tool-manager", "Certificate tool-system/tool-serving"))
		g.Expect(names(objects)).To(ContainElement("Deployment tool-system/tool-manager"))
	}
}
