package judge

import (
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// outOfReach tells why the server will not show the fixture to the tool's webhook, or returns nil.
func (f *fixture) outOfReach() *Finding {
	switch {
	case f.Reach == record.NoWebhook:
		return neverActed("the tool has no webhook: give webhook.path, or put its configuration in setup")
	case f.Reach == record.NoRule:
		return notSelected("no rule of the tool's webhooks names " + strings.ToUpper(f.Family.Operation) + " on " + f.Resource.Resource)
	case f.Reach == record.Unselected && f.Family.OptedOut:
		return notSelected("the webhook's selectors leave out an object that did not opt in")
	case f.Reach == record.Unselected:
		return neverActed("the webhook's selectors leave the fixture out: add its labels to optIn, or label the Namespace ${namespace} in setup")
	}
	return nil
}

// addStep records one of kubeskew's steps. If it failed, it decides who is to blame.
func (f *fixture) addStep(step *record.Step) {
	f.noteOwnWrite(step)
	if step.Action == record.RunTool {
		f.evidence.runs++
	}
	turn := f.turnAt(step.Began)
	if turn == nil {
		f.blameStep(step)
		return
	}
	// A failure in a later situation is kept on its turn, so that it does not affect the first situation's result.
	ownRefusal, trouble := f.ownRefusal, f.trouble
	f.ownRefusal, f.trouble = nil, nil
	f.blameStep(step)
	turn.halted = turn.halted || f.ownRefusal != nil || f.trouble != nil || step.Error != ""
	turn.wrote = turn.wrote || step.Error == "" && (step.Action == record.Write || step.Action == record.Baseline) && !step.Opaque
	if step.Action == record.Write && turn.refusal == nil {
		turn.refusal = f.ownRefusal
	}
	f.ownRefusal, f.trouble = ownRefusal, trouble
}

func (f *fixture) blameStep(step *record.Step) {
	refused := refusal{source: source{history: f.self}, reason: result.Rejected, status: step.Status, at: f.evidence.events}
	if step.Status != nil {
		refused.message = step.Status.Message
	}
	switch failedCall := f.failedCall(step.Began); {
	case failedCall != nil && (!failedCall.Answered || step.ToolDown):
		// A timeout may be a slow machine, and a dead tool fails every fixture alike.
		f.trouble = neverActed("the webhook %s did not answer: %s", failedCall.Webhook, failedCall.Error)
	case failedCall != nil:
		refused.reason, refused.admission, refused.message = result.Blocked, failedCall, "the webhook "+failedCall.Webhook+" failed: "+failedCall.Error
		f.ownRefusal = &refused
	case step.Error == "" && step.Action == record.Baseline:
		f.baseline, f.baselineVersion = &fieldpath.Finder{Object: step.Stored.Object()}, record.VersionNumber(step.Version)
	case step.Error == "" && step.Action == record.ApplyOutput && f.output.isWhole():
		f.readBack = &history{stage: inReadBack, fixture: f, kind: f.kind, name: f.Name, revisions: []*revision{{text: step.Stored}}}
		f.self.revisions = []*revision{{text: record.ToJSON(f.output.unplanted())}}
	case step.Error == "" && step.Wanted != nil:
		f.deployments = append(f.deployments, deployment{step, f.evidence.events})
	case step.Error == "":
	case step.Action == record.Validate && f.output.isWhole():
		f.output.strictly = step.Status
	case step.Action == record.RunTool && f.lastWriteMayBeRetried():
		f.trouble = neverActed("the tool's write kept meeting a conflict or a busy server: %s", step.Error)
	case step.Action == record.RunTool && step.Exited:
		// Where the server refused its write, the server's own words say more than the tool's.
		if f.standingRefusal(f.acted()) == nil {
			f.ownRefusal = &refusal{source: refused.source, reason: result.Blocked, message: step.Error, at: refused.at}
		}
	case step.Status != nil && step.Action == record.Baseline:
		f.refusedWithoutTool(refused)
	case step.Status != nil && step.Action == record.ApplyOutput && f.output.isWhole() && step.Status.Code < http.StatusInternalServerError:
		refused.blameless = isPolicy(step.Status)
		f.ownRefusal = &refused
	case step.CarriesPart && wasRefused(step) && !isPolicy(step.Status):
		refused.bySchema = true
		f.ownRefusal = &refused
	case step.Status != nil && step.Action == record.Write && f.hasToolsHand(&refused, step.Began):
		f.ownRefusal = &refused
	default:
		f.trouble = inconclusive(result.Harness, "%s", step.Error)
		if wasRefused(step) {
			f.trouble.Whose, f.trouble.NextStep = result.ByProfile, "The server refused a write that the profile calls for. Mend that step, or what it needs in setup."
		}
	}
}

// wasRefused is isRefused for a step. It assumes a server-side apply, which is how a profile's objects are written.
func wasRefused(step *record.Step) bool {
	return step.Status != nil && isRefused(&record.Request{Code: int(step.Status.Code), Status: step.Status, PatchType: types.ApplyPatchType})
}

func (f *fixture) callsSince(position int) []*admission {
	first, _ := slices.BinarySearchFunc(f.admissions, position, func(a *admission, position int) int { return a.at - position })
	return f.admissions[first:]
}

// failedCall is the first call to the tool's webhook, from a position on, that got no valid answer.
func (f *fixture) failedCall(since int) *admission {
	for _, call := range f.callsSince(since) {
		if call.Error != "" {
			return call
		}
	}
	return nil
}

func (f *fixture) refusedWithoutTool(r refusal) {
	if f.isOwn() && r.status.Code == http.StatusUnprocessableEntity {
		for _, path := range f.Parts[0].Fields {
			if field, _ := f.kind.Field(path); !f.evidence.serverHas(field) {
				f.trouble = notApplicable(result.ServerLacksField, "this server lacks "+path.String()+", and refuses the object: "+r.message)
				return
			}
		}
	}
	if check, known := fixtures.CheckNamed(f.Parts[0].Check); known && len(f.Parts) == 1 && r.status.Code == http.StatusUnprocessableEntity && f.evidence.job.Server().IsUnmeasured() {
		f.trouble = notApplicable(result.ServerLacksField, "this server is newer than the catalogue, and refuses "+check.ID+": "+r.message)
		return
	}
	r.reason, r.blameless, r.message = result.NotStored, true, "the server refused the fixture itself, which is no fault of the tool: "+r.message
	if cause, _ := CauseOf(r.status); cause == PodSecurity {
		r.message += "\nThe cluster enforces Pod Security. To test this, label the Namespace ${namespace} pod-security.kubernetes.io/enforce: privileged in setup."
	}
	f.ownRefusal = &r
}

// hasToolsHand says whether the tool's webhook or CRD, or a rule of the cluster, explains why a write of ours was refused.
func (f *fixture) hasToolsHand(r *refusal, began int) bool {
	for _, call := range f.callsSince(began) {
		if !call.Allowed {
			r.reason, r.admission = result.Blocked, call
			return true
		}
		if len(call.Patch) > 0 {
			r.admission = call
		}
	}
	if f.isControl() && f.Family.Operation == plan.Update && r.admission != nil && f.kind.FixedPod && len(f.kind.PodPath) == 0 {
		r.message += "\nA Pod's spec cannot be updated. If the webhook is meant for new Pods only, set webhook.operations to [CREATE]."
	}
	r.blameless = isPolicy(r.status)
	invalid := r.status.Code == http.StatusUnprocessableEntity || r.status.Code == http.StatusBadRequest
	badPatch := r.admission != nil && r.status.Code == http.StatusInternalServerError && !strings.Contains(r.message, "etcd")
	return r.blameless || badPatch || invalid && (r.admission != nil || r.in(inResource))
}
