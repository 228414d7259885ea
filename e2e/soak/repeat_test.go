//go:build soak && linux

package soak

import (
	"fmt"
	"os/exec"
	"runtime"
	"testing"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/e2e/harness"
)

// lateLoss is the fault that a slow machine hides best: its first write is clean.
var lateLoss = trial{"deployment", "v0.28", "late-loss", "1.30", typedLosses}

func TestRepeats(t *testing.T) {
	pairs := [][]trial{
		{lateLoss, {"deployment", "v0.28", "conflict", "1.30", nil}},
		{{"controller", "v0.28", "put", "1.30", typedLosses}, {"controller", "v0.28", "recreate", "1.30", nil}},
	}
	for _, machine := range []string{"idle", "busy"} {
		t.Run(machine, func(t *testing.T) {
			if machine == "busy" {
				occupyCores(t)
			}
			var runs, results, unsure int
			for round := range 10 {
				pair := pairs[round%len(pairs)]
				t.Run(fmt.Sprint(round, "-", pair[0].fault), func(t *testing.T) {
					for i, running := range []*harness.Watched{pair[0].start(t, nil), pair[1].start(t, nil)} {
						outcome := running.Finish(t)
						unsure += pair[i].wantNothingFalse(t, outcome)
						runs, results = runs+1, results+len(outcome.Report.Results)
					}
				})
			}
			if unsure > 0 {
				t.Errorf("%d of %d results are inconclusive", unsure, results)
			}
			figure(t, "%d runs, %d results, %d inconclusive", runs, results, unsure)
		})
	}
}

func occupyCores(t *testing.T) {
	for range runtime.NumCPU() {
		spinner, err := process.Start(exec.Command("sh", "-c", "while :; do :; done"))
		must(t, err)
		t.Cleanup(func() { spinner.Stop(0) })
	}
}
