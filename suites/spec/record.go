// Package spec has what the suites are written with: recordings, labels and
// matchers. It also runs them for the command, and turns each spec's end into a result.
package spec

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

const cleanTimeout = time.Minute

// current is the run that the specs are for. Ginkgo has one suite in a process, so there is one of these.
var current *run

type run struct {
	ctx      context.Context
	job      *plan.Job
	progress func(string)

	namespace *launch.Namespace
	openErr   error
	// recordings are in the order in which they were asked for.
	recordings []*judge.Evidence
	// saved are those that an earlier run made, by name.
	saved map[string]*record.Recording
}

// Use sets the job that the specs run. Call finish afterwards: with clean set, it deletes what they made in the cluster.
func Use(ctx context.Context, job *plan.Job, progress func(string)) (finish func(clean bool) error) {
	r := &run{ctx: ctx, job: job, progress: progress}
	current = r
	gomega.RegisterFailHandler(ginkgo.Fail)
	return func(clean bool) error {
		if r.namespace == nil || !clean {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanTimeout)
		defer cancel()
		return r.namespace.Clean(ctx)
	}
}

// Plan is the profile, and the flags of the run.
func Plan() *plan.Plan { return &current.job.Plan }

// Families lists every variant, kind and case that the profile calls for.
func Families() []plan.Family { return Plan().Families() }

// Check finds a check of fixtures/checks by its ID. A wrong ID fails the suite as it is built.
func Check(id string) *fixtures.Check {
	check, found := fixtures.CheckNamed(id)
	if !found {
		panic("there is no check " + id + "; docs/check-list.md has them all")
	}
	return check
}

// A Recording has one part for each process of the tool. That is one, unless variants have a command or env of their own.
type Recording []*judge.Evidence

// Record runs a script with the tool, saves what happens under a name, and gives it to the judge.
// Each name is recorded once. Under kubeskew rejudge the script is not run: the saved recording stands in.
func Record(ctx context.Context, name string, script func(*driver.Tool)) (recording Recording) {
	for _, process := range current.job.Processes() {
		recording = append(recording, current.recordOnce(ctx, process, name, script))
	}
	return recording
}

func (r *run) recordOnce(ctx context.Context, process plan.Process, name string, script func(*driver.Tool)) *judge.Evidence {
	if name += process.Suffix; r.named(name) != nil {
		return r.named(name)
	}
	recording := r.saved[name]
	if recording == nil {
		recording = r.record(ctx, process.Job, name, script)
	}
	r.recordings = append(r.recordings, judge.Read(process.Job, recording))
	return r.named(name)
}

// WasIdle says that a recording has been made, and that the tool did not do its job in it.
func WasIdle(name string) bool {
	return !slices.ContainsFunc(current.job.Processes(), func(process plan.Process) bool {
		evidence := current.named(name + process.Suffix)
		return evidence == nil || evidence.Acted()
	})
}

func (r *run) named(name string) *judge.Evidence {
	if at := slices.IndexFunc(r.recordings, func(e *judge.Evidence) bool { return e.Name == name }); at >= 0 {
		return r.recordings[at]
	}
	return nil
}

func (r *run) record(ctx context.Context, job *plan.Job, name string, script func(*driver.Tool)) *record.Recording {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()

	recording := &record.Recording{Header: driver.HeaderOf(r.job, name)}
	broke := func(cause string) *record.Recording {
		recording.Events = append(recording.Events, record.Event{Tool: &record.Tool{State: record.Broken, Cause: cause}})
		return recording
	}
	if r.job.Recorded {
		return broke("the report lacks " + record.FileName(name))
	}
	if r.namespace == nil && r.openErr == nil {
		r.namespace, r.openErr = launch.Open(ctx, r.job, r.progress)
	}
	if r.openErr != nil {
		broke(r.openErr.Error())
	} else {
		recording = driver.Record(ctx, r.namespace, job, name, script)
	}
	if err := recording.Save(filepath.Join(r.job.Root, r.job.Dir, record.FileName(name))); err != nil {
		return broke("saving the recording: " + err.Error())
	}
	return recording
}
