// Package backends tests whole runs on the kind and existing back ends, with no container engine.
package backends

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/kubernetes"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/kind/kindtest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(10 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	kindtest.Main(m)
}

var v130 = clusters.Version{Minor: 30}

// twoFields are one whose loss the server refuses and one whose loss is silent, on 1.30 with k8s.io/api v0.28.
const twoFields = "--checks=preserve.plain,preserve.prestop-sleep,preserve.apparmor-profile"

var typedPut = []harness.Want{
	{Check: "preserve.plain", Outcome: result.Pass},
	{Check: "preserve.prestop-sleep", Kind: "Deployment", Outcome: result.Fail, Reason: result.Rejected, Mechanism: "typed-put", Says: []string{"must specify a handler type"}},
	{Check: "preserve.apparmor-profile", Kind: "Deployment", Outcome: result.Fail, Reason: result.Lost, Mechanism: "typed-put"},
}

func startOnKind(t *testing.T, engine *kindtest.Engine, profile []string, args ...string) *harness.Process {
	t.Helper()
	return harness.Start(t, engine.Env(), slices.Concat([]string{"run", "--backend=kind"}, profile, args)...)
}

// verdicts are a report's results without what names the back end or the run, and without those of a status, which only one back end tests.
func verdicts(t *testing.T, outcome *harness.Outcome) (lines []string) {
	t.Helper()
	outcome.Want(t)
	for _, r := range outcome.Report.Results {
		if !strings.HasPrefix(r.Check, "preserve.status") {
			lines = append(lines, fmt.Sprintln(r.Check, r.Kind, r.Variant, r.Case, r.Outcome, r.Reason, r.Mechanism, r.Paths))
		}
	}
	slices.Sort(lines)
	return lines
}

func wantSameVerdicts(t *testing.T, got, want *harness.Outcome) {
	t.Helper()
	gotLines, wantLines := verdicts(t, got), verdicts(t, want)
	only := func(in, notIn []string) []string {
		return slices.DeleteFunc(slices.Clone(in), func(line string) bool { return slices.Contains(notIn, line) })
	}
	if !slices.Equal(gotLines, wantLines) {
		t.Errorf("verdicts differ; got\n%s\nwant\n%s", only(gotLines, wantLines), only(wantLines, gotLines))
	}
}

// extend gives the arguments that run a specimen's profile, with more keys, on the v0.28 build.
func extend(t *testing.T, profile, fault, keys string) []string {
	t.Helper()
	text, err := os.ReadFile(specimens.Profile(profile))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	keys = strings.ReplaceAll(keys, "TESTDATA", filepath.Join(specimens.Checkout, "e2e", "backends", "testdata"))
	args := harness.Specimen(t, profile, "v0.28", fault)
	args[0] = filepath.Join(t.TempDir(), "profile.yaml")
	NewWithT(t).Expect(os.WriteFile(args[0], append(text, keys...), 0o600)).To(Succeed())
	return args
}

func clientOf(info clusters.Info) kubernetes.Interface {
	config, err := info.RESTConfig()
	if err != nil {
		panic(err)
	}
	return kubernetes.NewForConfigOrDie(config)
}
