package kind

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnImageIsSavedSoThatANodeCanUseIt(t *testing.T) {
	client := filepath.Join(t.TempDir(), "client")
	const script = `#!/bin/sh
case "$*" in
image*) echo "linux/arm64 $TAGS" ;;
*--help) echo "  --platform string" ;;
*) echo "$*" >"$3" ;;
esac`
	NewWithT(t).Expect(os.WriteFile(client, []byte(script), 0o700)).To(Succeed())
	for _, c := range []struct {
		image, tags string
		containerd  bool
		rename      *renaming
	}{
		{"tool:1", "tool:1", true, nil},
		{"tool:1", "docker.io/library/tool:1", false, nil},
		{"tool", "localhost/tool:latest", false, &renaming{"localhost/tool:latest", "docker.io/library/tool:latest"}},
		{"team/tool:1", "other:2 localhost/team/tool:1", false, &renaming{"localhost/team/tool:1", "docker.io/team/tool:1"}},
		{"example.test/tool:1", "example.test/tool:1", false, nil},
	} {
		g, archive := NewWithT(t), filepath.Join(t.TempDir(), "image.tar")
		t.Setenv("TAGS", c.tags)
		g.Expect(engine{name: client, usesContainerdStore: c.containerd}.save(t.Context(), c.image, archive)).To(Equal(c.rename), c.image)
		want := map[bool]string{true: " --platform linux/arm64"}[c.containerd]
		g.Expect(os.ReadFile(archive)).To(BeEquivalentTo("save -o " + archive + want + " " + c.image + "\n"))
	}
}
