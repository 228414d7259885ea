package health

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestServerPanic(t *testing.T) {
	const (
		panicked = `E0102 03:04:05.000006 7 wrap.go:57] "apiserver panic'd" method="PUT" URI="/api/v1/namespaces/a/pods/b"` + "\n"
		timedOut = `E0102 03:04:05.000006 7 wrap.go:53] "Timeout or abort while handling" method="GET" URI="/api"` + "\n"
		inNode   = "kind/node/pods/kube-system_kube-apiserver-node_1/kube-apiserver/0.log"
	)
	for _, c := range []struct {
		file, text string
		found      bool
	}{
		{"kube-apiserver.log", strings.Repeat("x", 1<<17) + "\n" + panicked, true},
		{inNode, "2026-01-02T03:04:05Z stderr F " + panicked, true},
		{"kube-apiserver.log", timedOut, false},
		{"tool.log", panicked, false},
	} {
		g, dir := NewWithT(t), t.TempDir()
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, c.file)), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, c.file), []byte(c.text), 0o644)).To(Succeed())
		if c.found {
			g.Expect(ServerPanic(dir)).To(MatchError(And(ContainSubstring(c.file), ContainSubstring("/pods/b"))))
		} else {
			g.Expect(ServerPanic(dir)).To(Succeed(), c.file)
		}
	}
}
