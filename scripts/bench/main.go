// Command bench times kubeskew beside its baselines, in one run, and holds it to its targets.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/matrix"
)

type bench struct {
	kubeskew, etcd, specimen, scratch string
	store                             *binaries.Store
	parallel, rounds                  int
}

func main() {
	b := &bench{}
	flag.StringVar(&b.kubeskew, "kubeskew", "bin/kubeskew", "the program to time")
	flag.StringVar(&b.etcd, "etcd", "etcd", "the etcd program, for envtest")
	flag.IntVar(&b.parallel, "parallel", matrix.DefaultParallel(false), "clusters at once, for kubeskew and baselines alike")
	flag.IntVar(&b.rounds, "rounds", 3, "how often to take each measure; the median counts")
	flag.Parse()
	if b.rounds < 1 || b.parallel < 1 {
		log.Fatal("-rounds and -parallel must be at least 1")
	}
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, remove, err := process.TempDir("kubeskew-bench-")
	if err != nil {
		return err
	}
	defer remove()
	b.scratch = scratch
	if err := b.warmUp(ctx); err != nil {
		return err
	}

	all := clusters.DefaultVersions()
	// The measures take turns, so that a drifting machine treats them alike.
	measures := []struct {
		name string
		take func(context.Context) (float64, error)
	}{
		{"envtest", b.boots(b.bootEnvtest, all...)}, {"floor", b.boots(b.bootOurs, all...)},
		{"specimen", b.specimenMatrix}, {"reloader", b.realToolMatrix},
		{"one", b.boots(b.bootOurs, newest)}, {"one envtest", b.boots(b.bootEnvtest, newest)},
		{"fixtures x1", b.fixtures(1)}, {"fixtures x10", b.fixtures(10)},
		{"memory", b.peakMemory}, {"--help", b.command("--help")}, {"fields", b.command("fields")},
	}
	samples := map[string][]float64{}
	for round := range b.rounds {
		for _, measure := range measures {
			value, err := measure.take(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", measure.name, err)
			}
			log.Printf("round %d: %s %.2f", round+1, measure.name, value)
			samples[measure.name] = append(samples[measure.name], value)
		}
	}
	return b.print(samples)
}

func (b *bench) warmUp(ctx context.Context) (err error) {
	if b.store, err = binaries.OpenStore(""); err != nil {
		return err
	}
	if b.specimen, err = specimens.Build(ctx, "v0.34"); err != nil {
		return err
	}
	if _, err := b.timeKubeskew(ctx, nil, "versions", "pull"); err != nil {
		return err
	}
	_, err = b.timeRun(ctx, nil, realTool, "--k8s", newest.String(), "--checks", "plain")
	return err
}

var newest = clusters.Version{Minor: clusters.LastDefaultMinor}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (b *bench) print(samples map[string][]float64) error {
	median := func(name string) float64 { return middle(samples[name]) }
	out := table.NewWriter()
	out.AppendHeader(table.Row{"Measure", "Result", "Baseline", "Target", "Met"})
	missed := 0
	row := func(name, result, baseline, target string, met bool) {
		answer := "yes"
		if !met {
			answer, missed = "no", missed+1
		}
		out.AppendRow(table.Row{name, result, baseline, target, answer})
	}
	ratio := func(name, measure, baseline string, most float64) {
		// Each round is held to its own baseline, since a shared machine's speed drifts.
		ratios := slices.Clone(samples[measure])
		for round := range ratios {
			ratios[round] /= samples[baseline][round]
		}
		times := middle(ratios)
		row(name, fmt.Sprintf("%.1f s, %.2f times", median(measure), times), fmt.Sprintf("%s: %.1f s", baseline, median(baseline)), fmt.Sprintf("%g times", most), times <= most)
	}
	ratio("Full catalogue, eight kinds, twelve versions, a specimen", "specimen", "floor", 2)
	ratio("Reloader, twelve versions", "reloader", "floor", 4)
	ratio("The floor: twelve servers started and stopped", "floor", "envtest", 1)
	ratio("Start and stop of one cluster", "one", "one envtest", 1)
	ratio("Time on fixtures, with ten times as many", "fixtures x10", "fixtures x1", 11)
	row("Peak memory of kubeskew's processes, two clusters up", fmt.Sprintf("%.0f MB", median("memory")), "", "500 MB", median("memory") < 500)
	for _, command := range []string{"--help", "fields"} {
		row("`"+command+"`", fmt.Sprintf("%.2f s", median(command)), "", "0.2 s", median(command) < 0.2)
	}
	fmt.Printf("%s/%s, %d cores, --parallel %d, median of %d\n\n%s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.parallel, b.rounds, out.RenderMarkdown())
	if missed > 0 {
		return fmt.Errorf("targets missed: %d", missed)
	}
	return nil
}
