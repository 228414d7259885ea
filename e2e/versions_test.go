//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

const oneCheck = "--checks=preserve.prestop-sleep"

// claiming is a correct specimen whose profile has the key k8s.
func claiming(t *testing.T, versions string) []string {
	t.Helper()
	return edited(t, harness.Specimen(t, "deployment", "v0.28", "patch"), "\ntype:", "\nk8s: "+versions+"\ntype:")
}

func TestAClaimIsTheDefaultAndStandsInTheReport(t *testing.T) {
	t.Parallel()
	g := gomega.NewWithT(t)
	claimed := harness.Run(t, claiming(t, "1.30"), oneCheck)
	claimed.WantExit(t, 0)
	claimed.WantOutput(t, "Kubernetes 1.30, by the profile\n")
	g.Expect(claimed.Report.Clusters).To(gomega.ConsistOf(gomega.HaveField("K8s", "1.30")))
	g.Expect(claimed.Output).NotTo(gomega.MatchRegexp("newer versions|all the same"))

	widened := harness.Command(t, "rejudge", claimed.Dir, "--profile", claiming(t, "1.30-1.32")[0])
	widened.WantExit(t, 0)
	widened.WantOutput(t, "Kubernetes 1.30-1.32, by the profile; this report lacks 1.31-1.32")

	outside := harness.Run(t, claiming(t, "1.31-1.32"), oneCheck, "--k8s=v1.30.9-eks-abc123")
	outside.WantExit(t, 0)
	outside.WantOutput(t, "testing 1.30 all the same", "this report lacks 1.31-1.32")
}

// No server is to be had here, so that the versions are only listed.
func TestTheDefaultVersionsAndOneThatCannotBeHad(t *testing.T) {
	t.Parallel()
	specimen := harness.Specimen(t, "deployment", "v0.28", "patch")
	offline := []string{"PATH=", "KUBESKEW_ASSETS=", "KUBESKEW_CACHE=" + t.TempDir(), "KUBESKEW_ENVTEST_MIRROR=none://"}
	unasked := harness.Start(t, offline, append([]string{"run", oneCheck}, specimen...)...).Finish(t)
	unasked.WantExit(t, 3)
	unasked.WantOutput(t, "There are newer versions: --k8s all")
	gomega.NewWithT(t).Expect(unasked.Report.Clusters).To(gomega.HaveLen(12))

	unreleased := harness.Start(t, offline, append([]string{"run", oneCheck, "--k8s=1.60"}, specimen...)...).Finish(t)
	unreleased.WantExit(t, 3)
	unreleased.WantOutput(t, "it may not be released yet")
}

func TestAServerNewerThanTheCatalogueIsNeverRefused(t *testing.T) {
	t.Parallel()
	next, assets := clustertest.NextVersion(t)
	ours := harness.Run(t, harness.Specimen(t, "deployment", "v0.28", "put"), oneCheck, "--k8s", next.String(), "--assets", assets)
	ours.WantExit(t, 1)
	ours.Want(t, harness.Want{Check: "preserve.prestop-sleep", Outcome: result.Fail, Reason: result.Rejected})
	harness.Command(t, "merge", ours.Dir, "--k8s", next.String(), "--out", t.TempDir()).WantExit(t, 1)

	cluster, err := apiserver.New(binaries.NewStore(assets, t.TempDir())).Start(t.Context(), clusters.Spec{Version: next, LogDir: t.TempDir()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Stop(t.Context())
	theirs := harness.Run(t, claiming(t, "1.30"), oneCheck, "--backend=existing", "--kubeconfig", cluster.Info().Kubeconfig)
	theirs.WantExit(t, 0)
	theirs.WantOutput(t, fmt.Sprintf("testing %s all the same", next))
}

// The server is a sound one, behind a script that logs what 1.32.0 does when it panics.
func TestAServersPanicIsNeitherAPassNorAFailure(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "1.30", "kube-apiserver")
	script := fmt.Appendf(nil, "#!/bin/sh\necho %q\nexec %q \"$@\"\n",
		`wrap.go:57] "apiserver panic'd" method="PUT"`, clustertest.Program(t, clusters.Version{Minor: 30}, "kube-apiserver"))
	if err := errors.Join(os.Mkdir(filepath.Dir(program), 0o755), os.WriteFile(program, script, 0o755)); err != nil {
		t.Fatal(err)
	}
	for _, fault := range []string{"patch", "put"} {
		outcome := harness.Run(t, harness.Specimen(t, "deployment", "v0.28", fault), oneCheck, "--k8s=1.30", "--assets", filepath.Dir(filepath.Dir(program)))
		outcome.WantExit(t, 3)
		outcome.WantOutput(t, "the API server panicked")
	}
}
