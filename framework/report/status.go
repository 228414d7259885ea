package report

import "github.com/kubeskew/kubeskew/framework/result"

// A status is what a cell of the matrix shows. Of several results it shows the greatest.
type status int

const (
	notRun status = iota
	notApplicable
	passed
	warned
	known
	inconclusive
	failed
)

// look is how a status is written. Its mark differs from the others' without colour.
type look struct {
	Name, Mark, Meaning string
	emoji, ansi         string
}

var looks = [...]look{
	notRun:        {"not-run", "", "not run", "", ""},
	notApplicable: {"not-applicable", "-", "not applicable", "", ansiDim},
	passed:        {"pass", "ok", "passed", "✅", ansiGreen},
	warned:        {"warn", "warn", "warning", "⚠️", ansiYellow},
	known:         {"known", "old", "failure in the baseline", "🟠", ansiYellow},
	inconclusive:  {"inconclusive", "?", "could not tell", "❔", ansiMagenta},
	failed:        {"fail", "FAIL", "failed", "❌", ansiRed},
}

func statusOf(r *result.Result) status {
	if r.Outcome == result.Fail && r.Known {
		return known
	}
	return statusOfOutcome(r.Outcome)
}

func statusOfOutcome(outcome result.Outcome) status {
	switch outcome {
	case result.Pass:
		return passed
	case result.Fail:
		return failed
	case result.Warn:
		return warned
	case result.NotApplicable:
		return notApplicable
	}
	return inconclusive
}

func (s status) damaged() bool { return s == failed || s == known || s == warned }
