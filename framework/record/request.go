package record

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Request is one finished call by the tool, or the opening of a watch.
type Request struct {
	// Time is on the clock of the proxy or the audit log. It may be compared only with that of another request.
	Time time.Time
	// Began is the number of events that were recorded before the request was sent. The audit log cannot tell it.
	Began       int `json:",omitempty"`
	Method, URL string
	// Verb is get, list, watch, create, update, patch, delete or deletecollection.
	Verb string
	// Resource is empty for discovery and the like.
	Resource                     schema.GroupVersionResource `json:",omitzero"`
	Subresource, Namespace, Name string                      `json:",omitempty"`
	DryRun, Protobuf             bool                        `json:",omitempty"`

	// Body is what a write sent, planted fields and all. It is nil for Secrets and tokens.
	Body      JSON            `json:",omitempty"`
	PatchType types.PatchType `json:",omitempty"`
	// Meta is from the object that a create or update sent.
	Meta Meta `json:",omitzero"`

	Code int
	// Status is the server's answer to a request that failed.
	Status *metav1.Status `json:",omitempty"`
	// ResourceVersion is that of the object which a successful write left.
	ResourceVersion string `json:",omitempty"`
}

// Succeeded says that the server accepted the request.
func (r *Request) Succeeded() bool {
	return r.Code >= http.StatusOK && r.Code < http.StatusMultipleChoices
}

// Summary is the request in one line.
func (r *Request) Summary() string {
	path, _, _ := strings.Cut(r.URL, "?")
	var form string
	switch {
	case r.Verb == "watch":
		form = " (watch)"
	case r.PatchType != "":
		form = " (" + strings.TrimPrefix(string(r.PatchType), "application/") + ")"
	case r.Protobuf:
		form = " (protobuf)"
	}
	return fmt.Sprintf("%s %s%s: %d", r.Method, path, form, r.Code)
}

// Admission is one call to a webhook of the tool.
type Admission struct {
	Webhook    string
	Validating bool `json:",omitempty"`
	// Operation is CREATE or UPDATE. Other calls are not recorded.
	Operation                    string
	Resource                     schema.GroupVersionResource
	Subresource, Namespace, Name string `json:",omitempty"`
	DryRun                       bool   `json:",omitempty"`

	// Object is what the webhook was shown, planted fields and all. The audit log does not have it.
	Object JSON `json:",omitempty"`
	// Patch is the JSON patch as the webhook sent it.
	Patch   JSON `json:",omitempty"`
	Allowed bool
	// Message is the webhook's reason for a denial.
	Message string `json:",omitempty"`
	// Error says why there was no valid answer: no connection, a 500, another review version.
	Error string `json:",omitempty"`
	// Answered says that the Error is the webhook's own doing: it did not time out, nor was it out of reach.
	Answered bool `json:",omitempty"`
}
