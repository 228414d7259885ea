//go:build soak && linux

// Package soak tries to fool the command, and to break it. docs/trust.md describes the tests.
package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

type want = harness.Want

var figures struct {
	sync.Mutex
	lines []string
}

// figure notes a line for the end of the output.
func figure(t *testing.T, format string, args ...any) {
	if t.Failed() {
		format = "FAILED; " + format
	}
	figures.Lock()
	defer figures.Unlock()
	figures.lines = append(figures.lines, strings.TrimPrefix(t.Name(), "Test")+": "+fmt.Sprintf(format, args...))
}

func TestMain(m *testing.M) {
	m.Run()
	fmt.Printf("\nFigures:\n%s\n", strings.Join(figures.lines, "\n"))
}

// A trial is a small run whose right answers are known.
type trial struct {
	profile, build, fault, k8s string
	// fails are the checks that must fail. All others must pass.
	fails []string
}

const fewChecks = "plain,prestop-sleep,apparmor-profile,grpc-probes,native-sidecar,behaviour"

// fewKinds stand for the nine of the profile "controller". Two have a pod that cannot be edited.
const fewKinds = "Pod,Deployment,StatefulSet,Job"

var (
	typedLosses = []string{"preserve.prestop-sleep", "preserve.apparmor-profile"}
	// typedPut has both passes and failures, so a wrong answer of either kind shows.
	typedPut = trial{"deployment", "v0.28", "put", "1.30", typedLosses}
)

// start lets a later flag override an earlier one.
func (tr trial) start(t *testing.T, env []string, more ...string) *harness.Watched {
	t.Helper()
	specimen := harness.Specimen(t, tr.profile, tr.build, tr.fault)
	narrowing := []string{"--k8s", tr.k8s, "--checks", fewChecks}
	if tr.profile == "controller" {
		narrowing = append(narrowing, "--kinds", fewKinds)
	}
	return harness.StartWatched(t, env, slices.Concat([]string{"run"}, specimen, narrowing, more)...)
}

// wantNothingFalse returns how many results are inconclusive. The others, and the exit code, must be right.
func (tr trial) wantNothingFalse(t *testing.T, outcome *harness.Outcome) (unsure int) {
	t.Helper()
	if outcome.Report == nil || len(outcome.Report.Results) == 0 {
		t.Fatalf("exit %d, and no results", outcome.Exit)
	}
	failed := false
	for _, r := range outcome.Report.Results {
		right := result.Pass
		if slices.Contains(tr.fails, r.Check) {
			right = result.Fail
		}
		switch r.Outcome {
		case result.Inconclusive:
			unsure++
		case right:
			failed = failed || right == result.Fail
		default:
			t.Errorf("a false %s: %+v", r.Outcome, r)
		}
	}
	switch {
	case failed:
		outcome.WantExit(t, 1)
	case unsure > 0:
		outcome.WantExit(t, 3)
	default:
		outcome.WantExit(t, 0)
	}
	return unsure
}

// wantRight fails the test unless every answer is given, and is right.
func (tr trial) wantRight(t *testing.T, outcome *harness.Outcome) {
	t.Helper()
	if unsure := tr.wantNothingFalse(t, outcome); unsure > 0 {
		t.Errorf("%d results are inconclusive", unsure)
	}
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
