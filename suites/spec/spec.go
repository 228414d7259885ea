// Package spec has what the suites are written with: the plan, the recording, labels and matchers.
// It also runs the suites for the command, and turns each spec's end into a result.
package spec

import (
	"context"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

const cleanTimeout = time.Minute

// current is the run that the specs are for. Ginkgo has one suite in a process, so there is one of these.
var current *run

type run struct {
	ctx      context.Context
	job      *plan.Job
	progress func(string)

	// session is nil unless the tool was run. Otherwise saved has the recordings of an earlier run.
	session *driver.Session
	saved   []*record.Recording
	// openError is why the session could not begin.
	openError error

	// rollouts is nil unless rollout.completes is run.
	main, rollouts *hearing
}

// Use sets the job that the specs run. Call finish afterwards: with clean set, it deletes what they made in the cluster.
func Use(ctx context.Context, job *plan.Job, progress func(string)) (finish func(clean bool) error) {
	r := &run{ctx: ctx, job: job, progress: progress}
	current = r
	gomega.RegisterFailHandler(ginkgo.Fail)
	return func(clean bool) error {
		if r.session == nil || !clean {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanTimeout)
		defer cancel()
		return r.session.Namespace.Clean(ctx)
	}
}

// Plan is the profile, and the flags of the run.
func Plan() *plan.Plan { return &current.job.Plan }

// Families lists every variant, kind and case that the profile calls for.
func Families() []plan.Family { return Plan().Families() }

// ChecksOf lists a family's checks of the spec, and then those of the status.
func ChecksOf(family plan.Family) []*fixtures.Check {
	return slices.Concat(Plan().FieldChecks(family), Plan().StatusChecks(family))
}

// FamiliesWith lists the families whose kind has a check's field.
func FamiliesWith(check *fixtures.Check) []plan.Family {
	return slices.DeleteFunc(Families(), func(family plan.Family) bool { return !slices.Contains(ChecksOf(family), check) })
}

// Check finds a check of fixtures/checks by its ID. A wrong ID fails the suite as it is built.
func Check(id string) *fixtures.Check {
	check, found := fixtures.CheckNamed(id)
	if !found {
		panic("there is no check " + id + "; docs/check-list.md has them all")
	}
	return check
}
