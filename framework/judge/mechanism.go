package judge

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
	"github.com/kubeskew/kubeskew/framework/record"
)

// The ways in which tools break on version skew.
const (
	typedPut          = "typed-put"
	webhookTypedDiff  = "webhook-typed-diff"
	listReplace       = "list-replace"
	misplaced         = "misplaced"
	copyToChild       = "copy-to-child"
	crdSchema         = "crd-schema"
	strictDecode      = "strict-decode"
	newFieldOldServer = "new-field-old-server"
	removedAPI        = "removed-api"
	writeLoop         = "write-loop"
	surpriseRollout   = "surprise-rollout"
	meaningIgnored    = "meaning-ignored"
	UnknownMechanism  = "unknown"
)

var remedies = map[string]string{
	typedPut:          "Send a strategic merge patch, or apply only your own fields. A newer library helps only until the next new field.",
	webhookTypedDiff:  "Diff the typed object before against the typed object after, not against the raw request.",
	listReplace:       "Patch the element, not the list: in controller-runtime, client.StrategicMergeFrom.",
	misplaced:         "Insert the container with one add operation.",
	copyToChild:       "Copy the pod as unstructured data, or raise the library.",
	crdSchema:         "Regenerate the CRD with a newer library, or let it preserve unknown fields in the pod.",
	strictDecode:      "Ignore unknown fields.",
	newFieldOldServer: "Check the server's version, and its gates, before writing the field.",
	writeLoop:         "Compare only your own fields, and only those that the server keeps.",
	surpriseRollout:   "Hash canonical JSON of chosen fields, not a typed template.",
}

// mechanismOf reads the mechanism from the write at fault. Each but misplaced and
// crd-schema rests on the tool not knowing the field, so without that it is unknown.
func mechanismOf(d damage, unknownToTool bool) string {
	switch {
	case d.admission != nil && landedElsewhere(d):
		return misplaced
	case d.Type != diff.Removed:
		return UnknownMechanism
	case d.in(inResource) && d.admission == nil && d.write == nil:
		return crdSchema
	case !unknownToTool:
		return UnknownMechanism
	case d.in(inChild):
		return copyToChild
	case d.in(inOutput):
		return typedPut
	case d.admission != nil:
		return ofJSONPatch(d.admission.Patch, d.Path, webhookTypedDiff)
	case d.write == nil:
		return UnknownMechanism
	case d.write.Verb != "patch":
		return typedPut
	case d.write.PatchType == types.JSONPatchType:
		return ofJSONPatch(d.write.Body, d.Path, UnknownMechanism)
	case sendsListAround(d.write.Body, d.Path):
		return listReplace
	}
	return UnknownMechanism
}

// landedElsewhere says whether a lost value turned up in another item of its list.
func landedElsewhere(d damage) bool {
	added := map[string]bool{}
	for _, c := range d.beside {
		added[c.Path.Generic().String()+record.ToJSON(c.After).String()] = true
	}
	return d.Type == diff.Removed && slices.ContainsFunc(d.Leaves(fieldpath.NoKeys), func(lost diff.Change) bool {
		return added[lost.Path.Generic().String()+record.ToJSON(lost.Before).String()]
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
			return listReplace
		}
	}
	return UnknownMechanism
}

// overwritesMap spots a fault that has nothing to do with skew, but is common in webhooks.
func overwritesMap(d damage) bool {
	return d.admission != nil && slices.ContainsFunc(replay.Operations(d.admission.Patch), func(op replay.Operation) bool {
		return op.Op == "add" && len(op.Path) > 0 && d.Path.HasPrefix(op.Path) && len(d.Path) <= len(op.Path)+1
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

// ofComplaint reads the mechanism from what a tool said as it refused or crashed.
func ofComplaint(text string) string {
	if strictWords.MatchString(text) {
		return strictDecode
	}
	return UnknownMechanism
}
