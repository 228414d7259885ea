package inspect

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

func inspectCRDs(t *testing.T, minor int, crds ...*unstructured.Unstructured) *Report {
	return run(t, Options{Targets: []string{"-"}, Stdin: bytes.NewReader(must(manifest.Encode(crds...))), K8s: clusters.Version{Minor: minor}})
}

func TestTheVerdictOnCRDs(t *testing.T) {
	g := NewWithT(t)
	old := crdtest.CRD("Old", crdtest.Template(29))
	for minor, verdict := range map[int]Verdict{29: Pass, 30: Fail} {
		g.Expect(inspectCRDs(t, minor, crdtest.CRD("Old", crdtest.Generated(29, "pod.spec.securityContext"))).Verdict).To(Equal(verdict))
	}
	g.Expect(inspectCRDs(t, 30, crdtest.CRD("Gated", crdtest.Generated(29, "Service spec"))).Verdict).To(Equal(Warn))

	unpruned, unserved, beta := old.DeepCopy(), old.DeepCopy(), old.DeepCopy()
	fieldpath.Set(unpruned.Object, fieldpath.MustParse("spec.preserveUnknownFields"), true)
	fieldpath.Set(unserved.Object, fieldpath.MustParse("spec.versions[*].served"), false)
	beta.SetAPIVersion("apiextensions.k8s.io/v1beta1")
	g.Expect(inspectCRDs(t, 34, unpruned, unserved).Verdict).To(Equal(Pass))
	g.Expect(inspectCRDs(t, 34, unpruned, beta).Verdict).To(Equal(Inconclusive))

	report := inspectCRDs(t, 33, crdtest.CRD("Plain", crdtest.Text()), old, old)
	g.Expect(printed(report)).To(And(
		MatchRegexp(`olds.example.com +appArmorProfile, `), ContainSubstring("fail (1 passed, 1 failed, 0 warned, 0 inconclusive)"),
		Not(ContainSubstring("risk")), Not(ContainSubstring("plains")),
	))
	report.verbose = true
	for _, words := range []string{"seems v0.29; v0.33 is enough", "pruned: appArmorProfile", "in spec.spec", "a claim: plains.example.com v1"} {
		g.Expect(unwrapped(printed(report))).To(ContainSubstring(words))
	}
}
