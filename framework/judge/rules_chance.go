package judge

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Inapplicable tells why a check needs no fixture in a family, or returns nil.
func Inapplicable(job *plan.Job, family plan.Family, check *fixtures.Check) *Finding {
	q := &inquiry{Question: Question{Family: family, Check: check}, Evidence: &Evidence{job: job}, kind: job.Kind(family.Kind)}
	return cmp.Or(declined(q), notTaken(q), serverLacksField(q), controllersOwnStatus(q))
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
	if reason, excluded := q.job.Exclusion(q.Check, q.Family.Variant, q.kind); excluded {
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

func skipped(q *inquiry) *Finding {
	at := slices.IndexFunc(q.skips, func(skip *record.Skip) bool {
		return skip.Kind == q.Family.Kind && (skip.Family == nil || *skip.Family == q.Family)
	})
	if at < 0 || q.group != nil {
		return nil
	}
	name, group := q.kind.GVK.Kind+" of "+q.kind.GVK.GroupVersion().String(), q.kind.GVK.Group
	switch why := q.skips[at].Why; {
	case why == record.ToolIdle:
		return neverActed("%s", Idle)
	case why == record.KindNotAllowed:
		return notApplicable(result.Excluded, "a "+q.kind.Name+" has no namespace, so one is made on an existing cluster only with --may-create "+q.kind.Name)
	case !strings.Contains(group, ".") || scheme.Scheme.IsGroupRegistered(group):
		return notApplicable(result.ServerLacksField, "this server has no "+name)
	}
	found := inconclusive(result.NotStored, "the server has no %s", name)
	found.Whose, found.NextStep = result.ByProfile, "Put the kind's CRD in the profile's setup."
	return found
}

// neverStarted is inconclusive, since the profile may be wrong.
// AcrossVersions makes it a failure if the tool starts on another version.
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
	if unsure.NextStep = "Mend the manifest in setup, or leave this version out with k8s."; found.Reason == result.Crashed {
		unsure.NextStep = "Give the tool what its log asks for: a flag in command, a variable in env, a CRD in setup, or inCluster for a service account."
	}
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
	paths := strings.Join(slices.Compact(slices.Clone(q.fixture.judge().unstored[q.carried])), ", ")
	switch {
	case paths == "" || q.fixture.isOwn() || q.kind.Sampled:
		return nil
	case q.job.Server().IsUnmeasured() && q.carried != plain:
		return notApplicable(result.ServerLacksField, "this server is newer than the catalogue, and does not store "+paths)
	}
	return inconclusive(result.NotStored, "the server did not store %s, although it should have", paths)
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
	if q.Topic == Keeps && (q.fixture.isControl() || q.kind.Sampled && q.fixture.judge().acted) {
		return nil // the rules below say the same, with more detail; and one sample does not vouch for another
	}
	found := q.group.control.fellShort()
	if found != nil && q.Check.InStatus && found.Reason == result.NotSelected && q.fixture.judge().acted {
		return nil // the webhook is only for the status
	}
	if found != nil && q.Check.InStatus && found.Reason == result.NeverActed {
		found = neverActed("while objects with a status were there: %s", found.Message)
		found.Whose, found.NextStep = result.ByTool, "Read the tool's log for an object that it cannot decode."
	}
	return found
}

func noFairChance(q *inquiry) *Finding { return q.fixture.obstacle() }

// declinedObject is the tool's refusal of an object that it may leave alone, such as a paused one, or nil.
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
