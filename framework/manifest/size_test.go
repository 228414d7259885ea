package manifest_test

import (
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/manifest"
)

func TestAVeryLongListIsRefusedBeforeItTakesMemory(t *testing.T) {
	const head, items = "apiVersion: v1\nkind: ConfigMap\n", 3_000_000
	for name, text := range map[string]string{
		"block": head + "list:\n" + strings.Repeat("- 0\n", items),
		"flow":  head + "list: [" + strings.Repeat("0,", items) + "0]",
		"JSON":  `{"apiVersion":"v1","kind":"ConfigMap","list":[` + strings.Repeat("{},", items) + "{}]}",
		"aliases": head + "# " + strings.Repeat("x", 4<<20) + "\nshort: &a [" + strings.Repeat("0,", 3000) + "0]\n" +
			"list: [" + strings.Repeat("*a,", 2000) + "*a]",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := manifest.Decode("big.yaml", strings.NewReader(text))
			runtime.ReadMemStats(&after)
			g.Expect(err).To(MatchError(ContainSubstring("keys and list items")))
			g.Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 200<<20))
		})
	}
}
