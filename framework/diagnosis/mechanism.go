package diagnosis

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// The IDs in mechanisms.yaml.
const (
	typedPut          = "typed-put"
	statusPut         = "status-put"
	patchSchema       = "patch-schema"
	webhookTypedDiff  = "webhook-typed-diff"
	listReplace       = "list-replace"
	mapReplace        = "map-replace"
	misplaced         = "misplaced"
	copyToChild       = "copy-to-child"
	twoHandlers       = "two-handlers"
	mergeKey          = "merge-key"
	Reordered         = "reordered"
	StaleCopy         = "stale-copy"
	StuckFinalizer    = "stuck-finalizer"
	SetupRefused      = "setup-refused"
	CRDSchema         = "crd-schema"
	oldValidation     = "old-validation"
	strictDecode      = "strict-decode"
	NewFieldOldServer = "new-field-old-server"
	removedAPI        = "removed-api"
	writeLoop         = "write-loop"
	surpriseRollout   = "surprise-rollout"
	meaningIgnored    = "meaning-ignored"
	// Unknown is for a fault whose mechanism the recording does not show.
	Unknown = "unknown"
)

// mechanismByRule has the rules whose mechanism is always the same. For any other, mechanismOf reads the write.
var mechanismByRule = map[judge.RuleID]string{
	judge.StaleValue:       StaleCopy,
	judge.FinalizerStuck:   StuckFinalizer,
	judge.ExpectationUnmet: meaningIgnored,
	judge.CannotDecode:     strictDecode,
	judge.StopsTheTool:     strictDecode,
	judge.UsesRemovedAPI:   removedAPI,
	judge.EndlessRollout:   writeLoop,
	judge.FeedsItself:      writeLoop,
	judge.FieldTooNew:      NewFieldOldServer,
	judge.SurpriseRollout:  surpriseRollout,
	judge.SetupRejected:    SetupRefused,
	judge.ActedUnasked:     Unknown,
	judge.DeletedUnasked:   Unknown,

	judge.PlantedFieldRefused: strictDecode,
}

// firstMechanism is the first that any of the violations shows. Each try reads a whole request, so there are only so many.
func (e *Explainer) firstMechanism(first judge.Violation, all []judge.Violation) (mechanism string, shownBy judge.Violation) {
	const mostTries = 64
	for _, violation := range append([]judge.Violation{first}, all[:min(len(all), mostTries)]...) {
		if mechanism := e.mechanismOf(violation); mechanism != Unknown {
			return mechanism, violation
		}
	}
	return Unknown, first
}

func (e *Explainer) mechanismOf(violation judge.Violation) string {
	if mechanism, isFixed := mechanismByRule[violation.Rule]; isFixed {
		return mechanism
	}
	switch {
	case violation.Write == nil || violation.Reason == result.Blocked:
		return mechanismInWords(violation)
	case isSchemasDoing(violation):
		return CRDSchema
	case isStale(violation):
		return StaleCopy
	case violation.Change.Type == diff.Removed:
		return e.mechanismOfLoss(violation)
	case violation.Change.Type == diff.Moved:
		return Reordered
	case strings.Contains(violation.Detail, "may not specify more than 1 handler type"):
		return twoHandlers
	}
	return Unknown
}

// mechanismInWords goes by what a tool said as it refused or crashed.
func mechanismInWords(violation judge.Violation) string {
	// These are apimachinery's words, as it works out a strategic merge patch.
	lacksPatchSchema := strings.Contains(violation.Detail, "unable to find api field")
	check, isListed := fixtures.CheckNamed(violation.Check)
	failedToUpgrade := violation.Write != nil && violation.Write.Channel == timeline.DeployerRun && violation.Situation == result.Edited
	switch {
	case complaint.IsAboutUnknownField(violation.Detail):
		return strictDecode
	case violation.Write != nil && violation.Write.Channel == timeline.StatusMessage:
		return oldValidation
	case lacksPatchSchema, failedToUpgrade && isListed && check.IsNew():
		return patchSchema
	}
	return Unknown
}

// isSchemasDoing says that a custom resource lost or was refused a value, and that no request or patch took that out.
func isSchemasDoing(violation judge.Violation) bool {
	write := violation.Write
	if write.Channel == timeline.CRDSchema {
		return true
	}
	isOwnersWrite := write.Target.Role == timeline.CustomResource && write.Request == nil
	return isOwnersWrite && write.Rejection != nil && violation.Change.Path == nil
}

// mechanismOfLoss tells from the faulty write how a value went.
func (e *Explainer) mechanismOfLoss(violation judge.Violation) string {
	write, lost, call := violation.Write, violation.Change.Path, callAtFault(violation)
	switch {
	case call != nil && landedElsewhere(violation):
		return misplaced
	case call != nil && addsOverMap(call.Patch, lost):
		return mapReplace
	case sharesFirstKey(violation):
		return mergeKey
	// All the others take a tool that does not know the field.
	case !e.mayNotKnow(violation) || len(newHandlers(violation)) > 0:
		return Unknown
	}

	wholeObject := typedPut
	if write.Subresource() == "status" {
		wholeObject = statusPut
	}
	isFixturesValue := fieldpath.Get(violation.Fixture.Baseline, lost) != nil || lost.Last().Name == plant.Name
	isCopied := write.Target.IsMadeFromFixture() && write.Target.Takes(lost) && isFixturesValue
	switch {
	case isCopied && wholeObject != statusPut:
		return copyToChild
	case call != nil:
		return mechanismOfJSONPatch(call.Patch, write.Target.PathIn(lost), webhookTypedDiff)
	case write.Channel == timeline.FilterOutput:
		return typedPut
	case write.Request == nil:
		return Unknown
	case write.Request.PatchType == types.JSONPatchType:
		return mechanismOfJSONPatch(write.Request.Body, write.Target.PathIn(lost), wholeObject)
	case write.Request.Verb == "patch" && resendsListAround(write.Request.Body, write.Target.PathIn(lost)):
		return listReplace
	}
	// A patch that spells out the removal was worked out from a typed copy too.
	return wholeObject
}

// callAtFault is the call to a webhook that denied the write or whose patch did the damage, or nil.
func callAtFault(violation judge.Violation) *record.Admission {
	write := violation.Write
	if write == nil {
		return nil
	}
	var lastPatch *record.Admission
	path := write.Target.PathIn(violation.Change.Path).Generic()
	for _, call := range write.Calls {
		touchesPath := func(operation replay.Operation) bool { return operation.Op != "test" && operation.Path.Overlaps(path) }
		if !call.Allowed || len(path) > 0 && slices.ContainsFunc(replay.Operations(call.Patch), touchesPath) {
			return call
		}
		if call.Patches() && write.Request == nil {
			lastPatch = call
		}
	}
	return lastPatch
}

// landedElsewhere says that a lost value turned up in another item of its list.
func landedElsewhere(violation judge.Violation) bool {
	return slices.ContainsFunc(violation.Change.Leaves(fieldpath.NoKeys), func(lost diff.Change) bool {
		return slices.ContainsFunc(violation.Write.Changes(), func(added timeline.Change) bool {
			isSameValue := added.Type == diff.Added && diff.Equal(added.After, lost.Before)
			return isSameValue && added.Path.Generic().String() == lost.Path.Generic().String()
		})
	})
}

// addsOverMap spots a fault that has nothing to do with skew, but is common in webhooks.
func addsOverMap(patch []byte, lost fieldpath.Path) bool {
	return lost.Last().Kind == fieldpath.FieldStep && slices.ContainsFunc(replay.Operations(patch), func(operation replay.Operation) bool {
		isMap := len(operation.Path) > 0 && operation.Path.Last().Kind == fieldpath.FieldStep
		return operation.Op == "add" && isMap && operation.Path.String() == lost.Parent().Generic().String()
	})
}

// sharesFirstKey says that a lost item has two keys, and that an item with the same first key survived.
func sharesFirstKey(violation judge.Violation) bool {
	item := violation.Change.Path
	if keys := item.Last().Keys; len(keys) > 1 {
		after := violation.Target.View(violation.Write.After())
		return fieldpath.Get(after, item.Parent().With(fieldpath.Keyed(keys[0]))) != nil
	}
	return false
}

var handlers = []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep"}

// newHandlers lists what the same write put in the place of a lost handler, as a mesh does on purpose.
func newHandlers(violation judge.Violation) (added []timeline.Change) {
	lost := violation.Change.Path
	if violation.Write == nil || len(lost) == 0 || !slices.Contains(handlers, lost.Last().Name) {
		return nil
	}
	for _, change := range violation.Write.Changes() {
		whole := change.Whole
		isBeside := len(whole.Path) == len(lost) && whole.Path.HasPrefix(lost.Parent())
		if whole.Type == diff.Added && isBeside && slices.Contains(handlers, whole.Path.Last().Name) && !timeline.IsEmpty(whole.After) {
			added = append(added, timeline.Change{Change: whole, Whole: whole})
		}
	}
	return added
}

// mechanismOfJSONPatch is listReplace if the patch replaces a list or an item, and typedDiff if it spells the removal out.
func mechanismOfJSONPatch(patch []byte, lost fieldpath.Path, typedDiff string) string {
	lost = lost.Generic()
	otherwise := Unknown
	for _, operation := range replay.Operations(patch) {
		path := operation.Path
		if operation.Op == "test" || !path.Overlaps(lost) {
			continue
		}
		isItem := len(path) > 0 && path.Last().Kind != fieldpath.FieldStep
		isList := len(path) < len(lost) && lost[len(path)].Kind != fieldpath.FieldStep
		switch {
		case isItem && operation.Op == "replace", isList && operation.Op != "remove":
			return listReplace
		case isList:
			otherwise = typedDiff // unless the list is added again
		case !isItem:
			return typedDiff
		}
	}
	return otherwise
}

// resendsListAround says that a merge patch has the list around a lost field, without the field or a null for it.
func resendsListAround(body []byte, lost fieldpath.Path) bool {
	var patch map[string]any
	list := slices.IndexFunc(lost, func(step fieldpath.Step) bool { return step.Kind != fieldpath.FieldStep })
	if list < 0 || json.Unmarshal(body, &patch) != nil || fieldpath.Get(patch, lost[:list]) == nil {
		return false
	}
	return len(fieldpath.Find(patch, lost, fieldpath.NoKeys)) == 0
}
