package spec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// Configuration is Ginkgo's own, with what its flags say, less the specs that are left out.
func Configuration() (types.SuiteConfig, types.ReporterConfig) {
	suite, reporter := ginkgo.GinkgoConfiguration()
	if suite.LabelFilter != "" {
		suite.LabelFilter = "(" + suite.LabelFilter + ") && "
	}
	suite.LabelFilter += "!" + leftOut
	suite.FailOnEmpty, suite.Timeout = true, 0 // a recording has its own deadlines
	reporter.SilenceSkips = true
	return suite, reporter
}

// Run runs a job's specs, and fills in what the report says of its cluster. Ginkgo allows it once in a process.
func Run(ctx context.Context, job *plan.Job, progress func(string), about *result.Cluster) (results []result.Result, err error) {
	finish := Use(ctx, job, progress)
	if current.saved, err = record.LoadAll(current.folder()); err != nil {
		return nil, err
	}
	ginkgo.ReportAfterEach(func(spec ginkgo.SpecReport) {
		if !slices.Contains(spec.Labels(), leftOut) {
			results = append(results, resultOf(job, spec))
		}
	})
	suite, reporter := Configuration()
	reporter.Succinct, reporter.NoColor = true, true
	ginkgo.RunSpecs(resultsTell{}, "kubeskew", suite, reporter)
	if current.main == nil {
		return nil, errors.Join(errors.New("kubeskew's own scenario did not finish; see worker.log"), finish(true))
	}

	has := func(outcome result.Outcome) bool {
		return slices.ContainsFunc(results, func(r result.Result) bool { return r.Outcome == outcome })
	}
	current.describeCluster(about)
	current.addLastWords(about, results)
	if job.Server().IsUnmeasured() && current.session != nil {
		if about.UncheckedFields, err = current.session.Namespace.UncheckedFields(ctx); err != nil {
			return nil, errors.Join(err, finish(true))
		}
	}
	isKept := job.Keep && (has(result.Fail) || has(result.Inconclusive))
	if err := finish(!isKept); err != nil {
		about.Notes = append(about.Notes, "not all was removed from the cluster; try kubeskew clean: "+err.Error())
	}
	return results, nil
}

// describeCluster says what was tried. What only a live run can know stays as it is under kubeskew rejudge.
func (r *run) describeCluster(about *result.Cluster) {
	for _, note := range r.main.Notes() {
		if !slices.Contains(about.Notes, note) {
			about.Notes = append(about.Notes, note)
		}
	}
	about.Situations = timeline.Situations(r.main.Timelines()...)
	about.ReadInVain = r.main.ReadInVain()
	about.UntriedContainers = r.main.UntriedContainers()
	about.UntriedUpdates = r.main.UntriedUpdates()
	if r.session != nil {
		about.Unexercised = r.main.Unexercised()
		about.SituationsNotApplicable = r.session.ImpossibleSituations()
		about.WatchApplies = r.session.WatchApplies()
	}
}

// addLastWords helps to explain an inconclusive result. Of the processes that gave one, it takes
// the first that never acted, if there is one. That of the rollouts comes last.
func (r *run) addLastWords(about *result.Cluster, results []result.Result) {
	isRollout := func(one result.Result) bool { return result.SuiteOf(one.Check) == result.RolloutSuite }
	heard := r.main
	gaps := slices.DeleteFunc(slices.Clone(results), func(one result.Result) bool { return one.Outcome != result.Inconclusive })
	if others := slices.DeleteFunc(slices.Clone(gaps), isRollout); len(others) > 0 {
		gaps = others
	} else if r.rollouts != nil {
		heard = r.rollouts
	}
	inconclusiveVariants := map[string]bool{}
	for _, one := range gaps {
		inconclusiveVariants[one.Variant] = true
	}
	timelines := slices.DeleteFunc(slices.Clone(heard.Timelines()), func(t *timeline.Timeline) bool {
		// A check of the whole tool names no variant.
		return !inconclusiveVariants[""] && !slices.ContainsFunc(t.Families, func(f plan.Family) bool { return inconclusiveVariants[f.Variant] })
	})
	if len(timelines) == 0 {
		return
	}
	neverActed := slices.IndexFunc(timelines, func(t *timeline.Timeline) bool { return !t.Auxiliary && !t.ToolActed() })
	chosen := timelines[max(neverActed, 0)]
	about.ToolLog, about.LastRequests = chosen.ToolLog, chosen.LastRequests()
}

// resultsTell stands in for a testing.T. It ignores failures, which are in the results.
type resultsTell struct{}

func (resultsTell) Fail() {}

// resultOf is the judge's result, unless that is a pass and the spec did not end well.
func resultOf(job *plan.Job, spec ginkgo.SpecReport) result.Result {
	r := result.Result{Outcome: result.Pass}
	for _, entry := range spec.ReportEntries {
		if judged, isResult := entry.GetRawValue().(result.Result); isResult {
			r = judged
		}
	}
	message := spec.Failure.Message
	endedInItsBody := spec.Failure.FailureNodeType == types.NodeTypeIt && spec.NumAttempts > 0
	switch {
	case spec.State == types.SpecStatePassed, r.Outcome != result.Pass && r.Outcome != result.Warn:
	case endedInItsBody && spec.State == types.SpecStateFailed:
		r = result.Result{Outcome: result.Fail, Reason: result.Unmet, Mechanism: diagnosis.Unknown, Message: message}
	case endedInItsBody && spec.State == types.SpecStateSkipped:
		r = result.Result{Outcome: result.NotApplicable, Reason: result.Excluded, Message: message}
	default:
		message = "kubeskew's own spec did not finish; see worker.log: " + cmp.Or(spec.Failure.ForwardedPanic, message)
		r = result.Result{Outcome: result.Inconclusive, Reason: result.Harness, Message: message}
	}
	_, identity := describe(spec)
	r.Identity, r.ServerVersion = job.Place(identity), job.Cluster.ServerVersion
	return r
}
