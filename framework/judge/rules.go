package judge

import (
	"cmp"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Topic is what a question asks of the tool.
type Topic int

// The topics.
const (
	Keeps              Topic = 1 << iota // it keeps a check's fields
	KeepsPlantedTop                      // it would keep an unknown field at the top of the pod's spec, or of the spec of a kind with no pod
	KeepsPlantedItem                     // it would keep one in a list item
	KeepsPlantedStatus                   // it would keep one in the status
	StaysUp
	UsesLiveAPIs
	StopsWriting
	WaitsForFields // it writes no field that the server lacks
	RollsNothingOut

	future    = KeepsPlantedTop | KeepsPlantedItem | KeepsPlantedStatus
	behaviour = StaysUp | UsesLiveAPIs | StopsWriting | WaitsForFields
	// fixtureTopics are about one family's fixtures, not the tool as a whole.
	fixtureTopics = Keeps | future | RollsNothingOut
)

// IsAboutFixtures says that a question on the topic needs a family.
func (t Topic) IsAboutFixtures() bool { return t&fixtureTopics != 0 }

// rules are tried in order, and the first that has a finding decides. If none has, the tool passes.
var rules = []struct {
	name   string
	topics Topic
	apply  func(*inquiry) *Finding
}{
	// Is there anything to judge?
	{"a tool inside the cluster cannot be shown a planted field", future, needsProxy},
	{"what the profile declines is not applicable", Keeps | future, declined},
	{"what the resource does not take is not applicable", Keeps, notTaken},
	{"what the server lacks is not applicable", Keeps, serverLacksField},
	{"a status that the cluster's controllers write is not applicable", Keeps, controllersOwnStatus},
	{"a kind that got no fixture cannot be judged", fixtureTopics, skipped},
	{"a tool may not stop at a field that it does not know", Keeps, chokes},
	{"a tool may not refuse a planted field", future, complainsOfPlanted},
	{"a tool that cannot be set up or started fails if it can elsewhere", Keeps | StaysUp, neverStarted},
	{"the tool may not go on changing pods, or making them, for ever", StopsWriting, neverRests},
	{"a recording that broke off proves nothing", fixtureTopics | behaviour, brokeOff},
	{"what the profile overwrites is not applicable", Keeps, overwritten},
	{"only what was recorded can be judged", fixtureTopics, notRecorded},
	{"the server must store the field without the tool", Keeps, notStored},
	{"the old build must have done its job", RollsNothingOut, oldBuildFellShort},
	{"a fixture that only a declined field holds back is not applicable", Keeps, heldBackByDeclined},

	// Did the tool do harm?
	{"what the custom resource loses comes before what follows in a child", Keeps, pruned},
	{"a field that fails for want of a part that the resource does not take is not applicable", Keeps, needsWhatIsNotTaken},
	{"a refusal is the field's if the control met none", Keeps, refusedForField},
	{"no revision may lose or change a value outside owns", Keeps, damaged},
	{"in a further situation, a refusal is that of the fields which the write lacked", Keeps, refusedLater},
	{"an edit must reach the children if the control's did", Keeps, editLeftBehind},
	{"an owner must be able to edit and delete what has new fields", Keeps, heldUp},
	{"the tool may not delete an object that did not opt in", Keeps, deletesBystander},
	{"no write to an unlisted object may lose a new field", Keeps, harmsUnlisted},
	{"a filter's output must be fit for kubectl apply", Keeps, unfitToApply},
	{"a new build may not change a pod template unasked", RollsNothingOut, rolledOut},
	{"the tool may not exit", StaysUp, exited},
	{"the tool may not rely on an API that is removed", UsesLiveAPIs, usesRemovedAPI},
	{"the tool may not repeat a write that changes nothing", StopsWriting, loops},
	{"the tool may not write a field that the server lacks", WaitsForFields, writesTooNewField},

	// A lack of harm counts only if the tool did its job.
	{"an idle tool shows no behaviour", behaviour, idle},
	{"a tool may leave alone what has a status", Keeps, leavesStatusAlone},
	{"the tool must have done its job on the control", fixtureTopics, controlFellShort},
	{"the tool must have had a fair chance at the fixture", Keeps, noFairChance},
	{"a tool may decline a paused or suspended object", Keeps, mayDecline},
	{"a refusal that no field explains proves nothing", Keeps, refusedForNoField},
	{"the tool must have done its job on the fixture", Keeps, silent},
	{"nobody else may have changed the fixture", fixtureTopics, disturbed},

	// Was the job done well?
	{"no write may lack a planted field that the tool was shown", KeepsPlantedTop | KeepsPlantedItem, dropsPlanted},
	{"no write of a status may lack the field that was planted there", KeepsPlantedStatus, dropsPlantedStatus},
	{"the profile's expectations must hold", Keeps, expectationUnmet},
	{"the tool should leave alone what did not opt in", Keeps, actsUnasked},

	// Was the field tested at all?
	{"a field that the profile owns or declines is never a pass", Keeps, excused},
	{"a field that no child of an operator takes is never a pass", Keeps, reachesNoChild},
	{"what the server drops of a user's own workload is not applicable", Keeps, ownFieldDropped},
}

// A Question asks for one result. Family is zero for a question on the tool as a whole.
type Question struct {
	Topic  Topic
	Family plan.Family
	// Check is the check to judge. For topics other than Keeps, only its ID is used.
	Check *fixtures.Check
}

// An inquiry is a question, and the fixtures that can answer it.
type inquiry struct {
	Question
	*Evidence
	kind  fixtures.Kind
	group *group
	// fixture is the last that carried the check, or else the control. carried is that check's ID.
	fixture *fixture
	carried string
	// together is the refusal of a pack with the check, which none of its pieces met.
	together *refusal
	// all caches witnesses().
	all []*fixture
}

// Judge answers a question.
func (e *Evidence) Judge(question Question) Finding {
	q := e.inquire(question)
	answer := *finding(result.Pass, "", "")
	for _, rule := range rules {
		if rule.topics&q.Topic == 0 {
			continue
		}
		if found := rule.apply(q); found != nil {
			answer = *found
			answer.Rule = rule.name
			break
		}
	}
	if answer.Damaged() {
		answer.Situation = cmp.Or(answer.Situation, result.Created)
	}
	answer.Gated = answer.Gated || q.Topic == Keeps && Inapplicable(e.job, q.Family, q.Check) == nil && q.Check.On(q.kind, e.job.Server()).NeedsGate
	answer.Outcome = Weigh(answer.Outcome, answer.Gated, e.job.Strict)
	return answer
}

func (e *Evidence) inquire(question Question) *inquiry {
	q := &inquiry{Question: question, Evidence: e, kind: e.job.Kind(question.Family.Kind), group: e.groupOf(question.Family), carried: plain}
	if q.Topic == Keeps {
		q.carried = carriedID(q.Check)
	}
	if q.group == nil {
		return q
	}
	if q.kind = q.group.control.kind; q.carried == plain && !q.Check.InStatus {
		q.fixture = q.group.control
		return q
	}
	for candidates := q.group.packs; len(candidates) > 0; {
		f := candidates[0]
		if candidates = candidates[1:]; f.part(q.carried) != nil {
			q.fixture, candidates = f, f.pieces
			if r := f.unexplainedRefusal(); r != nil {
				q.together = r
			}
		}
	}
	return q
}
