//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestRejudge(t *testing.T) {
	t.Parallel()
	tool := scripted(t, `kubectl patch "$1" --type merge -p '{"metadata": {"annotations": {"done": "true"}}, "spec": {"revisionHistoryLimit": 3, "template": {"spec": {"hostUsers": null}}}}'`)
	ran := harness.Run(t, tool, "--k8s", "1.34", "--checks", "plain,host-users")
	ran.Want(t, want{Check: "*.plain", Outcome: fail, Reason: result.Changed}, want{Check: "*.host-users", Outcome: fail, Reason: result.Lost})
	const owns = "owns: [metadata.annotations]"
	mended := func(t *testing.T, old, new string) *harness.Outcome {
		return harness.Command(t, "rejudge", ran.Dir, "--profile", edited(t, tool, old, new)[0])
	}

	t.Run("mended", func(t *testing.T) {
		const moreOwned = "owns: [metadata.annotations, spec.revisionHistoryLimit]\n"
		const declined = "unsupported: [{field: pod.spec.hostUsers, reason: not offered}]\n"
		mended(t, owns, moreOwned).Want(t, want{Check: "*.plain", Outcome: pass}, want{Check: "*.host-users", Outcome: fail})
		mended(t, owns, moreOwned+declined).WantClean(t)
		unmet := mended(t, owns, moreOwned+declined+"expect: [{path: spec.revisionHistoryLimit, equals: 4}]")
		unmet.WantExit(t, 1)
		unmet.Want(t, want{Check: "*.plain", Outcome: fail, Reason: result.Unmet})
	})

	t.Run("another difference is refused by name", func(t *testing.T) {
		refused := mended(t, "kinds: [Deployment]", "kinds: [Deployment, Pod]\nenv: {A: b}")
		refused.WantExit(t, 2)
		refused.WantOutput(t, "env, kinds")
	})

	var bomb bytes.Buffer
	zeros, _ := zstd.NewWriter(&bomb)
	for range record.MaxBytes>>20 + 1 {
		_, _ = zeros.Write(make([]byte, 1<<20))
	}
	zeros.Close()
	for says, change := range map[string]func([]byte) []byte{
		"no recording": func([]byte) []byte { return nil },
		"damaged":      func(whole []byte) []byte { return whole[:len(whole)/2] },
		"MiB at most":  func([]byte) []byte { return bomb.Bytes() },
	} {
		t.Run(says, func(t *testing.T) {
			g, dir := gomega.NewWithT(t), t.TempDir()
			g.Expect(os.CopyFS(dir, os.DirFS(ran.Dir))).To(gomega.Succeed())
			for _, path := range record.FilesIn(filepath.Join(dir, "apiserver-1.34")) {
				whole, err := os.ReadFile(path)
				g.Expect(err).NotTo(gomega.HaveOccurred())
				g.Expect(os.Remove(path)).To(gomega.Succeed())
				if changed := change(whole); changed != nil {
					g.Expect(os.WriteFile(path, changed, 0o644)).To(gomega.Succeed())
				}
			}
			refused := harness.Command(t, "rejudge", dir)
			refused.WantExit(t, 2)
			refused.WantOutput(t, says)
			harness.Command(t, "report", dir).WantExit(t, 0)
		})
	}
}

func TestShardsMergeToTheAnswerOfOneRun(t *testing.T) {
	t.Parallel()
	shard := func(k8s string) *harness.Outcome {
		return run(t, "deployment", "v0.28", "strict-version", k8s, "--checks", "plain,behaviour")
	}
	starts, crashes := shard("1.30"), shard("1.34")
	crashes.WantExit(t, 3)
	merged := harness.Command(t, "merge", starts.Dir, crashes.Dir, "--out", t.TempDir())
	merged.WantExit(t, 1)
	merged.Want(t, want{Check: "*.stays-up", K8s: "1.34", Outcome: fail, Reason: result.Crashed, Mechanism: "strict-decode"})
	wantSameResults(t, merged, harness.Command(t, "rejudge", merged.Dir))
}
