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
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool"
)

// A deployer is run on each version of the fixture's manifest, and applies it to the cluster.
type deployer struct{ controller }

func (deployer) answersAtOnce(*Fixture) bool { return true }

func (deployer) locate(f *Fixture) error {
	f.Deployed = true
	return nil
}

// A version is one manifest of a fixture.
type version struct {
	manifest *unstructured.Unstructured
	// edits are the values that changed since the version before.
	edits []fixtures.Edit
	// wanted is what the server would store of it without the tool.
	wanted record.JSON
}

// versionPath is an annotation that an upgrade changes, in case the rest of the object is immutable.
var versionPath = fieldpath.Fields("metadata", "annotations", "kubeskew.io/version")

// versions gives three manifests: the fixture, one with its new fields changed, and one with them removed.
func (f *Fixture) versions() (first, changed, removed version, err error) {
	changes, removals := fixtures.Edits(f.kind, f.built.Object)
	changes = append(changes, fixtures.Upgrades(f.kind, f.built.Object)...)
	if len(f.checks) == 0 {
		changes, removals = fixtures.ControlEdits(f.kind, f.built.Object, 1), fixtures.ControlEdits(f.kind, f.built.Object, 2)
	}
	changed.manifest = f.built.DeepCopy()
	changed.edits = f.applyEdits(changed.manifest.Object, append(changes, fixtures.Edit{Path: versionPath, To: "2", Adds: true}))

	// Any subset of a batch's checks is valid, so build the last version without those that can be removed.
	older := &Fixture{Fixture: record.Fixture{Name: f.Name, Family: f.Family}, blueprint: blueprint{job: f.job, kind: f.kind}}
	older.checks = slices.DeleteFunc(slices.Clone(f.checks), func(check *fixtures.Check) bool { return check.IsNew() && f.kind.CanLose(check) })
	if err := older.build(f.Vars["namespace"], f.vars); err != nil {
		return first, changed, removed, err
	}
	f.applyEdits(older.built.Object, slices.Concat(changes, removals, []fixtures.Edit{{Path: versionPath, To: "3", Adds: true}}))
	older.built.SetLabels(f.built.GetLabels())
	return version{manifest: f.built}, changed, version{manifest: older.built}, nil
}

func (deployer) present(ctx context.Context, f *Fixture) error {
	first, changed, removed, err := f.versions()
	if err != nil {
		return err
	}
	if err := f.storeWithoutTool(ctx, asDryRun); err != nil {
		return err
	}
	// Do all dry runs first: a dry-run create fails once the object exists.
	for i, one := range []*version{&first, &changed, &removed} {
		stored, err := f.api().Create(ctx, one.manifest, asDryRun)
		if err != nil {
			return fmt.Errorf("version %d of the fixture, without the tool: %w", i+1, err)
		}
		one.wanted = withoutManagedFields(stored)
	}

	d := &deployment{Fixture: f}
	isUpgraded := d.deploy(ctx, first) && d.deploy(ctx, changed)
	// The Pods of a rollout must still have the new fields at the end.
	if isUpgraded && !f.scenario.isForRollouts && d.undoNewestEdits(ctx) {
		d.deploy(ctx, removed)
	}
	return d.err
}

// A deployment takes a fixture from version to version.
type deployment struct {
	*Fixture
	// last is the version that was deployed last, and stored what the server held after that.
	last   version
	stored *unstructured.Unstructured
	err    error
}

// deploy runs the tool on a version. It says whether another can follow.
func (d *deployment) deploy(ctx context.Context, next version) bool {
	if d.last.manifest != nil && !d.mayChangeTo(ctx, next) {
		return false
	}
	d.last = next
	d.err = d.step(ctx, record.RunTool, func(step *record.Step) error {
		step.Edits, step.Manifest, step.Wanted = next.edits, record.ToJSON(next.manifest.Object), next.wanted
		d.stored = nil
		if err := d.runDeployer(ctx, next.manifest); err != nil {
			return err
		}
		d.stored, _ = d.api().Get(ctx, d.Name, metav1.GetOptions{}) // the judge reports a missing object
		step.Stored, d.isStored = withoutManagedFields(d.stored), d.stored != nil
		return nil
	})
	return d.err == nil && d.stored != nil
}

// undoNewestEdits deploys versions that differ only in the sleep hook, and then only in the newest fields.
// A tool that compares old structs sees no change. Older and older fields follow, until the tool notices one.
func (d *deployment) undoNewestEdits(ctx context.Context) bool {
	isOfOldField := func(edit fixtures.Edit) bool { return d.kind.NewerField(edit.Path) == nil }
	for _, group := range fixtures.SleepThenNewest(d.kind, slices.DeleteFunc(slices.Clone(d.last.edits), isOfOldField)) {
		next, wanted := version{manifest: d.last.manifest.DeepCopy()}, d.last.wanted.Object()
		next.edits = d.applyEdits(next.manifest.Object, undone(group))
		// The server may store a value in another form than it was sent in, as it does a quantity.
		for _, edit := range next.edits {
			fieldpath.Put(wanted, edit.Path, fieldpath.Get(d.history().Baseline, edit.Path))
		}
		next.wanted = record.ToJSON(wanted)
		if !d.deploy(ctx, next) {
			return false
		}
		edit := group[0]
		if wasNoticed := diff.Equal(fieldpath.Get(d.stored.Object, edit.Path), fieldpath.Get(wanted, edit.Path)); wasNoticed && !edit.IsOfSleep() {
			break
		}
	}
	return true
}

// mayChangeTo tries an upgrade as a dry run. If the server rejects it from anyone, the deployer is not to blame.
func (d *deployment) mayChangeTo(ctx context.Context, next version) bool {
	patch, err := jsonpatch.CreateMergePatch(record.ToJSON(d.last.manifest.Object), record.ToJSON(next.manifest.Object))
	if err == nil {
		_, err = d.api().Patch(ctx, d.Name, types.MergePatchType, patch, metav1.PatchOptions{DryRun: asDryRun.DryRun})
	}
	if apierrors.IsInvalid(err) {
		d.scenario.recorder.Add(record.Event{Note: "an upgrade was left out, as the server refuses it from anyone: " + err.Error()})
	}
	return !apierrors.IsInvalid(err)
}

func (f *Fixture) runDeployer(ctx context.Context, object *unstructured.Unstructured) error {
	s := f.scenario
	text, err := manifest.Encode(object)
	if err != nil {
		return err
	}
	// Some tools take a folder, so each manifest has its own.
	input := filepath.Join(f.Vars["workDir"], "input", f.Name, "manifest.yaml")
	if err := os.MkdirAll(filepath.Dir(input), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(input, text, 0o600); err != nil {
		return err
	}
	args, err := profile.Expand(s.running.tool.Build.Profile.Command, f.vars.With(profile.Vars{"input": input}))
	if err != nil {
		return err
	}
	defer s.takeSlot()()
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	_, err = s.running.tool.Host.Exec(ctx, tool.Exec{Args: args, Stdin: text})
	return err
}

func (deployer) describe(f *Fixture, r *reproducer) error {
	command, err := profile.Expand(f.job.Profile.Command, f.vars.With(profile.Vars{"input": r.file}))
	if err != nil {
		return err
	}
	r.commands, r.remarks = [][]string{command}, nil
	_, changed, _, err := f.versions()
	if err != nil {
		return err
	}
	for _, edit := range changed.edits {
		r.remarks = append(r.remarks, fmt.Sprintf("Then set %s to %v in this file.", edit.Path, edit.To))
	}
	r.remarks = append(r.remarks, "Run it again, and once more with the new field removed.")
	return nil
}
