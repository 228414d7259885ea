package audit

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/webhook"
)

// A refusal is the server's no to a dry run.
type refusal struct {
	cause   webhook.Cause
	webhook string
	message string
}

func classify(err error) *refusal {
	status := metav1.Status{Message: err.Error()}
	if refused := apierrors.APIStatus(nil); errors.As(err, &refused) {
		status = refused.Status()
	}
	rejection := webhook.ParseRejection(&status)
	return &refusal{cause: rejection.Cause, webhook: rejection.Webhook, message: err.Error()}
}

// explain says why a fixture got no further, and blames nobody.
func (r *refusal) explain() string {
	switch r.cause {
	case webhook.Denied:
		return "the webhook " + r.webhook + " refuses the fixture; if it asks for a label or an annotation, pass that"
	case webhook.CallFailed:
		return "the webhook " + r.webhook + " does not answer"
	case webhook.BadPatch:
		return "a mutating webhook's patch does not fit the fixture"
	case webhook.SideEffects:
		return "the webhook " + r.webhook + " has side effects, so the server refuses every dry run that it matches"
	case webhook.PodSecurity:
		return "Pod Security refuses the fixture; audit a namespace where it enforces less"
	case webhook.Policy:
		return "an admission policy refuses the fixture"
	case webhook.Quota:
		return "a quota or limit range refuses the fixture; audit a namespace that has none"
	case webhook.Permission:
		return "you may not create this kind here, and a dry run needs the same permission"
	case webhook.MissingReference:
		return "the fixture refers to an object that does not exist, and a dry run cannot create it"
	case webhook.Invalid:
		return "the server finds the fixture invalid"
	}
	return "the dry run failed"
}
