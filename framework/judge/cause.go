package judge

import (
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Cause is who or what refused a write.
type Cause int

// The causes.
const (
	Unexplained Cause = iota
	Invalid           // the server's validation, which sees what the mutating webhooks left
	Denied            // a webhook said no
	CallFailed        // a webhook gave no answer
	BadPatch          // a webhook's patch did not apply
	SideEffects       // a webhook takes no dry runs
	PodSecurity
	Policy
	Quota
	Permission
	Companion // the fixture refers to an object that does not exist
)

// wordings are tried in order. A webhook's own text may say anything, so those come first.
var wordings = []struct {
	cause   Cause
	pattern *regexp.Regexp
}{
	{Denied, regexp.MustCompile(`^admission webhook "([^"]+)" denied the request`)},
	{SideEffects, regexp.MustCompile(`^admission webhook "([^"]+)" does not support dry run`)},
	{CallFailed, regexp.MustCompile(`^Internal error occurred: (?:failed calling|admission) webhook "([^"]+)"`)},
	{Policy, regexp.MustCompile(`ValidatingAdmissionPolicy '`)},
	{Policy, regexp.MustCompile(`^policy (?:'[^']*' with binding '[^']*'|"[^"]*") denied request`)}, // a MutatingAdmissionPolicy
	{PodSecurity, regexp.MustCompile(`violates PodSecurity|PodSecurityPolicy: |security context constraint`)},
	{Quota, regexp.MustCompile(`is forbidden: .*(?:quota|usage per (?:Pod|Container)|limit to request ratio)`)},
	{Permission, regexp.MustCompile(`is forbidden: User .* cannot |^Unauthorized$`)},
	{Companion, regexp.MustCompile(`is forbidden: .*(?:error looking up service account|no PriorityClass with name|RuntimeClass .* not found)`)},
	{BadPatch, regexp.MustCompile(`^Internal error occurred: .*(?:operation does not apply|doc is missing|invalid index)`)},
}

// CauseOf tells from the server's message why it refused a write, since the status code is not enough.
// It also names the webhook, if one refused.
func CauseOf(status *metav1.Status) (cause Cause, webhook string) {
	for _, wording := range wordings {
		if found := wording.pattern.FindStringSubmatch(status.Message); found != nil {
			return wording.cause, append(found, "")[1]
		}
	}
	if status.Reason == metav1.StatusReasonInvalid {
		return Invalid, ""
	}
	return Unexplained, ""
}

// IsWebhook says that a webhook itself refused or failed.
func (c Cause) IsWebhook() bool { return c == Denied || c == CallFailed || c == BadPatch }

// IsRule says that a rule of the cluster refused, and no webhook is at fault.
func (c Cause) IsRule() bool { return c >= PodSecurity }
