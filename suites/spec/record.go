package spec

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

// Record runs a script with the tool, saves what happens under a name, and gives that to the judge.
// Under kubeskew rejudge the script is not run: the saved recordings stand in.
func Record(ctx context.Context, name string, script driver.Script) {
	r := current
	r.main = r.hear(r.record(ctx, name, func(ctx context.Context, process plan.Process) { r.session.Run(ctx, process, name, script) }))
}

// RecordRollouts is Record for the check rollout.completes. That recording bears on no other check.
func RecordRollouts(ctx context.Context, script driver.Script) {
	r := current
	r.rollouts = r.hear(r.record(ctx, record.Rollout, func(ctx context.Context, process plan.Process) {
		r.session.RunRollouts(ctx, process, script)
	}))
}

// A hearing is the judge of some recordings, and the explainer of its verdicts.
type hearing struct {
	*judge.Judge
	*diagnosis.Explainer
}

func (r *run) hear(recordings []*record.Recording) *hearing {
	j := judge.New(r.job, timeline.OfAll(r.job, recordings)...)
	return &hearing{j, diagnosis.New(r.job, j)}
}

// hearingOf picks the recordings that decide a check. If no rollout was tried for a family, the main ones say why.
func (r *run) hearingOf(check string, family plan.Family) *hearing {
	if check == judge.RolloutCompletes && r.rollouts != nil && r.rollouts.HasTried(family) {
		return r.rollouts
	}
	return r.main
}

func (r *run) record(ctx context.Context, name string, runProcess func(context.Context, plan.Process)) []*record.Recording {
	isOfOtherScript := func(recording *record.Recording) bool { return recording.IsOfRollouts() != (name == record.Rollout) }
	if r.job.Recorded {
		return slices.DeleteFunc(slices.Clone(r.saved), isOfOtherScript)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()

	if err := r.openSession(ctx); err != nil {
		return r.brokenRecordings(name, err)
	}
	// There is one process, unless variants have a command or env of their own.
	for _, process := range r.job.Processes() {
		runProcess(ctx, process)
	}
	recordings := slices.DeleteFunc(slices.Clone(r.session.Recordings()), isOfOtherScript)
	if err := record.SaveAll(r.folder(), recordings); err != nil {
		return r.brokenRecordings(name, err)
	}
	return recordings
}

// openSession makes the run's namespace, once.
func (r *run) openSession(ctx context.Context) error {
	if r.session != nil || r.openError != nil {
		return r.openError
	}
	namespace, err := launch.Open(ctx, r.job, r.progress)
	if namespace != nil {
		r.session = &driver.Session{Namespace: namespace, NeedsFixtureOf: needsFixtureOf}
	}
	r.openError = err
	return err
}

// folder is the cluster's, in the report.
func (r *run) folder() string { return filepath.Join(r.job.Root, r.job.Dir) }

// brokenRecordings say only why there are no others. They make every result inconclusive.
func (r *run) brokenRecordings(name string, cause error) (recordings []*record.Recording) {
	for _, process := range r.job.Processes() {
		recordings = append(recordings, &record.Recording{
			Header: driver.HeaderOf(r.job, name+process.Suffix),
			Events: []record.Event{{Tool: &record.Tool{State: record.Broken, Cause: cause.Error()}}},
		})
	}
	_ = record.SaveAll(r.folder(), recordings) // saving may be what failed
	return recordings
}

// checksOfEveryFixture can fail in any fixture, so with one of them selected, all fixtures are made.
var checksOfEveryFixture = []string{
	fixtures.Plain().ID, fixtures.PlainStatus().ID,
	judge.StaysUp, judge.RemovedAPI, judge.WriteLoop, judge.NewFieldOldServer, judge.NoSurpriseRollout,
}

func needsFixtureOf(check *fixtures.Check) bool {
	return Plan().Checks.Selects(check.ID) || slices.ContainsFunc(checksOfEveryFixture, Plan().Checks.Selects)
}

// TriesFutureFields says that a future check is selected, and that the tool's reads pass through our proxy.
func TriesFutureFields() bool {
	future := []string{judge.FuturePodSpec, judge.FutureSpec, judge.FutureListItems, judge.FutureStatus}
	return Plan().Profile.CanBeShownFutureFields() && !Plan().Installed && slices.ContainsFunc(future, Plan().Checks.Selects)
}

// TriesTodaysFields is false if only future checks are selected.
func TriesTodaysFields() bool {
	return slices.ContainsFunc(Families(), func(family plan.Family) bool {
		return slices.ContainsFunc(ChecksOf(family), needsFixtureOf)
	})
}
