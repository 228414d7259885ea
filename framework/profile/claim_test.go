package profile

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
)

func TestAClaimInEveryForm(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "[]",
		"k8s:":                         "[]",
		"k8s: 1.30":                    "[1.30]",
		`k8s: "1.28-1.29, v1.31.2"`:    "[1.28 1.29 1.31.2]",
		"k8s: [1.30, 1.40, 1.23-1.24]": "[1.23 1.24 1.30 1.40]",
		"k8s: 1.23-latest":             fmt.Sprint(clusters.AllVersions()),
	} {
		NewWithT(t).Expect(fmt.Sprint(mustParse(t, aController+text).K8s.Versions())).To(Equal(want), text)
	}
}

func TestABadClaimNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"k8s: 1.3":                 `p:5: k8s: version 1.3 is older than 1.23`,
		"k8s:\n- 1.30\n- 1.31.x\n": `p:7: k8s: "1.31.x" is not a Kubernetes version`,
		"k8s: []":                  "p:5: k8s is empty",
		"k8s: [1.30, 1.30.3]":      "p:5: k8s: it has both 1.30 and 1.30.3",
		"k8s: {from: 1.30}":        "p:5: k8s must be a list",
	} {
		_, err := parseText(aController+text, nil)
		wantError(t, err, want)
	}
}

func TestOnlyAnOpenClaimCoversWhatIsStillToCome(t *testing.T) {
	g := NewWithT(t)
	old, next := clusters.Version{Minor: 26}, clusters.Version{Minor: clusters.NewestMinor + 1}
	g.Expect(Claim{"1.27-latest"}.Covers(next)).To(BeTrue())
	g.Expect(Claim{"1.27-latest"}.Covers(old)).To(BeFalse())
	g.Expect(Claim{"1.26.3", "1.30"}.Covers(next)).To(BeFalse())
	g.Expect(Claim{"1.26.3", "1.30"}.Covers(old)).To(BeTrue())
	g.Expect(Claim(nil).Covers(old)).To(BeTrue())
}
