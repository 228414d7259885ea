//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestOldHelmCannotChangeASleepHook(t *testing.T) {
	t.Parallel()
	helm := func(program string) *harness.Outcome {
		path, err := exec.LookPath(program)
		if err != nil {
			t.Fatal(err)
		}
		copied := filepath.Join(t.TempDir(), "helm")
		harness.Command(t, "profiles", "helm", "--out", copied).WantExit(t, 0)
		tool := edited(t, []string{filepath.Join(copied, "profile.yaml")}, "type: deployer", "type: deployer\nkinds: [Deployment]")
		outcome := harness.Run(t, tool, "--k8s", "1.30", "--set", "binary="+path)
		wantSameResults(t, outcome, harness.Command(t, "rejudge", outcome.Dir))
		return outcome
	}
	old := helm("helm-3.9")
	old.WantExit(t, 1)
	old.Want(t,
		want{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Blocked, Situation: result.Edited, Mechanism: "patch-schema", Says: []string{"LifecycleHandler"}},
		want{Check: "*.native-sidecar", Outcome: pass}, want{Check: "*.plain", Outcome: pass},
	)
	helm("helm").WantClean(t)
}

// deploying is the profile of a deployer that is a shell script. $1 is the manifest.
func deploying(t *testing.T, script string) *harness.Outcome {
	t.Helper()
	return harness.Run(t, []string{write(t, "profile.yaml", `apiVersion: kubeskew/v1
name: scripted
type: deployer
kinds: [Deployment]
command: [sh, `+write(t, "tool.sh", script)+`, "${input}"]
`)}, "--k8s", "1.30", "--checks", headline)
}

func TestDeployerMustStoreEachManifest(t *testing.T) {
	t.Parallel()
	const toJSON = `kubectl create --dry-run=client -o json -f "$1" | jq `
	deploying(t, toJSON+`'del(..|.appArmorProfile?)' | kubectl apply -f -`).Want(t,
		want{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Situation: result.Created}, want{Check: "*sleep", Outcome: pass})
	deploying(t, toJSON+`. | kubectl apply -f -`).WantClean(t)
}

func TestDeployerThatNeverRemovesAField(t *testing.T) {
	t.Parallel()
	deploying(t, `kubectl create -f "$1" || kubectl patch -f "$1" --type merge --patch-file "$1"`).Want(t,
		want{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Changed, Situation: result.Edited, Mechanism: "stale-copy"})
}

// A strategic merge mixes up two ports with one number. The way that the tool then takes must not answer for its usual one.
func TestDeployerThatFallsBackIsJudgedOnItsUsualWayToo(t *testing.T) {
	t.Parallel()
	const replace = `kubectl replace -f "$1"`
	deploying(t, `kubectl create -f "$1" || kubectl patch -f "$1" --patch-file "$1" || `+replace).Want(t,
		want{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Changed, Situation: result.Edited, Mechanism: "stale-copy"})
	deploying(t, `kubectl create -f "$1" || kubectl patch -f "$1" --patch-file "$1"; `+replace).WantClean(t)
}

func TestDeployerThatDeploysNothingDoesNotPass(t *testing.T) {
	t.Parallel()
	deploying(t, `kubectl apply --dry-run=server -f "$1"`).Want(t, want{Outcome: inconclusive, Reason: result.NeverActed})
}
