// Package diagnose turns evidence into findings that name their mechanism and their fix.
package diagnose

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// The ways in which tools break on version skew.
const (
	TypedPut          = "typed-put"
	WebhookTypedDiff  = "webhook-typed-diff"
	ListReplace       = "list-replace"
	Misplaced         = "misplaced"
	CopyToChild       = "copy-to-child"
	CRDSchema         = "crd-schema"
	StrictDecode      = "strict-decode"
	NewFieldOldServer = "new-field-old-server"
	RemovedAPI        = "removed-api"
	WriteLoop         = "write-loop"
	SurpriseRollout   = "surprise-rollout"
	MeaningIgnored    = "meaning-ignored"
	Unknown           = "unknown"
)

var remedies = map[string]string{
	TypedPut:          "Send a strategic merge patch, or apply only your own fields. A newer library helps only until the next new field.",
	WebhookTypedDiff:  "Diff the typed object before against the typed object after, not against the raw request.",
	ListReplace:       "Patch the element, not the list: in controller-runtime, client.StrategicMergeFrom.",
	Misplaced:         "Insert the container with one add operation.",
	CopyToChild:       "Copy the pod as unstructured data, or raise the library.",
	CRDSchema:         "Regenerate the CRD with a newer library, or let it preserve unknown fields in the pod.",
	StrictDecode:      "Ignore unknown fields.",
	NewFieldOldServer: "Check the server's version, and its gates, before writing the field.",
	WriteLoop:         "Compare only your own fields, and only those that the server keeps.",
	SurpriseRollout:   "Hash canonical JSON of chosen fields, not a typed template.",
}

// mechanismOf reads the mechanism from the write at fault. Each but misplaced and
// crd-schema rests on the tool not knowing the field, so without that it is unknown.
func mechanismOf(damage trial.Damage, unknownToTool bool) string {
	switch {
	case damage.Admission != nil && landedElsewhere(damage):
		return Misplaced
	case damage.Type != diff.Removed:
		return Unknown
	case damage.Stage == trial.InResource && damage.Admission == nil && damage.Request == nil:
		return CRDSchema
	case !unknownToTool:
		return Unknown
	case damage.Stage == trial.InChild:
		return CopyToChild
	case damage.Stage == trial.InOutput:
		return TypedPut
	case damage.Admission != nil:
		return ofJSONPatch(damage.Admission.Patch, damage.Path, WebhookTypedDiff)
	case damage.Request == nil:
		return Unknown
	case damage.Request.Verb != "patch":
		return TypedPut
	case damage.Request.PatchType == types.JSONPatchType:
		return ofJSONPatch(damage.Request.Body, damage.Path, Unknown)
	case sendsListAround(damage.Request.Body, damage.Path):
		return ListReplace
	}
	return Unknown
}

// landedElsewhere says whether a lost value turned up in another item of its list.
func landedElsewhere(damage trial.Damage) bool {
	return damage.Type == diff.Removed && slices.ContainsFunc(damage.Leaves(fieldpath.NoKeys), func(lost diff.Change) bool {
		return slices.ContainsFunc(damage.Beside, func(added diff.Change) bool {
			return len(added.Path) == len(lost.Path) && added.Path.Generic().HasPrefix(lost.Path.Generic()) && diff.Equal(added.After, lost.Before)
		})
	})
}

func ofJSONPatch(patch []byte, lost fieldpath.Path, ifRemoved string) string {
	lost = lost.Generic()
	for _, op := range replay.Operations(patch) {
		if len(op.Path) == 0 || !op.Path.Overlaps(lost) {
			continue
		}
		isItem := op.Path[len(op.Path)-1].Kind != fieldpath.FieldStep
		listBeneath := len(op.Path) < len(lost) && slices.ContainsFunc(lost[len(op.Path):], func(s fieldpath.Step) bool { return s.Kind != fieldpath.FieldStep })
		switch {
		case op.Op == "remove" && !isItem:
			return ifRemoved
		case op.Op == "replace" && (listBeneath || isItem), op.Op == "add" && listBeneath && !isItem:
			return ListReplace
		}
	}
	return Unknown
}

// overwritesMap spots a fault that has nothing to do with skew, but is common in webhooks.
func overwritesMap(damage trial.Damage) bool {
	return damage.Admission != nil && slices.ContainsFunc(replay.Operations(damage.Admission.Patch), func(op replay.Operation) bool {
		return op.Op == "add" && len(op.Path) > 0 && damage.Path.HasPrefix(op.Path) && len(damage.Path) <= len(op.Path)+1
	})
}

// sendsListAround says whether a merge patch holds a list that the lost field lies in, and no null for the field.
func sendsListAround(body []byte, lost fieldpath.Path) bool {
	var patch map[string]any
	list := slices.IndexFunc(lost, func(s fieldpath.Step) bool { return s.Kind != fieldpath.FieldStep })
	if list < 0 || json.Unmarshal(body, &patch) != nil || fieldpath.Get(patch, lost[:list]) == nil {
		return false
	}
	return len(fieldpath.Find(patch, lost, fieldpath.NoKeys)) == 0
}

var strictWords = regexp.MustCompile(`(?i)(unknown|unrecognized|unexpected) (field|key|propert)|strict decoding|field \S+ not found in type`)

// OfComplaint reads the mechanism from what a tool said as it refused or crashed.
func OfComplaint(text string) string {
	if strictWords.MatchString(text) {
		return StrictDecode
	}
	return Unknown
}
