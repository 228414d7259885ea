// Command bench times kubeskew beside controller-runtime's envtest, in one run, and holds it to its targets.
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

	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/matrix"
)

type bench struct {
	kubeskew, etcd, scratch string
	// patching and replacing are the specimens that pass, and that fail.
	patching, replacing specimen
	store               *binaries.Store
	parallel, rounds    int
}

func main() {
	b := &bench{}
	flag.StringVar(&b.kubeskew, "kubeskew", "bin/kubeskew", "the program to time")
	flag.StringVar(&b.etcd, "etcd", "etcd", "the etcd program, for envtest")
	flag.IntVar(&b.parallel, "parallel", matrix.ServersAtOnce(), "clusters at once")
	flag.IntVar(&b.rounds, "rounds", 1, "how often to take each measure; the median counts")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: bench [flags] [ROW...]\nWith no ROW, it takes all:", rowIDs(b.targets()))
		flag.PrintDefaults()
	}
	flag.Parse()
	if b.rounds < 1 || b.parallel < 1 {
		log.Fatal("-rounds and -parallel must be at least 1")
	}
	targets, err := pick(b.targets(), flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	if err := b.run(targets); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(targets []target) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, remove, err := process.TempDir("kubeskew-bench-")
	if err != nil {
		return err
	}
	defer remove()
	b.scratch = scratch
	if err := b.warmUp(ctx, targets); err != nil {
		return err
	}
	// The measures take turns, so that a drifting machine treats them alike.
	for round := range b.rounds {
		for _, target := range targets {
			for _, measure := range []*measure{target.baseline, target.measure} {
				if measure == nil || len(measure.samples) > round {
					continue
				}
				value, err := measure.take(ctx)
				if err != nil {
					return fmt.Errorf("%s: %w", measure.name, err)
				}
				log.Printf("round %d: %s: %.2f", round+1, measure.name, value)
				measure.samples = append(measure.samples, value)
			}
		}
	}
	return b.print(targets)
}

// warmUp fetches, builds and seeds what the targets need, and no more.
func (b *bench) warmUp(ctx context.Context, targets []target) (err error) {
	if b.store, err = binaries.OpenStore(""); err != nil {
		return err
	}
	b.patching, b.replacing = specimen{fault: "patch"}, specimen{fault: "put", exit: 1}
	if b.patching.program, err = specimens.Build(ctx, "v0.34"); err != nil {
		return err
	}
	if b.replacing.program, err = specimens.Build(ctx, "v0.22"); err != nil {
		return err
	}
	least := []string{"--checks", "plain", "--kinds", "Deployment", noWatch}
	if slices.ContainsFunc(targets, func(t target) bool { return t.id == realTool }) {
		args := slices.Concat([]string{realTool, onNewest}, least)
		if _, err := b.timeRun(ctx, 0, nil, args...); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(targets, func(t target) bool { return t.twelveVersions }) {
		least = append(least, onNewest)
	}
	_, err = b.timeSpecimen(ctx, &b.patching, 1, nil, least...)
	return err
}

func (b *bench) print(targets []target) error {
	out := display.NewTable("Measure", "Result", "Baseline", "Target", "Met")
	missed := 0
	for _, target := range targets {
		row, met := target.row()
		answer := "yes"
		if !met {
			answer, missed = "no", missed+1
		}
		out.Add(append(row, answer)...)
	}
	fmt.Printf("%s/%s, %d cores, --parallel %d, median of %d\n\n%s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.parallel, b.rounds, out.Markdown())
	if missed > 0 {
		return fmt.Errorf("targets missed: %d", missed)
	}
	return nil
}
