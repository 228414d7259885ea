package audit

import (
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// A cause is who or what refused a dry run.
type cause int

const (
	unexplained cause = iota
	invalid           // the server's validation, which sees what the mutating webhooks left
	denied            // a webhook said no
	callFailed        // a webhook gave no answer
	badPatch          // a webhook's patch did not apply
	sideEffects       // a webhook takes no dry runs
	podSecurity
	policy
	quota
	permission
	companion // the fixture refers to an object that does not exist
)

// A refusal is the server's no, sorted by its wording: the status alone does not tell.
type refusal struct {
	cause   cause
	webhook string
	message string
}

// wordings are tried in order. A webhook's own text may say anything, so those come first.
var wordings = []struct {
	cause   cause
	pattern string
}{
	{denied, `^admission webhook "([^"]+)" denied the request`},
	{sideEffects, `^admission webhook "([^"]+)" does not support dry run`},
	{callFailed, `^Internal error occurred: (?:failed calling|admission) webhook "([^"]+)"`},
	{policy, `ValidatingAdmissionPolicy '`},
	{policy, `^policy (?:'[^']*' with binding '[^']*'|"[^"]*") denied request`}, // a MutatingAdmissionPolicy
	{podSecurity, `violates PodSecurity|PodSecurityPolicy: |security context constraint`},
	{quota, `is forbidden: .*(?:quota|usage per (?:Pod|Container)|limit to request ratio)`},
	{permission, `is forbidden: User .* cannot |^Unauthorized$`},
	{companion, `is forbidden: .*(?:error looking up service account|no PriorityClass with name|RuntimeClass .* not found)`},
	{badPatch, `^Internal error occurred: .*(?:operation does not apply|doc is missing|invalid index)`},
}

func classify(err error) *refusal {
	r := &refusal{message: err.Error()}
	for _, wording := range wordings {
		if found := regexp.MustCompile(wording.pattern).FindStringSubmatch(r.message); found != nil {
			if r.cause = wording.cause; len(found) > 1 {
				r.webhook = found[1]
			}
			return r
		}
	}
	if apierrors.IsInvalid(err) {
		r.cause = invalid
	}
	return r
}

// byWebhook says that a webhook itself refused or failed.
func (r *refusal) byWebhook() bool {
	return r.cause == denied || r.cause == callFailed || r.cause == badPatch
}

// byRule says that a rule of the cluster refused, and no webhook is at fault.
func (r *refusal) byRule() bool {
	return r.cause == podSecurity || r.cause == policy || r.cause == quota || r.cause == permission || r.cause == companion
}

// explain says why a fixture got no further, and blames nobody.
func (r *refusal) explain() string {
	switch r.cause {
	case denied:
		return "the webhook " + r.webhook + " refuses the fixture; if it asks for a label or an annotation, pass that"
	case callFailed:
		return "the webhook " + r.webhook + " does not answer"
	case badPatch:
		return "a mutating webhook's patch does not fit the fixture"
	case sideEffects:
		return "the webhook " + r.webhook + " has side effects, so the server refuses every dry run that it matches"
	case podSecurity:
		return "Pod Security refuses the fixture; audit a namespace where it enforces less"
	case policy:
		return "an admission policy refuses the fixture"
	case quota:
		return "a quota or limit range refuses the fixture; audit a namespace that has none"
	case permission:
		return "you may not create this kind here, and a dry run needs the same permission"
	case companion:
		return "the fixture refers to an object that does not exist, and a dry run cannot create it"
	case invalid:
		return "the server finds the fixture invalid"
	}
	return "the dry run failed"
}
