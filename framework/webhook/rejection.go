package webhook

import (
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Cause is the step of admission or validation that rejected a write.
type Cause int

// The causes.
const (
	Unexplained Cause = iota
	Invalid           // the server's validation, which sees what the mutating webhooks left
	Denied            // a webhook said no
	CallFailed        // a webhook gave no answer, or none that the server could use
	BadPatch          // a webhook's patch did not apply
	SideEffects       // a webhook takes no dry runs
	PodSecurity
	Policy // a ValidatingAdmissionPolicy or a MutatingAdmissionPolicy
	Quota
	Permission
	MissingReference // the object refers to another that does not exist
)

// IsWebhook says that a webhook itself denied the write, or failed on it.
func (c Cause) IsWebhook() bool { return c == Denied || c == CallFailed || c == BadPatch }

// IsClusterRule says that a rule of the cluster rejected the write, and no webhook is at fault.
func (c Cause) IsClusterRule() bool { return c >= PodSecurity }

// A Rejection is why the server did not accept a write.
type Rejection struct {
	Cause Cause
	// Webhook is the webhook's name, if the server gave it.
	Webhook string
	// Detail is what the webhook said, or why the call to it failed.
	Detail string
}

// wordings are tried in order. A webhook's own text may say anything, so those come first.
// A pattern's groups, if it has any, are the webhook and the detail.
var wordings = []struct {
	cause   Cause
	pattern *regexp.Regexp
}{
	{Denied, regexp.MustCompile(`(?s)^admission webhook "([^"]+)" denied the request:? ?(.*)`)},
	{SideEffects, regexp.MustCompile(`^admission webhook "([^"]+)" (does not support dry run)`)},
	{CallFailed, regexp.MustCompile(`(?s)^Internal error occurred: (?:failed calling|admission) webhook "([^"]+)":? ?(.*)`)},
	{Policy, regexp.MustCompile(`ValidatingAdmissionPolicy '`)},
	{Policy, regexp.MustCompile(`^policy (?:'[^']*' with binding '[^']*'|"[^"]*") denied request`)},
	{PodSecurity, regexp.MustCompile(`violates PodSecurity|PodSecurityPolicy: |security context constraint`)},
	{Quota, regexp.MustCompile(`is forbidden: .*(?:quota|usage per (?:Pod|Container)|limit to request ratio)`)},
	{Permission, regexp.MustCompile(`is forbidden: User .* cannot |^Unauthorized$`)},
	{MissingReference, regexp.MustCompile(
		`is forbidden: .*(?:error looking up service account|no PriorityClass with name|RuntimeClass .* not found)`)},
	{BadPatch, regexp.MustCompile(`^Internal error occurred: .*(?:operation does not apply|doc is missing|invalid index)`)},
}

// ParseRejection reads the server's message, since a webhook may choose any status code.
func ParseRejection(status *metav1.Status) Rejection {
	for _, wording := range wordings {
		switch groups := wording.pattern.FindStringSubmatch(status.Message); {
		case len(groups) > 1:
			return Rejection{Cause: wording.cause, Webhook: groups[1], Detail: groups[2]}
		case groups != nil:
			return Rejection{Cause: wording.cause}
		}
	}
	if status.Reason == metav1.StatusReasonInvalid {
		return Rejection{Cause: Invalid}
	}
	return Rejection{Cause: Unexplained}
}
