//go:build kind

package kind

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

var (
	commandLine = regexp.MustCompile(`(?m)^command: .*`)
	kindsLine   = regexp.MustCompile(`(?m)^kinds: .*\n`)
)

// paired has a faulty tool and its twin as two variants, so that they share a cluster.
func paired(t *testing.T, profile []string, variable, faulty, twin string) []string {
	return rewritten(t, profile, func(text string) string {
		command := func(value string) string {
			return strings.ReplaceAll(commandLine.FindString(text), "${"+variable+"}", value)
		}
		return kindsLine.ReplaceAllString(text, "") +
			fmt.Sprintf("kinds: [Deployment]\nvariants:\n  - name: faulty\n    %s\n  - name: twin\n    %s\n", command(faulty), command(twin))
	})
}

func wantOnlyTheFaultyToFail(t *testing.T, outcome *harness.Outcome) {
	t.Helper()
	outcome.Want(t, harness.Want{Check: "preserve.plain", Outcome: result.Pass}, harness.Want{Check: "preserve.*", Variant: "twin", Outcome: result.Pass})
	NewWithT(t).Expect(outcome.Report.Results).To(ContainElement(And(HaveField("Variant", "faulty"), HaveField("Outcome", result.Fail))))
}

func TestLocalToolsOfEachType(t *testing.T) {
	for _, c := range []struct{ profile, faulty, twin string }{
		{"controller", "put", "patch"},
		{"webhook", "typed-diff", "append"},
		{"filter", "typed", "unstructured"},
		{"operator", "typed", "unstructured"},
		{"deployer", "typed", "unstructured"},
	} {
		t.Run(c.profile, func(t *testing.T) {
			outcome := runOnBoth(t, paired(t, harness.Specimen(t, c.profile, "v0.28", c.twin), "fault", c.faulty, c.twin))
			wantOnlyTheFaultyToFail(t, outcome)
			NewWithT(t).Expect(filepath.Glob(filepath.Join(outcome.Dir, "kind-1.34", "kind", "*", "kubelet.log"))).To(HaveLen(1))
		})
	}
}

func TestAnOperatorWithControllers(t *testing.T) {
	pair := paired(t, harness.Specimen(t, "operator", "v0.28", "unstructured"), "fault", "typed", "unstructured")
	withControllers := rewritten(t, pair, func(text string) string { return text + "controllers: true\n" })
	outcome := runOnBoth(t, withControllers, checks+",rollout")
	wantOnlyTheFaultyToFail(t, outcome)
	outcome.Want(t,
		harness.Want{Check: "rollout.completes", Variant: "faulty", Outcome: result.Fail},
		harness.Want{Check: "rollout.completes", Variant: "twin", Outcome: result.Pass})
}

func TestInterruptedRunsLeaveNoCluster(t *testing.T) {
	hasNode := func() string {
		listed, _ := exec.Command(engine, "ps", "--filter", "label=io.x-k8s.kind.cluster", "--format", "{{.Names}}").Output()
		return string(listed)
	}
	idle := harness.Specimen(t, "deployment", "v0.28", "idle")
	t.Run("Ctrl-C while testing", func(t *testing.T) {
		g, run := NewWithT(t), start(t, idle, "--timeout=30m")
		g.Eventually(run.Output, 30*time.Minute, time.Second).Should(ContainSubstring("testing"))
		g.Expect(run.Process.Signal(os.Interrupt)).To(Succeed())
		outcome := run.Finish(t)
		outcome.WantExit(t, 3)
		outcome.Want(t, harness.Want{Outcome: result.Inconclusive, Reason: result.Interrupted})
		wantNoCluster(t)
	})
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String()+" while booting", func(t *testing.T) {
			g, run := NewWithT(t), start(t, idle)
			g.Eventually(hasNode, 15*time.Minute, time.Second).Should(ContainSubstring("kubeskew-1-34-"))
			g.Expect(run.Process.Signal(signal)).To(Succeed())
			run.Finish(t)
			if signal == os.Kill {
				g.Expect(clean(t)).To(ContainSubstring("Removed kind cluster kubeskew-1-34-"))
			}
			g.Expect(hasNode()).NotTo(ContainSubstring("kubeskew-1-34-"))
		})
	}
}

// This one needs the network: it pulls every pinned node image, and Reloader's.
func TestPublishedImages(t *testing.T) {
	for _, version := range clusters.AllVersions() {
		t.Run(version.String(), func(t *testing.T) {
			outcome := harness.Command(t, slices.Concat(onKind, []string{"reloader", "--k8s=" + version.String(), "--checks=preserve.plain,preserve.grpc-probes"})...)
			outcome.WantClean(t)
			outcome.Want(t, harness.Want{Check: "preserve.grpc-probes", Kind: "Deployment", Outcome: result.Pass})
			wantNoCluster(t)
		})
	}
}
