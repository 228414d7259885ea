package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/matrix"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// planned is a run whose input has been validated as far as is possible without a cluster.
type planned struct {
	matrix.Prepared
	command []string
	// leftOut tells what of --fixtures is not tested.
	leftOut []string
	// checks are all that the profile calls for, and selected the results that each cluster must give.
	checks   []result.Check
	selected []result.Identity
}

// installs says that the tool runs inside the cluster, if its profile has an install.
func (f *runFlags) installs() bool { return f.backend.name != apiserverBackend && !f.local }

// plan reads the profile and all that it names. Any error is bad usage. The caller releases the result.
func (f *runFlags) plan(ctx context.Context, source string, settings []string) (*planned, error) {
	versions, err := f.versions()
	if err != nil {
		return nil, err
	}
	prepared, err := matrix.Prepare(ctx, plan.Plan{
		Build:  plan.Build{Installed: f.installs()},
		Checks: plan.Filter(f.checks), Backend: f.backend.name, Gates: f.gates, Strict: f.strict, Keep: f.keep, MayCreate: f.backend.mayCreate,
		Timeout: f.timeout, Settle: f.settle,
	}, knownSecrets, source, settings, versions...)
	if err != nil {
		return nil, err
	}
	run := &planned{Prepared: *prepared}
	run.Plan.Watch = f.watchFor(run.Plan.Profile)
	run.leftOut, err = run.AddFixtures(f.fixtures)
	for _, line := range run.leftOut {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "--fixtures: leaving out", display.Line(line))
	}
	if err == nil {
		err = run.narrow(f.kinds)
	}
	if err == nil {
		err = run.listSpecs()
	}
	if err != nil {
		run.Release()
		return nil, err
	}
	run.command = f.rerunCommand(source, settings)
	return run, nil
}

func (r *planned) narrow(kinds string) error {
	if err := r.Plan.Narrow(kinds); err != nil {
		return fmt.Errorf("--kinds: %w", err)
	}
	return nil
}

func (r *planned) listSpecs() (err error) {
	if r.checks, r.selected, err = spec.List(r.Plan.WithAllKinds()); err != nil {
		return err
	}
	r.selected = slices.DeleteFunc(r.selected, func(one result.Identity) bool { return one.Kind != "" && !r.Plan.RunsKind(one.Kind) })
	nameFields(r.checks)
	if extra := len(r.checks) - result.MaxChecks; extra > 0 {
		return fmt.Errorf("a report holds %d checks, and each sample or object of --fixtures is one: leave out %d, or split them over several runs",
			result.MaxChecks, extra)
	}
	var ids []string
	for _, check := range r.checks {
		ids = append(ids, check.ID)
	}
	if err := r.Plan.Checks.Validate(ids); err != nil {
		return fmt.Errorf("--checks: %w", err)
	}
	if len(r.selected) == 0 {
		return errors.New("--kinds: none of these kinds has a check that --checks names")
	}
	return nil
}

// nameFields adds what a level needs to know of each check, so that a report never depends on a later catalogue.
func nameFields(checks []result.Check) {
	for i := range checks {
		definition, known := fixtures.CheckNamed(checks[i].ID)
		if !known {
			continue
		}
		checks[i].NewField = definition.IsNew()
		for _, field := range definition.Fields {
			checks[i].Fields = append(checks[i].Fields, field.String())
		}
	}
}
