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
	r, recordings := current, current.saved
	if !r.job.Recorded {
		var err error
		if recordings, err = r.record(ctx, name, script); err != nil {
			recordings = r.brokenRecordings(name, err)
		}
	}
	r.judge = judge.New(r.job, timeline.OfAll(r.job, recordings)...)
	r.explainer = diagnosis.New(r.job, r.judge)
}

func (r *run) record(ctx context.Context, name string, script driver.Script) ([]*record.Recording, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()

	namespace, err := launch.Open(ctx, r.job, r.progress)
	if namespace != nil {
		r.session = &driver.Session{Namespace: namespace, NeedsFixtureOf: needsFixtureOf}
	}
	if err != nil {
		return nil, err
	}
	// There is one process, unless variants have a command or env of their own.
	for _, process := range r.job.Processes() {
		r.session.Run(ctx, process, name, script)
	}
	return r.session.Recordings(), record.SaveAll(r.folder(), r.session.Recordings())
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
