// Command survey runs real tools with the whole catalogue, and compares each verdict with the expected one.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

const manual = "docs/real-tools.md"

type survey struct {
	kubeskew, dir, only     string
	fetchOnly, reuse, write bool
}

func main() {
	log.SetFlags(0)
	s := &survey{}
	flag.StringVar(&s.kubeskew, "kubeskew", "bin/kubeskew", "the program that runs each tool")
	flag.StringVar(&s.dir, "dir", "bin/survey", "where the tools and their reports are kept")
	flag.StringVar(&s.only, "only", "*", "the releases to take, as globs such as helm-*,lws-*")
	flag.BoolVar(&s.fetchOnly, "fetch", false, "only download and build the tools")
	flag.BoolVar(&s.reuse, "reuse", false, "compare a report that is there already, in place of a new run")
	flag.BoolVar(&s.write, "write", false, "if every verdict is as expected, rewrite the table in "+manual)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := s.take(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (s *survey) take(ctx context.Context) (err error) {
	if s.dir, err = filepath.Abs(s.dir); err != nil {
		return err
	}
	if s.write && s.only != "*" {
		return errors.New("-write needs every release: drop -only, and add -reuse to keep the reports that you have")
	}
	releases, err := readReleases(releasesFile)
	if err != nil {
		return err
	}
	releases = slices.DeleteFunc(releases, func(r release) bool {
		return !slices.ContainsFunc(strings.Split(s.only, ","), func(glob string) bool { return fieldpath.Glob(glob, r.name()) })
	})
	if len(releases) == 0 {
		return fmt.Errorf("-only %s picks no release", s.only)
	}
	var rows []row
	var wrong []error
	for _, r := range releases {
		report, err := s.try(ctx, r)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		rows = append(rows, row{r, report})
		if err != nil {
			wrong = append(wrong, fmt.Errorf("%s: %w", r.name(), err))
		}
	}
	if s.fetchOnly {
		return errors.Join(wrong...)
	}
	fmt.Print("\n", table(rows))
	if !slices.ContainsFunc(rows, func(r row) bool { return r.report != nil }) {
		wrong = append(wrong, errors.New("no tool was run"))
	}
	if err := errors.Join(wrong...); err != nil || !s.write {
		return err
	}
	return rewriteTable(manual, rows)
}

// try gives no report for a release that the Go module proxy does not supply. That is no error.
func (s *survey) try(ctx context.Context, r release) (*result.Report, error) {
	dir := filepath.Join(s.dir, r.name())
	settings, err := r.supply(ctx, dir)
	if errors.Is(err, errNotSupplied) {
		log.Printf("%s: %v", r.name(), err)
		return nil, nil
	}
	if err != nil || s.fetchOnly {
		return nil, err
	}
	report, err := s.run(ctx, r, append(settings, r.moreFlags(dir)...))
	if err != nil {
		return nil, err
	}
	differences := r.differences(report)
	log.Printf("%s on %s: %s in %.0f s, with %d differences", r.name(), r.K8s, report.Verdict, report.Seconds, len(differences))
	if len(differences) > 0 {
		return report, fmt.Errorf("in %s:\n  %s", report.Folder, strings.Join(differences, "\n  "))
	}
	return report, nil
}

func (s *survey) run(ctx context.Context, r release, settings []string) (*result.Report, error) {
	out := filepath.Join(s.dir, r.name(), "report")
	if report, err := result.Read(out); s.reuse && err == nil {
		return report, nil
	}
	if err := errors.Join(os.RemoveAll(out), os.MkdirAll(filepath.Dir(out), 0o755)); err != nil {
		return nil, err
	}
	output, err := os.Create(out + ".txt")
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.Command(s.kubeskew, append([]string{"run", r.Profile, "--k8s", r.K8s, "--watch", "0s", "--out", out}, settings...)...)
	cmd.Stdout, cmd.Stderr = output, output
	ended := process.Run(ctx, cmd) // a failing tool gives an exit code too, so the report decides
	report, err := result.Read(out)
	if err != nil {
		return nil, fmt.Errorf("see %s: %w", output.Name(), errors.Join(ended, err))
	}
	return report, nil
}
