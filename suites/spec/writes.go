package spec

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// JudgedWrites are the tool's writes that bear on one check, in every situation, as the judge found them.
type JudgedWrites struct {
	violations []judge.Violation
	rule       judge.RuleID
	result     result.Result
}

var errNotWrites = errors.New("this matcher is for the value of spec.Writes()")

// resultEntry names the report entry that holds a spec's result. Ginkgo's own state cannot tell failed from inconclusive.
const resultEntry = "result"

// Writes gives those for the check and the family that the spec is labelled with.
//
// It ends the spec if there is nothing to assert. The spec is skipped if the check does not apply.
// It fails as inconclusive if the server did not store the field, or the tool did not act on it.
func Writes() JudgedWrites {
	_, identity := describe(ginkgo.CurrentSpecReport())
	family := plan.FamilyOf(identity.Variant, identity.Kind, identity.Case)
	heard := current.hearingOf(identity.Check, family)
	verdict := heard.Decide(identity.Check, family)
	writes := JudgedWrites{
		violations: verdict.Violations, rule: verdict.Rule,
		result: current.withEvidence(identity.Check, family, heard.Explain(verdict)),
	}
	ginkgo.AddReportEntry(resultEntry, writes.result, ginkgo.ReportEntryVisibilityNever)

	switch writes.result.Outcome {
	case result.NotApplicable:
		ginkgo.Skip(writes.result.Message, 1)
	case result.Inconclusive:
		ginkgo.Fail(writes.String(), 1)
	case result.Warn:
		ginkgo.AddReportEntry(writes.String())
	}
	return writes
}

// String is the finding.
func (w JudgedWrites) String() string {
	found := w.result
	lines := []string{fmt.Sprintf("%s (%s): %s", found.Outcome, found.Reason, found.Message)}
	fact := func(name, value string) {
		if value != "" {
			lines = append(lines, name+": "+value)
		}
	}
	file := func(name, path string) {
		if path != "" {
			fact(name, filepath.Join(current.job.Root, path))
		}
	}
	fact("situation", string(found.Situation))
	fact("rule", string(w.rule))
	fact("mechanism", found.Mechanism)
	if diagnosis := found.Diagnosis; diagnosis != nil {
		lines = append(lines, diagnosis.Diff...)
		fact("request", diagnosis.Request)
		file("body", diagnosis.RequestFile)
		fact("library needed", diagnosis.NeedsLibrary)
		fact("remedy", diagnosis.Remedy)
		file("manifest", diagnosis.Manifest)
	}
	return strings.Join(lines, "\n")
}
