package auditlog

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// The server's annotations. Each key goes on with round_R_index_I.
const (
	calledPrefix               = "mutation.webhook.admission.k8s.io/"
	patchPrefix                = "patch.webhook.admission.k8s.io/"
	failedOpenPrefix           = "failed-open." + calledPrefix
	validatingFailedOpenPrefix = "failed-open.validating.webhook.admission.k8s.io/"
)

const failedOpen = "the API server could not call the webhook, and went on without it"

type webhookAnnotation struct {
	Configuration, Webhook string
	Patch                  json.RawMessage
}

// admissionsOf returns the calls to the tool's webhooks that one request caused, in their order.
func (t translator) admissionsOf(request record.Request, event *auditv1.Event) []record.Admission {
	annotations := event.Annotations
	base := record.Admission{
		Resource:    request.Resource,
		Subresource: request.Subresource,
		Namespace:   request.Namespace,
		Name:        request.Name,
		DryRun:      request.DryRun,
	}
	if base.Name == "" {
		base.Object = request.Body // a creation that was refused is known only by its generateName
	}
	switch {
	case request.Verb == "create", request.Code == http.StatusCreated:
		base.Operation = "CREATE"
	case request.Verb == "update", request.Verb == "patch":
		base.Operation = "UPDATE"
	default:
		return nil
	}

	var calls []record.Admission
	// ours tells, for each of calls, whether the webhook is the tool's.
	var ours []bool
	for _, position := range positions(annotations, calledPrefix) {
		var called, patched webhookAnnotation
		if json.Unmarshal([]byte(annotations[calledPrefix+position]), &called) != nil {
			continue
		}
		call := base
		call.Webhook, call.Allowed = called.Webhook, true
		if json.Unmarshal([]byte(annotations[patchPrefix+position]), &patched) == nil {
			call.Patch = record.JSON(patched.Patch)
		}
		if annotations[failedOpenPrefix+position] != "" {
			call.Allowed, call.Error = false, failedOpen
		}
		calls, ours = append(calls, call), append(ours, t.tool.HasWebhook(called.Configuration))
	}
	if refusal, found := refusalOf(request, base); found {
		// A mutating webhook that refuses is the last to be called, and has no patch.
		if last := len(calls) - 1; last >= 0 && calls[last].Webhook == refusal.Webhook && calls[last].Allowed && calls[last].Patch == nil {
			calls[last] = refusal
		} else {
			refusal.Validating = true
			calls, ours = append(calls, refusal), append(ours, t.tool.HasWebhook(refusal.Webhook))
		}
	}
	for _, position := range positions(annotations, validatingFailedOpenPrefix) {
		call := base
		call.Webhook, call.Validating, call.Error = annotations[validatingFailedOpenPrefix+position], true, failedOpen
		calls, ours = append(calls, call), append(ours, t.tool.HasWebhook(call.Webhook))
	}

	var admissions []record.Admission
	for i, call := range calls {
		if ours[i] {
			admissions = append(admissions, call)
		}
	}
	return append(admissions, t.silentValidators(base, event, admissions)...)
}

// silentValidators infers the calls to validating webhooks that allowed the write. The audit log does not show those.
func (t translator) silentValidators(base record.Admission, event *auditv1.Event, seen []record.Admission) (calls []record.Admission) {
	var stored metav1.PartialObjectMetadata
	if event.ResponseObject == nil || json.Unmarshal(event.ResponseObject.Raw, &stored) != nil || stored.Kind == "Status" {
		return nil
	}
	for _, name := range t.tool.Validators(base, stored.Labels) {
		if !slices.ContainsFunc(seen, func(call record.Admission) bool { return call.Validating && call.Webhook == name }) {
			call := base
			call.Webhook, call.Validating, call.Allowed = name, true, true
			calls = append(calls, call)
		}
	}
	return calls
}

// positions returns the ends of the keys with a prefix, by round and then by index.
func positions(annotations map[string]string, prefix string) []string {
	var found []string
	for key := range annotations {
		if position, matches := strings.CutPrefix(key, prefix); matches {
			found = append(found, position)
		}
	}
	slices.SortFunc(found, func(a, b string) int {
		roundA, indexA, _ := strings.Cut(a, "_index_")
		roundB, indexB, _ := strings.Cut(b, "_index_")
		return cmp.Or(cmp.Compare(roundA, roundB), cmp.Compare(len(indexA), len(indexB)), cmp.Compare(indexA, indexB))
	})
	return found
}

// refusalOf finds the webhook that made a request fail, in the server's message.
func refusalOf(request record.Request, call record.Admission) (record.Admission, bool) {
	if request.Status == nil {
		return call, false
	}
	switch rejection := webhook.ParseRejection(request.Status); rejection.Cause {
	case webhook.Denied:
		call.Webhook, call.Message = rejection.Webhook, rejection.Detail
	case webhook.CallFailed:
		call.Webhook, call.Error = rejection.Webhook, rejection.Detail
	}
	return call, call.Webhook != ""
}
