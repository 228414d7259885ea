package driver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool"
)

// A deployer is run on each version of the fixture's manifest, and applies it to the cluster.
type deployer struct{ controller }

func (deployer) runsOnEachManifest() {}

func (deployer) hasHadItsChance(*Fixture) bool { return true }

func (deployer) place(f *Fixture) error {
	f.Deployed = true
	return nil
}

// A version is one manifest of a fixture. edits are the values that changed since the one before.
type version struct {
	object *unstructured.Unstructured
	edits  []fixtures.Edit
}

// versionPath is an annotation that each upgrade changes, in case the rest of the object is immutable.
var versionPath = fieldpath.Fields("metadata", "annotations", "kubeskew.io/version")

// versions gives three manifests: the fixture, one with its new fields changed, and one with them removed.
func (f *Fixture) versions() ([]version, error) {
	changes, removals := fixtures.Edits(f.kind, f.built.Object)
	if changes = append(changes, fixtures.Upgrades(f.kind, f.built.Object)...); len(f.checks) == 0 {
		changes, removals = fixtures.ControlEdits(f.kind, f.built.Object)
	}
	changed := version{object: f.built.DeepCopy()}
	changed.edits = f.applyEdits(changed.object.Object, append(changes, fixtures.Edit{Path: versionPath, To: "2", Adds: true}))

	// Any subset of a pack's checks is valid, so build the last version without those that can be removed.
	older := &Fixture{Fixture: record.Fixture{Name: f.Name, Family: f.Family}, job: f.job, kind: f.kind}
	older.checks = slices.DeleteFunc(slices.Clone(f.checks), func(check *fixtures.Check) bool { return check.IsNew() && f.kind.CanLose(check) })
	if err := older.build(f.Vars["namespace"], f.vars); err != nil {
		return nil, err
	}
	f.applyEdits(older.built.Object, slices.Concat(changes, removals, []fixtures.Edit{{Path: versionPath, To: "3", Adds: true}}))
	older.built.SetLabels(f.built.GetLabels())
	return []version{{object: f.built}, changed, {object: older.built}}, nil
}

func (d deployer) present(ctx context.Context, f *Fixture) error {
	versions, err := f.versions()
	if err != nil {
		return err
	}
	if err := f.storeWithoutTool(ctx, asDryRun); err != nil {
		return err
	}
	// Do all dry runs first: a dry-run create fails once the object exists.
	wanted := make([]record.JSON, len(versions))
	for i, one := range versions {
		stored, err := f.api(f.Resource).Create(ctx, one.object, asDryRun)
		if wanted[i] = unmanaged(stored); err != nil {
			return fmt.Errorf("version %d of the fixture, without the tool: %w", i+1, err)
		}
	}
	for i, one := range versions {
		if i > 0 && !f.mayChange(ctx, versions[i-1], one) {
			return nil
		}
		var failed error
		err := f.step(ctx, record.RunTool, func(step *record.Step) error {
			step.Edits, step.Manifest, step.Wanted = one.edits, record.ToJSON(one.object.Object), wanted[i]
			if failed = d.run(ctx, f, one.object); failed == nil {
				stored, _ := f.api(f.Resource).Get(ctx, f.Name, metav1.GetOptions{}) // the judge reports a missing object
				step.Stored, f.created = unmanaged(stored), stored != nil
			}
			return failed
		})
		if f.tool.recorder.advance(); err != nil || failed != nil || !f.created {
			return err
		}
	}
	return nil
}

// mayChange tries an upgrade as a dry run. If the server refuses it from anyone, the deployer is not to blame.
func (f *Fixture) mayChange(ctx context.Context, from, to version) bool {
	patch, err := jsonpatch.CreateMergePatch(record.ToJSON(from.object.Object), record.ToJSON(to.object.Object))
	if err == nil {
		_, err = f.api(f.Resource).Patch(ctx, f.Name, types.MergePatchType, patch, metav1.PatchOptions{DryRun: asDryRun.DryRun})
	}
	if apierrors.IsInvalid(err) {
		f.tool.recorder.Add(record.Event{Note: "an upgrade was left out, as the server refuses it from anyone: " + err.Error()})
	}
	return !apierrors.IsInvalid(err)
}

func (deployer) run(ctx context.Context, f *Fixture, object *unstructured.Unstructured) error {
	t := f.tool
	// Some tools take a folder, so each manifest has its own.
	input := filepath.Join(f.Vars["workDir"], "input", f.Name, "manifest.yaml")
	text, err := manifest.Encode(object)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(input), 0o700)
	}
	if err == nil {
		err = os.WriteFile(input, text, 0o600)
	}
	if err != nil {
		return err
	}
	command := t.running.Build.Profile.Command
	run := tool.Exec{Stdin: text}
	if run.Args, err = profile.Expand(command, f.vars.With(profile.Vars{"input": input})); err != nil {
		return err
	}
	defer t.takeSlot()()
	ctx, cancel := context.WithTimeout(ctx, t.job.Timeout)
	defer cancel()
	_, err = t.running.Host.Exec(ctx, run)
	return err
}

func (deployer) describe(f *Fixture, recipe *Recipe) error {
	command, err := profile.Expand(f.job.Profile.Command, f.vars.With(profile.Vars{"input": recipe.file}))
	if err != nil {
		return err
	}
	recipe.commands, recipe.remarks = [][]string{command}, nil
	versions, err := f.versions()
	if err != nil {
		return err
	}
	for _, edit := range versions[1].edits {
		recipe.remarks = append(recipe.remarks, fmt.Sprintf("Then set %s to %v in this file.", edit.Path, edit.To))
	}
	recipe.remarks = append(recipe.remarks, "Run it again, and once more with the new field removed.")
	return nil
}
