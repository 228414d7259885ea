package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Inapplicable tells why a check needs no fixture of a kind, or returns nil.
func Inapplicable(job *plan.Job, kind fixtures.Kind, check *fixtures.Check) *Finding {
	q := &inquiry{Question: Question{Check: check}, Evidence: &Evidence{job: job}, kind: kind}
	return cmp.Or(declined(q), serverLacksField(q))
}

func (e *Evidence) serverHas(field catalogue.Field) bool {
	return field.StoredOn(e.job.Version.Minor, e.job.Server().Gated)
}

func needsProxy(q *inquiry) *Finding {
	if q.Installed {
		return notApplicable(result.NoProxy, "nothing can plant a field in what a tool inside the cluster reads")
	}
	return nil
}

func declined(q *inquiry) *Finding {
	if reason, excluded := q.job.Exclusion(q.Check, q.kind); excluded {
		return notApplicable(result.Excluded, "the profile declines this: "+reason)
	}
	return nil
}

func serverLacksField(q *inquiry) *Finding {
	if support := q.Check.On(q.kind, q.job.Server()); !support.Stored && !plan.IsOwn(q.Check.ID) {
		return notApplicable(result.ServerLacksField, support.Why)
	}
	return nil
}

// neverStarted leaves the answer to the other versions. It may be the profile that is wrong.
func neverStarted(q *inquiry) *Finding {
	if q.carried != plain || q.Family.OptedOut || q.Acted() {
		return nil
	}
	var found *Finding
	switch {
	case q.broke != nil && q.broke.State == record.SetupRefused:
		found = q.explainConduct(result.Rejected, setupRefused, q.broke.Cause, nil, source{})
	case q.crash != nil && (q.broke == nil || q.broke.State == record.NotStarted):
		found = q.explainConduct(result.Crashed, ofComplaint(q.crash.Log), "the tool exited before it acted: "+q.crash.Cause+"\n"+q.crash.Log, nil, source{})
	default:
		return nil
	}
	unsure := neverActed("%s", found.Message)
	unsure.Provisional = &result.Provisional{Reason: found.Reason, Mechanism: found.Mechanism, Remedy: found.Diagnosis.Remedy}
	return unsure
}

func brokeOff(q *inquiry) *Finding {
	switch {
	case q.broke == nil:
		return nil
	case q.broke.State == record.Interrupted:
		return inconclusive(result.Interrupted, "the run was interrupted")
	case q.broke.State != record.NotStarted && q.broke.State != record.SetupRefused:
		return inconclusive(result.Harness, "%s", q.broke.Cause)
	case q.Topic&behaviour != 0:
		return nil // how it failed to start may be the very fault
	}
	return neverActed("%s", q.broke.Cause)
}

func notRecorded(q *inquiry) *Finding {
	if q.fixture == nil {
		return inconclusive(result.Missing, "the recording has no fixture for this check, which the profile declined when it was made; run the tool again")
	}
	return nil
}

func notStored(q *inquiry) *Finding {
	if paths := q.fixture.judge().unstored[q.carried]; len(paths) > 0 && !q.fixture.isOwn() {
		return inconclusive(result.NotStored, "the server did not store %s, although it should have", strings.Join(slices.Compact(slices.Clone(paths)), ", "))
	}
	return nil
}

func idle(q *inquiry) *Finding {
	switch {
	case q.broke != nil:
		return neverActed("%s", q.broke.Cause)
	case !q.Acted():
		return neverActed("%s", Idle)
	}
	return nil
}

// Idle is what is said of a tool that never acted.
const Idle = "the tool did not do its job on any plain fixture"

func controlFellShort(q *inquiry) *Finding {
	if q.Topic == Keeps && q.carried == plain {
		return nil // the rules below say the same, with more detail
	}
	return q.group.control.fellShort()
}

func noFairChance(q *inquiry) *Finding { return q.fixture.obstacle() }

// declinedObject is the tool's own refusal of an object that it has a reason to leave alone.
func (q *inquiry) declinedObject() *refusal {
	r := q.fixture.judge().refusal
	if q.Check.MayBeDeclined() && r != nil && r.reason == result.Blocked && ofComplaint(r.message) != strictDecode {
		return r
	}
	return nil
}

func mayDecline(q *inquiry) *Finding {
	silence := q.fixture.silence()
	if r := q.declinedObject(); r != nil && len(q.fixture.Parts) == 1 {
		silence = "the tool declined the object: " + r.message
	}
	if q.Check.MayBeDeclined() && silence != "" {
		return neverActed("%s\nIf that is meant, add to unsupported:\n  - {check: %s, reason: WHY}", silence, q.Check.ID)
	}
	return nil
}

func refusedForNoField(q *inquiry) *Finding {
	if r := q.refusal(); r != nil {
		return r.blamesNoField()
	}
	return nil
}

func silent(q *inquiry) *Finding {
	if silence := q.fixture.silence(); silence != "" {
		found := neverActed("%s", silence)
		if q.carried != plain && !q.fixture.judge().acted {
			found.Whose, found.NextStep = result.ByTool, "The tool did its job on a plain object. Read its log for why it skips one with this field; if that is meant, list the check under unsupported."
		}
		return found
	}
	return nil
}

func disturbed(q *inquiry) *Finding {
	if q.together != nil {
		return inconclusive(result.Disturbed, "a write with this field among others was refused, though none was refused alone: %s", q.together.message)
	}
	return q.fixture.disturbance(q.carried)
}

func (f *fixture) disturbance(check string) *Finding {
	switch changes := f.judge().disturbed.of[check]; {
	case f.isLost():
		return inconclusive(result.Disturbed, deletedForGood)
	case len(changes) > 0:
		return inconclusive(result.Disturbed, "someone other than the tool changed %s", changes[0].Path)
	case f.missedRevision():
		return inconclusive(result.Harness, "the server had forgotten a revision that the tool wrote before kubeskew could read it")
	}
	return nil
}
