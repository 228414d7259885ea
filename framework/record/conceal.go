package record

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const concealed = "(left out: it may quote a secret)"

func confidential(resource schema.GroupVersionResource, subresource string) bool {
	switch resource.GroupResource().String() {
	case "secrets", "tokenreviews.authentication.k8s.io":
		return true
	case "serviceaccounts":
		return subresource == "token"
	}
	return false
}

// Concealed is the request without anything that could hold a token or a Secret's values.
func (r Request) Concealed() Request {
	if !confidential(r.Resource, r.Subresource) {
		return r
	}
	r.Body = nil
	// The server quotes a body that it cannot decode, or a patch that it cannot apply.
	if r.Status != nil && (r.Code == http.StatusBadRequest || r.Code >= http.StatusUnprocessableEntity) {
		status := *r.Status
		status.Message, status.Details = concealed, nil
		r.Status = &status
	}
	return r
}

// Concealed is the call without anything that could hold a Secret's values.
func (a Admission) Concealed() Admission {
	if !confidential(a.Resource, a.Subresource) {
		return a
	}
	a.Object, a.Patch = nil, nil
	if a.Message != "" {
		a.Message = concealed
	}
	if a.Error != "" {
		a.Error = concealed
	}
	return a
}
