package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/owner"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/profile/manifest"
	"github.com/kubeskew/kubeskew/framework/profile/secret"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/suite"
	"github.com/kubeskew/kubeskew/framework/tool"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/suites"
)

// A planned run has passed every check that needs no cluster.
type planned struct {
	plan      plan.Plan
	tool      result.Tool
	command   []string
	manifests []*unstructured.Unstructured
	release   func()
}

// plan reads the profile and all that it names. Any error is bad usage. The caller releases the result.
func (f *runFlags) plan(ctx context.Context, source string, settings []string) (_ *planned, err error) {
	set, err := parseSettings(settings)
	if err != nil {
		return nil, err
	}
	loaded, err := profile.Load(source, set)
	if err != nil {
		return nil, err
	}
	cacheDir, err := binaries.CacheDir()
	if err != nil {
		return nil, err
	}
	run := &planned{release: func() {}, plan: plan.Plan{
		Build:  plan.Build{Profile: loaded, Installed: loaded.Install != nil && f.backend.name != apiserverBackend && !f.local},
		Checks: plan.Filter(f.checks), Backend: f.backend.name, Gates: f.gates, Strict: f.strict, Keep: f.keep,
		Timeout: f.timeout, Settle: f.settle, RunID: owner.NewID(), CacheDir: cacheDir,
	}}
	run.plan.FindSecrets()
	defer func() {
		if err != nil {
			run.release()
		}
	}()
	versions, err := f.versions()
	if err != nil {
		return nil, err
	}
	newest := clusters.Version{Minor: clusters.NewestMinor}
	if len(versions) > 0 {
		newest.Minor = versions[len(versions)-1].Minor
	}
	if err := run.checkTool(ctx, newest); err != nil {
		return nil, err
	}
	if err := run.addFixtures(f.fixtures, f.cmd.ErrOrStderr()); err != nil {
		return nil, err
	}
	var ids []string
	for _, check := range suite.Checks(suite.All(suites.For(&run.plan), &run.plan)) {
		ids = append(ids, check.ID)
	}
	if err := run.plan.Checks.Validate(ids); err != nil {
		return nil, fmt.Errorf("--checks: %w", err)
	}
	run.command = f.rerunCommand(source, set, &run.plan)
	return run, nil
}

func (r *planned) checkTool(ctx context.Context, newest clusters.Version) error {
	loaded := r.plan.Profile
	if loaded.BuiltIn {
		dir, remove, err := process.TempDir("kubeskew-profile-")
		if err != nil {
			return exitError{exitInconclusive, err}
		}
		r.release = remove
		if err := loaded.Unpack(dir); err != nil {
			return exitError{exitInconclusive, err}
		}
	}
	if err := loaded.CheckRunnable(r.plan.Installed); err != nil {
		return err
	}
	sources := loaded.Setup
	if r.plan.Installed {
		sources = slices.Concat(sources, loaded.Install.From)
	} else if err := tool.CheckHost(loaded); err != nil {
		return err
	}

	// A trial rendering finds a bad manifest now, and the Secrets to keep out of the report.
	sources = slices.DeleteFunc(slices.Clone(sources), func(source profile.Source) bool {
		return profile.Mentions(source.Path, "workDir") // which is filled only during the run
	})
	sources, err := profile.Expand(sources, r.plan.StandInVars("default", newest))
	if err != nil {
		return err
	}
	if r.manifests, err = setup.Render(ctx, loaded.Dir, sources, setup.Options{Namespace: "default", ServerVersion: "v" + newest.String() + ".0"}); err != nil {
		return err
	}
	for _, object := range r.manifests {
		r.plan.Secrets = r.plan.Secrets.With(secret.In(object.Object)...)
	}
	return nil
}

func (r *planned) addFixtures(paths []string, notices io.Writer) error {
	if len(paths) == 0 {
		return nil
	}
	objects, err := manifest.Workloads(paths)
	if err != nil {
		return fmt.Errorf("--fixtures: %w", err)
	}
	families := r.plan.Families()
	for _, object := range objects {
		if slices.ContainsFunc(families, func(family plan.Family) bool { return family.Kind == object.GetKind() }) {
			r.plan.AddOwn(object)
		} else {
			fmt.Fprintf(notices, "--fixtures: leaving out %s %s: the profile's kinds do not have it\n", object.GetKind(), report.Line(object.GetName()))
		}
	}
	if len(r.plan.Own) == 0 {
		return fmt.Errorf("--fixtures: %q has no workload of a kind that the profile tests", paths)
	}
	return nil
}

// resolve builds the tool if it is a pinned one, and identifies it.
func (r *planned) resolve(ctx context.Context, progress func(string)) (err error) {
	if !r.plan.Installed {
		if r.plan.Program, err = tool.Resolve(ctx, r.plan.Profile, r.plan.CacheDir, progress); err != nil {
			return err
		}
	}
	r.tool, err = artifact.Describe(ctx, &r.plan.Build, r.manifests)
	r.plan.Library = r.tool.Library
	return err
}
