package audit

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/judge"
)

// A refusal is the server's no to a dry run.
type refusal struct {
	cause   judge.Cause
	webhook string
	message string
}

func classify(err error) *refusal {
	status := metav1.Status{Message: err.Error()}
	if refused := apierrors.APIStatus(nil); errors.As(err, &refused) {
		status = refused.Status()
	}
	r := &refusal{message: err.Error()}
	r.cause, r.webhook = judge.CauseOf(&status)
	return r
}

// explain says why a fixture got no further, and blames nobody.
func (r *refusal) explain() string {
	switch r.cause {
	case judge.Denied:
		return "the webhook " + r.webhook + " refuses the fixture; if it asks for a label or an annotation, pass that"
	case judge.CallFailed:
		return "the webhook " + r.webhook + " does not answer"
	case judge.BadPatch:
		return "a mutating webhook's patch does not fit the fixture"
	case judge.SideEffects:
		return "the webhook " + r.webhook + " has side effects, so the server refuses every dry run that it matches"
	case judge.PodSecurity:
		return "Pod Security refuses the fixture; audit a namespace where it enforces less"
	case judge.Policy:
		return "an admission policy refuses the fixture"
	case judge.Quota:
		return "a quota or limit range refuses the fixture; audit a namespace that has none"
	case judge.Permission:
		return "you may not create this kind here, and a dry run needs the same permission"
	case judge.Companion:
		return "the fixture refers to an object that does not exist, and a dry run cannot create it"
	case judge.Invalid:
		return "the server finds the fixture invalid"
	}
	return "the dry run failed"
}
