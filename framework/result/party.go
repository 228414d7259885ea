package result

import "cmp"

// Party is who is responsible for an inconclusive result.
type Party string

// The parties.
const (
	ByTool     Party = "tool"
	ByProfile  Party = "profile"
	ByCluster  Party = "cluster"
	ByKubeskew Party = "kubeskew"
)

type advice struct {
	whose    Party
	nextStep string
}

var adviceByReason = map[Reason]advice{
	NoCluster:   {ByCluster, "Run kubeskew doctor, mend what it or the error names, and run again."},
	NeverActed:  {ByProfile, "Read the tool's log, and check that optIn, trigger and owns match what the tool does."},
	NotStored:   {ByCluster, "Check the server's feature gates and admission, or run with --backend apiserver."},
	NoControl:   {ByProfile, "Make the tool work on a fixture with no new fields: check its setup, permissions and optIn."},
	Disturbed:   {ByCluster, "Run again where nothing else writes to the fixtures, as with --backend apiserver."},
	Crashed:     {ByTool, "Read the tool's log, and check the profile's command and env."},
	Interrupted: {ByKubeskew, "Run again, and let the run finish."},
	Missing:     {ByCluster, "Run this version and back end, and merge its report with the others."},
	Harness:     {ByKubeskew, "Run again. If the same happens, report it as a bug in kubeskew, with the logs."},
}

// advise gives an inconclusive result the usual party and next step for its reason, where it has none.
func (r *Result) advise() {
	if r.Outcome != Inconclusive {
		r.Whose, r.NextStep = "", ""
		return
	}
	usual := cmp.Or(adviceByReason[r.Reason], adviceByReason[Harness])
	r.Whose, r.NextStep = cmp.Or(r.Whose, usual.whose), cmp.Or(r.NextStep, usual.nextStep)
	if r.NextStep != usual.nextStep {
		r.NextStep = tidy(r.NextStep)
	}
}
