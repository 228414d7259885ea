package judge

import (
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Finding is the answer to one Question: a result without its identity and files.
// A finding in a report is different: it groups results.
type Finding struct {
	result.Result
	// Rule names the rule that gave the answer.
	Rule string
	// RequestBody is that of the write at fault.
	RequestBody record.JSON
}

func finding(outcome result.Outcome, reason result.Reason, message string) *Finding {
	return &Finding{Result: result.Result{Outcome: outcome, Reason: reason, Message: message}}
}

func inconclusive(reason result.Reason, format string, args ...any) *Finding {
	return finding(result.Inconclusive, reason, fmt.Sprintf(format, args...))
}

func neverActed(format string, args ...any) *Finding {
	return inconclusive(result.NeverActed, format, args...)
}

func notApplicable(reason result.Reason, message string) *Finding {
	return finding(result.NotApplicable, reason, message)
}

func notSelected(message string) *Finding { return notApplicable(result.NotSelected, message) }

// Weigh turns a failure into a warning if the field needs a feature gate. With --strict, every warning is a failure.
func Weigh(outcome result.Outcome, gated, strict bool) result.Outcome {
	if outcome == result.Fail && gated {
		outcome = result.Warn
	}
	if outcome == result.Warn && strict {
		outcome = result.Fail
	}
	return outcome
}

// AcrossVersions is the one rule that looks at several clusters: a tool that cannot start on one version, and can
// on another, fails there. It may be applied again, so a merge of shards gives the same answer as one run.
func AcrossVersions(results []result.Result) {
	for i := range results {
		r := &results[i]
		ranElsewhere := func(other result.Result) bool {
			return other.Check == r.Check && (other.Outcome == result.Pass || other.Damaged()) && other.Backend == r.Backend
		}
		if p := r.Provisional; p != nil && slices.ContainsFunc(results, ranElsewhere) {
			r.Outcome, r.Reason, r.Mechanism, r.Diagnosis, r.Provisional = result.Fail, p.Reason, p.Mechanism, &result.Diagnosis{Remedy: p.Remedy}, nil
			r.Situation = result.Created
		}
	}
}
