package spec

import (
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/result"
)

// AllSucceed expects that no write was rejected or blocked because of the spec's field.
func AllSucceed() types.GomegaMatcher {
	return noViolation{"all succeed", func(violation judge.Violation) bool {
		return violation.Reason == result.Rejected || violation.Reason == result.Blocked
	}}
}

// Preserve expects that no write lost or changed a value whose path has these words in it.
func Preserve(field string) types.GomegaMatcher {
	return noViolation{"preserve " + field, func(violation judge.Violation) bool { return strings.Contains(violation.Path(), field) }}
}

// DoNoHarm expects that no rule of the judge found anything against the spec's check. Beside what the other matchers
// look for, that is a stale copy, a stuck finalizer, a crash or a loop. framework/judge/violation.go lists the rules.
func DoNoHarm() types.GomegaMatcher {
	return noViolation{"do no harm", func(judge.Violation) bool { return true }}
}

// noViolation matches JudgedWrites that have no violation of some sort. A warning is none.
type noViolation struct {
	expectation string
	isOfSort    func(judge.Violation) bool
}

func (m noViolation) Match(actual any) (bool, error) {
	writes, isWrites := actual.(JudgedWrites)
	if !isWrites {
		return false, errNotWrites
	}
	return writes.result.Outcome != result.Fail || !slices.ContainsFunc(writes.violations, m.isOfSort), nil
}

func (m noViolation) FailureMessage(actual any) string {
	writes, _ := actual.(JudgedWrites)
	return "Expected the tool's writes to " + m.expectation + ", but:\n" + writes.String()
}

func (m noViolation) NegatedFailureMessage(any) string {
	return "Expected the tool's writes not to " + m.expectation
}
