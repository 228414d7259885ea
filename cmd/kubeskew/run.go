package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/matrix"
	"github.com/kubeskew/kubeskew/framework/outputdir"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run PROFILE",
		Short: "Test a tool on real Kubernetes versions",
		Long: `Test a tool on real Kubernetes versions. PROFILE is a file, a folder with kubeskew.yaml, or a built-in name.

Exit codes: 0 pass, 1 fail, 2 bad usage or profile, 3 inconclusive.`,
		Example: `  kubeskew run reloader --k8s 1.30
  kubeskew run kubeskew.yaml --set binary=bin/manager --checks '*sleep*'`,
		Args: cobra.ExactArgs(1),
	}
	flags := addRunFlags(cmd)
	cmd.Flags().BoolVar(&flags.keep, "keep", false, "leave the first failed cluster up with the tool at work, and print its kubeconfig")
	baselinePath := cmd.Flags().String("baseline", "", "fail only on what this baseline `FILE`, or an earlier report, does not have")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		if err := flags.validate(); err != nil {
			return err
		}
		var baseline *report.Baseline
		if *baselinePath != "" {
			if baseline, err = readBaseline(*baselinePath, flags.out); err != nil {
				return fmt.Errorf("--baseline: %w", err)
			}
		}
		run, err := flags.plan(ctx, args[0], flags.set)
		if err != nil {
			return err
		}
		defer run.Release()
		if name := run.Plan.Profile.Name; baseline != nil && baseline.Tool != name {
			return fmt.Errorf("--baseline: %s is for %q, not for %q", *baselinePath, baseline.Tool, name)
		}
		runner, err := flags.runner(ctx, run.Plan.Profile.K8s)
		if err != nil {
			return err
		}

		runner.baseline = baseline
		outcome, err := runner.run(ctx, run, flags.out)
		err = showReport(cmd, outcome, err)
		return cmp.Or(runner.holdKept(ctx), err)
	}
	return cmd
}

// readBaseline refuses the report that the run would replace. A regression
// would become part of the baseline, and pass on the next try.
func readBaseline(path, out string) (*report.Baseline, error) {
	if outputdir.SameFile(result.Path(path), filepath.Join(out, result.FileName)) {
		return nil, fmt.Errorf("the run would overwrite %s. Name another --out, or save the baseline and pass that file:\n"+
			"  kubeskew report %s --format baseline --out kubeskew-baseline.yaml", path, shellescape.Quote(path))
	}
	return report.ReadBaseline(path)
}

// showReport prints the report, if there is one, and ends by its verdict unless there was an error.
func showReport(cmd *cobra.Command, outcome *result.Report, err error) error {
	out := cmd.OutOrStdout()
	if outcome != nil {
		report.Terminal(out, outcome, styleOf(cmd))
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Reports, logs and evidence: %s\n", display.Line(filepath.Clean(outcome.Folder)+string(filepath.Separator)))
	return exitFor(outcome.Verdict)
}

// A runner runs plans on one back end.
type runner struct {
	flags    *runFlags
	backend  clusters.Backend
	versions []clusters.Version
	baseline *report.Baseline
	kept     *matrix.Kept
}

func (f *runFlags) runner(ctx context.Context, claim profile.Claim) (*runner, error) {
	asked, err := f.versions()
	if err != nil {
		return nil, err
	}
	backend, versions, err := f.backend.open(ctx, asked, claim)
	if err != nil {
		return nil, err
	}
	if asked == nil && claim == nil && f.backend.name != existingBackend {
		tellOfNewerVersions(f.cmd.ErrOrStderr())
	}
	tellOfUnclaimed(f.cmd.ErrOrStderr(), claim, versions)
	return &runner{flags: f, backend: backend, versions: versions}, nil
}

func (r *runner) clusterDirs() []string {
	var dirs []string
	for _, version := range r.versions {
		dirs = append(dirs, matrix.ClusterDir(r.flags.backend.name, version))
	}
	return dirs
}

// run returns the report even if it could not be saved.
func (r *runner) run(ctx context.Context, run *planned, dir string) (*result.Report, error) {
	mustCleanUp.Store(true)
	folder, err := matrix.OpenFolder(dir, r.flags.cmd.ErrOrStderr(), r.clusterDirs()...)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	defer folder.Discard()
	outcome, err := r.test(ctx, run, folder.Draft, dir)
	if err != nil {
		return nil, exitError{exitInconclusive, err}
	}
	if r.baseline != nil {
		r.baseline.ApplyTo(outcome)
	}
	return outcome, publish(folder, outcome)
}

func publish(folder *matrix.Folder, outcome *result.Report) error {
	// Finish cuts long texts, and could cut a secret beyond recognition.
	err := matrix.Redact(folder.Draft, outcome, knownSecrets)
	outcome.Finish()
	if err == nil {
		err = folder.Publish(outcome)
	}
	if err != nil {
		return exitError{exitInconclusive, fmt.Errorf("saving the report: %w", err)}
	}
	return nil
}

func (r *runner) test(ctx context.Context, run *planned, root, published string) (*result.Report, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p, log := &run.Plan, r.flags.cmd.ErrOrStderr()
	outcome := &result.Report{
		SchemaVersion: result.SchemaVersion, Rules: result.CurrentRules, Started: time.Now().UTC().Truncate(time.Second), Checks: run.checks,
		Suite: result.Suite{Version: version(), CatalogueVersion: catalogue.Version(), CatalogueDigest: catalogue.Digest()},
		Options: result.Options{
			Strict: p.Strict, Checks: string(p.Checks), Kinds: p.Kinds,
			Timeout: p.Timeout.String(), Settle: p.Settle.String(), Watch: p.Watch.String(),
			Command: run.command, FixturesLeftOut: run.leftOut,
		},
	}
	if outcome.Profile, err = matrix.SaveProfile(p, root); err != nil {
		return nil, err
	}

	const toolRow = "tool"
	rows := []string{toolRow}
	for _, version := range r.versions {
		rows = append(rows, version.String())
	}
	options := report.ProgressOptions{Columns: terminalColumns(log), Verbose: styleOf(r.flags.cmd).Verbose}
	began, progress := time.Now(), report.NewProgress(log, options, rows)
	defer progress.Stop()

	// The servers are fetched while the tool is built.
	group, ctx := errgroup.WithContext(ctx)
	built := make(chan struct{})
	group.Go(func() error {
		if err := run.Resolve(ctx, func(message string) { progress.Set(toolRow, message) }); err != nil {
			return err
		}
		if err := run.SaveInputs(root); err != nil {
			return fmt.Errorf("saving the run's inputs: %w", err)
		}
		progress.Done(toolRow, strings.TrimSpace(run.Tool.Name+" "+run.Tool.Version))
		close(built)
		return nil
	})
	group.Go(func() (err error) {
		outcome.Suite.Digest, err = artifact.OfPath(self)
		return err
	})
	parallel := r.flags.parallel
	if parallel == 0 {
		parallel = matrix.DefaultParallel(ctx, r.backend)
	}
	m := &matrix.Matrix{
		Plan: p, Ready: built, Selected: run.selected, Backend: r.backend, Versions: r.versions, Root: root, Published: published, Progress: progress,
		Parallel: parallel, Worker: []string{self, workerCommandName},
	}
	m.Run(ctx, outcome)
	r.kept = m.Kept()
	err = group.Wait()
	outcome.Tool, outcome.Inputs, outcome.Seconds = run.Tool, run.Inputs, time.Since(began).Round(10*time.Millisecond).Seconds()
	return outcome, err
}
