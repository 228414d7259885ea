//go:build e2e

package setup_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestAChartGetsItsValuesAndTheCluster(t *testing.T) {
	g := NewWithT(t)
	for want, values := range map[string]profile.Object{"default here 30": nil, "a,b here 30": {"greeting": "a,b"}} {
		objects, err := render(t, profile.Source{Path: "chart", Values: values})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(names(objects)).To(Equal([]string{"CustomResourceDefinition /widgets.example.com", "ConfigMap /kubeskew-settings"}))
		g.Expect(objects[1].Object["data"]).To(HaveKeyWithValue("seen", want))
	}
}

func TestASourceThatDoesNothingIsAnError(t *testing.T) {
	g := NewWithT(t)
	g.Expect(render(t, profile.Source{Path: t.TempDir()})).Error().To(MatchError(ContainSubstring("holds no Kubernetes objects")))
	g.Expect(render(t, profile.Source{Path: "repo/base", Values: profile.Object{}})).Error().To(MatchError(ContainSubstring("is not a chart")))
	g.Expect(render(t, profile.Source{Path: "missing.tgz"})).Error().To(MatchError(ContainSubstring("helm template")))
}
