package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// The last question: does the profile, the tool's policy or the server excuse the check? Then it is not applicable.

// excuse is nil if nothing does.
func (e evidence) excuse() (excuse *Verdict) {
	switch {
	case e.trial == nil || firstVerdict(recordingGaps, e.trial.timeline) != nil:
		return nil
	case e.gap != nil:
		excuse = firstVerdict(excusesForGap, e)
	default:
		excuse = firstVerdict(excusesForPass, e)
	}
	if excuse != nil {
		excuse.Fixture = e.trial.Fixture
	}
	return excuse
}

// excusesForGap say that the tool had a good reason not to do its job on the fixture.
var excusesForGap = []rule[evidence]{
	notApplicable("status-not-selected", result.LeftAlone, statusIsNotSelected),
	notApplicable("rules-exclude", result.NotSelected, webhookRulesExclude),
	notApplicable("opt-out-not-selected", result.NotSelected, optOutIsNotSelected),
	notApplicable("opt-out-denied", result.Policy, optOutIsDeniedWithoutSet),
	notApplicable("server-refuses-own", result.ServerLacksField, serverLacksUsersField),
	notApplicable("server-drops-own", result.ServerLacksField, serverDropsUsersField),
	notApplicable("server-is-newer", result.ServerLacksField, newerServerLacksField),
	notApplicable("needs-declined", result.Excluded, heldBack((*trial).needsDeclinedValue)),
	notApplicable("needs-untaken", result.NotTaken, heldBack((*trial).needsUntakenValue)),
	notApplicable("denied-by-policy", result.Policy, heldBack(deniedByPolicy)),
	notApplicable("skipped-by-policy", result.Policy, heldBack(skippedByPolicy)),
	notApplicable("status-left-alone", result.LeftAlone, leavesStatusAlone),
}

// excusesForPass say that a pass would prove nothing, since the field's loss would not have counted.
var excusesForPass = []rule[evidence]{
	notApplicable("field-declined", result.Excluded, hasDeclinedField),
	notApplicable("field-owned", result.Owned, hasOwnedField),
	notApplicable("no-child-takes-it", result.NotTaken, reachesNoChild),
	notApplicable("planted-not-taken", result.NotTaken, plantedFieldIsNotTaken),
	notApplicable("nowhere-to-plant", result.ServerLacksField, hasNowhereToPlant),
	notApplicable("not-shown-planted", result.NoProxy, wasNotShownPlanted),
	notApplicable("no-pods", result.NotTaken, makesNoPods),
	notApplicable("nothing-to-roll-out", result.NotTaken, hasNeitherField),
}

// isUnselected says that the webhook's own configuration keeps a fixture from it.
func (t *trial) isUnselected(reaches ...record.Reach) bool {
	return slices.Contains(reaches, t.Webhook) && !t.Acted && t.WebhookCalls == 0 && t.Failure() == nil
}

func statusIsNotSelected(e evidence) (string, bool) {
	operation, isExcluded := webhookRulesExclude(e)
	return operation, isExcluded && e.definition.InStatus
}

func webhookRulesExclude(e evidence) (string, bool) {
	operation := strings.ToUpper(e.family.Operation) + " on " + e.trial.Kind.GVR.Resource
	return operation, !e.trial.Acted && e.trial.control.isUnselected(record.NoRule)
}

func optOutIsNotSelected(e evidence) (string, bool) {
	return "", e.family.OptedOut && e.trial.control.isUnselected(record.Unselected, record.Perhaps)
}

// optOutIsDeniedWithoutSet: a fixture that has not opted in lacks the values of set, which the webhook may demand of every object.
func optOutIsDeniedWithoutSet(e evidence) (string, bool) {
	control := e.trial.control
	open := control.openRejection()
	if !e.family.OptedOut || len(control.Profile.Set) == 0 || open == nil {
		return "", false
	}
	return open.Rejection.Message, open.Rejection.Denied
}

func serverLacksUsersField(e evidence) (string, bool) {
	message, isInvalid := e.trial.isInvalid()
	if !isInvalid || !e.trial.IsUsersOwn() {
		return "", false
	}
	for _, path := range e.trial.Parts[0].Fields {
		if field, isListed := e.trial.Kind.Field(path); isListed && !e.trial.judge.serverStores(field) {
			return path.String() + ": " + message, true
		}
	}
	return "", false
}

func serverDropsUsersField(e evidence) (string, bool) {
	return e.gap.Detail, e.gap.Rule == "not-stored" && e.trial.IsUsersOwn()
}

func newerServerLacksField(e evidence) (string, bool) {
	if !e.job.Server().IsUnmeasured() || e.trial.IsPlain() {
		return "", false
	}
	_, isInvalid := e.trial.isInvalid()
	return e.gap.Detail, e.gap.Rule == "not-stored" || isInvalid && len(e.trial.Parts) == 1
}

// heldBack is for a fixture with one check that the tool rejected or skipped, although it handles the plain one.
func heldBack(because func(*trial) (string, bool)) func(evidence) (string, bool) {
	return func(e evidence) (string, bool) {
		t := e.trial
		wasRejectedOrSkipped := t.openRejection() != nil || !t.Acted
		hadFairChance := t.Failure() == nil && t.crash() == nil && t.control.gap() == nil
		if t.IsPlain() || t.soleCheck() == nil || !wasRejectedOrSkipped || !hadFairChance {
			return "", false
		}
		return because(t)
	}
}

// needsDeclinedValue says that the fixture also has a field that the profile lists as unsupported.
func (t *trial) needsDeclinedValue() (string, bool) { return t.declinedAmong(t.Parts[0].Values) }

func (t *trial) declinedAmong(paths []fieldpath.Path) (string, bool) {
	for _, declined := range t.Profile.Unsupported {
		if slices.ContainsFunc(paths, declined.Covers) {
			return declined.Path.String() + ": " + declined.Reason, true
		}
	}
	return "", false
}

// needsUntakenValue: a container's claim, for example, is invalid if the operator does not take the pod's resourceClaims.
func (t *trial) needsUntakenValue() (string, bool) {
	lacks := t.judge.job.Fit(t.Family, t.soleCheck()).Lacks
	return lacks.String(), lacks != nil
}

func deniedByPolicy(t *trial) (string, bool) {
	open := t.openRejection()
	if open == nil {
		return "", false
	}
	return open.Rejection.Message, isPolicy(rejection{open.Rejection, t, open, nil})
}

func skippedByPolicy(t *trial) (string, bool) {
	return "", t.openRejection() == nil && t.soleCheck().IsOpenToPolicy()
}

// leavesStatusAlone excuses a tool that acts only on new objects, or only on pending Pods.
// It must have worked on a fresh plain fixture, and have ignored the one whose status has only old fields too.
func leavesStatusAlone(e evidence) (string, bool) {
	t := e.trial
	wasIgnored := t.WithStatus && !t.Acted && t.openRejection() == nil
	hadFairChance := t.Settled && t.Failure() == nil && t.crash() == nil && t.control.gap() == nil
	return "", wasIgnored && hadFairChance && !t.judge.actsOnAStatus(t.Family)
}

// testedValues are those of the check's own fields, without what only goes with them. The plain check and a user's own have none.
func (e evidence) testedValues() (fields, values []fieldpath.Path) {
	part := e.trial.partFor(e.check)
	if part == nil || e.trial.IsPlain() || e.trial.IsUsersOwn() {
		return nil, nil
	}
	isBeside := func(value fieldpath.Path) bool { return !slices.ContainsFunc(part.Fields, value.HasPrefix) }
	return part.Fields, slices.DeleteFunc(slices.Clone(part.Values), isBeside)
}

func hasDeclinedField(e evidence) (string, bool) {
	_, values := e.testedValues()
	return e.trial.declinedAmong(values)
}

func hasOwnedField(e evidence) (string, bool) {
	t := e.trial
	fields, values := e.testedValues()
	if t.Family.OptedOut || len(values) == 0 {
		return "", false
	}
	owned := ownership{written: t.ownedInManifest()}
	voided := e.definition.Voided(fields, values, func(field, value fieldpath.Path) bool {
		return owned.allowsLoss(value, field) || len(t.byOthers().allowed.Overlapping(value)) > 0
	})
	var patterns []string
	for _, field := range voided {
		patterns = append(patterns, t.Kind.RelativeToPod(field.Generic()).String())
	}
	slices.Sort(patterns)
	return strings.Join(slices.Compact(patterns), ", "), len(voided) > 0
}

// reachesNoChild: that a custom resource stores a field proves nothing of its operator.
func reachesNoChild(e evidence) (string, bool) {
	fields, _ := e.testedValues()
	if len(fields) == 0 || !e.trial.isCustomResource() {
		return "", false
	}
	for _, child := range e.trial.Children {
		for _, part := range child.Parts {
			if slices.ContainsFunc(fields, part.From.Overlaps) {
				return "", false
			}
		}
	}
	return "", true
}

func (t *trial) isCustomResource() bool { return t.Self.Role == timeline.CustomResource }

func hasNowhereToPlant(e evidence) (string, bool) {
	if !e.isIn(result.FutureSuite) || e.check == FutureStatus {
		return "", false
	}
	isForThisCheck := func(path fieldpath.Path) bool { return e.trial.futureCheckOf(path) == e.check }
	return e.kind.Name, !slices.ContainsFunc(e.trial.plantedPaths(), isForThisCheck)
}

func plantedFieldIsNotTaken(e evidence) (string, bool) {
	_, isNowhere := hasNowhereToPlant(e)
	return "", isNowhere && e.trial.isCustomResource()
}

func wasNotShownPlanted(e evidence) (string, bool) {
	return "", e.isIn(result.FutureSuite) && !e.trial.ShownPlanted
}
