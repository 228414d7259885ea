package clusters

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestParseVersions(t *testing.T) {
	for text, want := range map[string]string{
		"1.30":                "[1.30]",
		"v1.30.3":             "[1.30.3]",
		"1.30.0,1.30":         "[1.30 1.30.0]",
		"1.30, 1.23,1.30,":    "[1.23 1.30]",
		"1.32-1.34":           "[1.32 1.33 1.34]",
		"v1.23 - v1.24\r\n":   "[1.23 1.24]",
		"1.33-1.34 1.23 1.34": "[1.23 1.33 1.34]",

		"all":              fmt.Sprint(AllVersions()),
		"1.23-latest":      fmt.Sprint(AllVersions()),
		"latest,1.30":      fmt.Sprintf("[1.30 1.%d]", NewestMinor),
		"1.60-1.61 1.62.1": "[1.60 1.61 1.62.1]",
		"1.60-latest":      "[1.60]",

		"v1.34.1-eks-abc123":           "[1.34]",
		"v1.30.3+k3s1,v1.31.3-gke.100": "[1.30 1.31]",
		"v1.29.4-1+8d2c0a 1.38.0-rc.0": "[1.29 1.38]",
	} {
		versions, err := ParseVersions(text)
		if got := fmt.Sprint(versions); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseVersionsSuggests(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "no Kubernetes version",
		"1.3":                  `did you mean "1.30"?`,
		"30":                   `did you mean "1.30"?`,
		"1.30.x":               `did you mean "1.30"?`,
		"v0.28.4":              `did you mean "1.28"?`,
		"1.22":                 `did you mean "1.23"?`,
		"1.23-1.130":           `did you mean "1.30"?`,
		"1.341":                `did you mean "1.34"?`,
		"v1.21.3-eks-1":        `older than 1.23`,
		"1.24.1-latest":        `a range goes from an older minor`,
		"1.30-1.24":            `did you mean "1.24-1.30"?`,
		"1.24.1-1.30":          `did you mean "1.24-1.30"?`,
		"1.30-":                "neither a version nor a range",
		"v1.30.3-gke.1-1.34":   "neither a version nor a range",
		"1.30-lates":           "neither a version nor a range",
		"newest":               "a range such as 1.23-1.34",
		"1.999999999999999999": "not a Kubernetes version",
	} {
		_, err := ParseVersions(text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
	}
}

func TestWhatIsAcceptedIsSupportedSortedAndPrintable(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"1.23", "1.30", "1.34", "v1.29", "1.", ".3", "0", "-", ",", ",", " ", "x", "\xff", "latest"}
	accepted := 0
	for range 20000 {
		var text string
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		versions, err := ParseVersions(text)
		if err != nil {
			continue
		}
		accepted++
		g.Expect(slices.IsSortedFunc(versions, Version.Compare)).To(BeTrue(), text)
		g.Expect(versions[0].Minor >= OldestMinor && versions[len(versions)-1].Minor <= lastPlausibleMinor).To(BeTrue(), text)
		g.Expect(ParseVersions(strings.Trim(fmt.Sprint(versions), "[]"))).To(Equal(versions), text)
	}
	g.Expect(accepted).To(BeNumerically(">", 1000))
}
