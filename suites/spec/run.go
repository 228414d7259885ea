package spec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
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

// List gives each check that a plan calls for, whatever its filter says, and the results that the filter lets run.
func List(p *plan.Plan) (checks []result.Check, selected []result.Identity, err error) {
	current = &run{job: &plan.Job{Plan: *p}}
	specs := ginkgo.PreviewSpecs("kubeskew").SpecReports
	positions, seen := map[string]int{}, map[result.Identity]bool{}
	for _, spec := range specs {
		check, identity := describe(spec)
		if check.ID == "" || seen[identity] {
			return nil, nil, fmt.Errorf("%s: the spec needs spec.Labels, with a check's ID and a family that no other spec has", spec.LeafNodeLocation)
		}
		if seen[identity] = true; (result.SuiteOf(check.ID) == result.UpgradeSuite) != (p.Predecessor != nil) {
			continue
		}
		if _, listed := positions[check.ID]; !listed {
			positions[check.ID], checks = len(checks), append(checks, check)
		}
		if checks[positions[check.ID]].Instances++; p.Checks.Selects(check.ID) {
			selected = append(selected, identity)
		}
	}
	return checks, selected, nil
}

// Run runs a job's specs, and fills in what the report says of its cluster. Ginkgo allows it once in a process.
func Run(ctx context.Context, job *plan.Job, progress func(string), about *result.Cluster) (results []result.Result, err error) {
	finish := Use(ctx, job, progress)
	if current.saved, err = savedRecordings(job); err != nil {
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

	has := func(outcome result.Outcome) bool {
		return slices.ContainsFunc(results, func(r result.Result) bool { return r.Outcome == outcome })
	}
	for _, recording := range current.recordings {
		// Take notes only from the first recording of each process, which is the fullest.
		if name, _, _ := strings.Cut(recording.Name, "."); name == current.recordings[0].Name {
			about.Notes = append(about.Notes, slices.DeleteFunc(recording.Notes(), func(note string) bool { return slices.Contains(about.Notes, note) })...)
		}
		if recording == current.recordings[0] {
			if about.Situations = recording.Situations(); !job.Recorded {
				about.Unexercised = judge.Unexercised(current.recordings)
			}
		}
		if has(result.Inconclusive) && about.ToolLog == "" && about.LastRequests == nil {
			about.ToolLog, about.LastRequests = recording.Log(), recording.LastRequests()
		}
	}
	if job.Server().IsUnmeasured() && current.namespace != nil {
		if about.UncheckedFields, err = current.namespace.UncheckedFields(ctx); err != nil {
			return nil, errors.Join(err, finish(true))
		}
	}
	if err := finish(!job.Keep || !has(result.Fail) && !has(result.Inconclusive)); err != nil {
		about.Notes = append(about.Notes, "not all was removed from the cluster; try kubeskew clean: "+err.Error())
	}
	return results, nil
}

// resultsTell stands in for a testing.T. It ignores failures, which are in the results.
type resultsTell struct{}

func (resultsTell) Fail() {}

func savedRecordings(job *plan.Job) (map[string]*record.Recording, error) {
	saved := map[string]*record.Recording{}
	for _, path := range record.FilesIn(filepath.Join(job.Root, job.Dir)) {
		recording, err := record.Load(path)
		if err != nil {
			return nil, err
		}
		saved[recording.Name] = recording
	}
	return saved, nil
}

// resultOf takes the last result from a matcher that was not a pass.
// If no matcher explains how the spec ended, it uses Ginkgo's state.
func resultOf(job *plan.Job, spec ginkgo.SpecReport) result.Result {
	r := result.Result{Outcome: result.Pass}
	for _, entry := range spec.ReportEntries {
		if found, isResult := entry.GetRawValue().(result.Result); isResult && (found.Outcome != result.Pass || r.Outcome == result.Pass) {
			r = found
		}
	}
	told := r.Outcome != result.Pass && r.Outcome != result.Warn
	message, inSpec := spec.Failure.Message, spec.Failure.FailureNodeType == types.NodeTypeIt && spec.NumAttempts > 0
	switch {
	case spec.State == types.SpecStatePassed && r.Outcome == result.Warn:
	case spec.State == types.SpecStatePassed:
		r = result.Result{Outcome: result.Pass, Gated: r.Gated}
	case told && spec.State.Is(types.SpecStateFailed|types.SpecStateSkipped):
	case inSpec && spec.State == types.SpecStateFailed:
		r = result.Result{Outcome: result.Fail, Reason: result.Unmet, Mechanism: judge.UnknownMechanism, Message: message}
	case inSpec && spec.State == types.SpecStateSkipped:
		r = result.Result{Outcome: result.NotApplicable, Reason: result.Excluded, Message: message}
	default:
		message = "kubeskew's own spec did not finish; see worker.log: " + cmp.Or(spec.Failure.ForwardedPanic, message)
		r = result.Result{Outcome: result.Inconclusive, Reason: result.Harness, Message: message}
	}
	_, identity := describe(spec)
	r.Identity, r.ServerVersion = job.Place(identity), job.Cluster.ServerVersion
	return r
}
