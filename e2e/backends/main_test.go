//go:build e2e

// Package backends tests whole runs on the existing back end, and what can be tested of kind with no container engine.
package backends

import (
	"os"
	"path/filepath"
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
