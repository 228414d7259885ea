package fence

import (
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/clusters/existing"
)

func refusal(format string, values ...any) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
		Message: "kubeskew: on an existing cluster, " + fmt.Sprintf(format, values...),
	}}
}

func notOurs(what any) error {
	return refusal("kubeskew allows writes only to what its run made, and not to %s", what)
}

const unconfinable metav1.CauseType = "KubeskewUnconfinable"

func reachesOthers(ref existing.Ref) error {
	err := refusal("%s could affect objects that the run did not make; use another back end", ref)
	err.ErrStatus.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: unconfinable}}}
	return err
}

// IsUnconfinable says that an object was not created, because its kind cannot be confined to the run.
func IsUnconfinable(err error) bool { return apierrors.HasStatusCause(err, unconfinable) }
