package judge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/replay"
)

// The ways in which tools break on version skew.
const (
	typedPut          = "typed-put"
	statusPut         = "status-put"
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
	staleCopy         = "stale-copy"
	stuckFinalizer    = "stuck-finalizer"
	patchSchema       = "patch-schema"
	setupRefused      = "setup-refused"
	UnknownMechanism  = "unknown"
)

var remedies = map[string]string{
	typedPut:          "Send a strategic merge patch, or apply only your own fields. A newer library helps only until the next new field.",
	statusPut:         "Patch the status with only your own fields, and set annotations through the object itself. A newer library helps only until the next new field.",
	webhookTypedDiff:  "Diff the typed object before against the typed object after, not against the raw request.",
	listReplace:       "Patch the element, not the list: in controller-runtime, client.StrategicMergeFrom.",
	misplaced:         "Insert the container with one add operation.",
	copyToChild:       "Copy the spec as unstructured data, or raise the library.",
	crdSchema:         "Regenerate the CRD with a newer library, or let it preserve unknown fields there.",
	strictDecode:      "Ignore unknown fields.",
	newFieldOldServer: "Check the server's version, and its gates, before writing the field.",
	writeLoop:         "Compare only your own fields, and only those that the server keeps.",
	surpriseRollout:   "Hash canonical JSON of chosen fields, not a typed template.",
	staleCopy:         "On each change, take the whole spec from the object as it is now, and compare it as unstructured data.",
	stuckFinalizer:    "Remove the finalizer with a patch, whatever else the object holds.",
	patchSchema:       "Apply on the server side, or work the patch out with the server's schema and not with the tool's own structs.",
	setupRefused:      "Leave out of the manifests what this version lacks, or state the oldest version that the tool supports.",
}

// notOffered is for a CRD that lacks a field which the tool's library has, or which every library has.
const notOffered = `The CRD does not offer this field. Add it; or, if that is meant, give the resource only the parts that it takes, such as "${pod.spec.containers}", or list the field under unsupported.`

// bareMetadata is for the empty schema that controller-gen gives to the metadata of a template.
const bareMetadata = "Generate the CRD with crd:generateEmbeddedObjectMeta=true, so that a template keeps its labels and annotations."

// remedyFor fits the remedy to what the tool can send: a webhook answers with a JSON patch, and a custom resource takes no strategic merge patch.
func remedyFor(mechanism string, from source) string {
	isCustom := from.in(inResource) || from.history != nil && from.history.kind.Sampled
	switch {
	case mechanism == typedPut && from.in(inOutput), mechanism == copyToChild && from.history.fixture != nil && from.history.fixture.Filtered:
		return "Edit the manifest as unstructured data, and pass on the fields that the tool does not know."
	case mechanism == typedPut && isCustom:
		return "Send a merge patch or a JSON patch with only your own fields, or apply them. A newer library helps only until the next new field."
	case mechanism == listReplace && from.admission != nil:
		return "Answer with one add operation for each item or value, and never replace the list."
	case mechanism == listReplace && isCustom:
		return "Patch the element, not the list: send a JSON patch, or apply only your own fields."
	}
	return remedies[mechanism]
}

// isTheSchemas says that the CRD's schema is the cause: it happened in a custom
// resource, and no write or webhook of the tool was involved.
func (s source) isTheSchemas() bool { return s.in(inResource) && s.admission == nil && s.write == nil }

// mechanismOf tells from the faulty write how the damage was done.
// All mechanisms except misplaced and crd-schema require that the tool does not know the field.
func mechanismOf(d damage, unknownToTool bool) string {
	wholeObject := typedPut
	if fixtures.InStatus(d.Path) && d.write != nil && d.write.Subresource == "status" {
		wholeObject = statusPut
	}
	switch {
	case d.admission != nil && landedElsewhere(d):
		return misplaced
	case d.Type != diff.Removed:
		return UnknownMechanism
	case d.isTheSchemas():
		return crdSchema
	case !unknownToTool || wasSwapped(d):
		return UnknownMechanism
	case d.in(inChild) && wholeObject != statusPut, d.in(inUnlisted) && (d.write == nil || d.write.Verb == "create"):
		return copyToChild
	case d.in(inOutput):
		return typedPut
	case d.admission != nil:
		return ofJSONPatch(d.admission.Patch, d.Path, webhookTypedDiff)
	case d.write == nil:
		return UnknownMechanism
	case d.write.Verb != "patch":
		return wholeObject
	case d.write.PatchType == types.JSONPatchType:
		return ofJSONPatch(d.write.Body, d.Path, wholeObject)
	case sendsListAround(d.write.Body, d.Path):
		return listReplace
	}
	// A patch that spells out the removal was worked out from a typed copy, as kubectl apply does with what it is given.
	return wholeObject
}

var handlers = []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep"}

// wasSwapped says that the same write gave a probe or a hook another handler, as a mesh does on purpose.
func wasSwapped(d damage) bool { return len(swappedFor(d)) > 0 }

func swappedFor(d damage) (added []fieldpath.Path) {
	last := len(d.Path) - 1
	for _, c := range d.beside {
		if slices.Contains(handlers, d.Path[last].Name) && len(c.Path) > last && c.Path.HasPrefix(d.Path[:last]) && slices.Contains(handlers, c.Path[last].Name) && !isEmpty(c.After) {
			added = append(added, c.Path[:last+1])
		}
	}
	return added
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

// ofJSONPatch returns listReplace if the patch replaces a list or an item, and typed if it was diffed from a typed object.
func ofJSONPatch(patch []byte, lost fieldpath.Path, typed string) string {
	lost = lost.Generic()
	otherwise := UnknownMechanism
	for _, op := range replay.Operations(patch) {
		if op.Op == "test" || !op.Path.Overlaps(lost) {
			continue
		}
		isItem := len(op.Path) > 0 && op.Path[len(op.Path)-1].Kind != fieldpath.FieldStep
		isList := len(op.Path) < len(lost) && lost[len(op.Path)].Kind != fieldpath.FieldStep
		switch {
		case op.Op == "replace" && isItem, op.Op != "remove" && isList:
			return listReplace
		case isList:
			otherwise = typed // unless the list is added again
		case !isItem:
			return typed
		}
	}
	return otherwise
}

// wentWholesale says that a value went because something above it was replaced as a whole.
func wentWholesale(d damage) bool {
	var patch []byte
	switch {
	case d.admission != nil:
		patch = d.admission.Patch
	case d.write == nil || d.write.Verb != "patch":
	case d.write.PatchType == types.JSONPatchType:
		patch = d.write.Body
	default:
		return cmp.Or(d.write.PatchType, types.MergePatchType) == types.MergePatchType && sendsListAround(d.write.Body, d.Path)
	}
	return slices.ContainsFunc(replay.Operations(patch), func(op replay.Operation) bool {
		appends := op.Op == "add" && len(op.Path) > 0 && op.Path[len(op.Path)-1].Kind != fieldpath.FieldStep
		return (op.Op == "add" || op.Op == "replace") && !appends && len(op.Path) < len(d.Path) && d.Path.Generic().HasPrefix(op.Path)
	})
}

// overwritesMap spots a fault that has nothing to do with skew, but is common in webhooks.
func overwritesMap(d damage) bool {
	return d.Type == diff.Removed && d.admission != nil && slices.ContainsFunc(replay.Operations(d.admission.Patch), func(op replay.Operation) bool {
		return op.Op == "add" && len(op.Path) > 0 && d.Path.HasPrefix(op.Path) && len(d.Path) <= len(op.Path)+1
	})
}

// sendsListAround says whether a merge patch resends the list around a lost field, without the field or a null for it.
func sendsListAround(body []byte, lost fieldpath.Path) bool {
	var patch map[string]any
	list := slices.IndexFunc(lost, func(s fieldpath.Step) bool { return s.Kind != fieldpath.FieldStep })
	if list < 0 || json.Unmarshal(body, &patch) != nil || fieldpath.Get(patch, lost[:list]) == nil {
		return false
	}
	return len(fieldpath.Find(patch, lost, fieldpath.NoKeys)) == 0
}

var strictWords = regexp.MustCompile(`(?i)(unknown|unrecognized|unexpected) (field|key|propert)|strict decoding`)

// ofComplaint reads the mechanism from what a tool said as it refused or crashed.
func ofComplaint(text string) string {
	if strictWords.MatchString(text) || complaint.In(text) != nil {
		return strictDecode
	}
	if strings.Contains(text, "unable to find api field") { // apimachinery's words, as it works out a strategic merge patch
		return patchSchema
	}
	return UnknownMechanism
}
