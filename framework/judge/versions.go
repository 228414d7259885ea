package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
)

// AcrossVersions is the one rule that looks at several clusters. A tool that does not start on one version fails
// there if the same variant starts on another. It may be applied again, so a merge gives the answer of one run.
func AcrossVersions(results []result.Result) {
	for i := range results {
		notStarted := &results[i]
		startedElsewhere := func(other result.Result) bool {
			isSameTool := other.Check == notStarted.Check && other.Variant == notStarted.Variant && other.Backend == notStarted.Backend
			started := other.Outcome == result.Pass || other.Damaged()
			return isSameTool && started && other.K8s != notStarted.K8s
		}
		failure := notStarted.Provisional
		if failure == nil || !slices.ContainsFunc(results, startedElsewhere) {
			continue
		}
		notStarted.Outcome, notStarted.Reason, notStarted.Situation = result.Fail, failure.Reason, result.Created
		notStarted.Mechanism, notStarted.Diagnosis = failure.Mechanism, &result.Diagnosis{Remedy: failure.Remedy}
		notStarted.Provisional = nil
	}
}
