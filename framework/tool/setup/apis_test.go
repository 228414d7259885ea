//go:build e2e

package setup_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/discovery"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

func TestAChartIsToldTheServersAPIs(t *testing.T) {
	g := NewWithT(t)
	wantAnswers := func(o setup.Options, want map[string]any) {
		t.Helper()
		definition := profile.Object{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": profile.Object{
			"group": "example.com", "names": profile.Object{"kind": "Widget"},
			"versions": []any{profile.Object{"name": "v1", "served": true}, profile.Object{"name": "v2", "served": false}},
		}}
		chart := profile.Source{Path: "asking", Values: profile.Object{"asks": slices.Collect(maps.Keys(want))}}
		objects, err := setup.Render(t.Context(), "testdata", []profile.Source{{Object: definition}, chart}, o)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(objects[1].Object["data"]).To(Equal(want))
	}
	want := map[string]any{
		"policy/v1/PodDisruptionBudget":                             true,
		"policy/v1beta1/PodDisruptionBudget":                        false,
		"apiextensions.k8s.io/v1/CustomResourceDefinition":          true,
		"admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy": true,
		"networking.k8s.io/v1/ServiceCIDR":                          false,
		"example.com/v1/Widget":                                     true,
		"example.com/v2":                                            false,
	}
	options := setup.Options{Namespace: "here", ServerVersion: "v1.30.3"}
	wantAnswers(options, want)

	config, err := clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 30}}).Info().RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	options.Server = discovery.NewDiscoveryClientForConfigOrDie(config)
	want["flowcontrol.apiserver.k8s.io/v1beta3/FlowSchema"] = true
	wantAnswers(options, want)

	oldHelm, err := exec.LookPath("helm-3.9")
	g.Expect(err).NotTo(HaveOccurred())
	dir := t.TempDir()
	g.Expect(os.Symlink(oldHelm, filepath.Join(dir, "helm"))).To(Succeed())
	t.Setenv("PATH", dir)
	wantAnswers(options, want)
}
