package record

import (
	"bytes"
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
	Time time.Time `json:"Time"`
	// Began is the number of events that were recorded before the request was sent. The audit log cannot tell it.
	Began  int    `json:"Began,omitempty"`
	Method string `json:"Method"`
	URL    string `json:"URL"`
	// Verb is get, list, watch, create, update, patch, delete or deletecollection.
	Verb string `json:"Verb"`
	// Resource is empty for discovery and the like.
	Resource    schema.GroupVersionResource `json:"Resource,omitzero"`
	Subresource string                      `json:"Subresource,omitempty"`
	Namespace   string                      `json:"Namespace,omitempty"`
	Name        string                      `json:"Name,omitempty"`
	DryRun      bool                        `json:"DryRun,omitempty"`
	Protobuf    bool                        `json:"Protobuf,omitempty"`

	// Body is what a write sent, planted fields and all. It is nil for Secrets and tokens.
	Body      JSON            `json:"Body,omitempty"`
	PatchType types.PatchType `json:"PatchType,omitempty"`
	// Meta is from the object that a create or update sent.
	Meta Meta `json:"Meta,omitzero"`

	Code int `json:"Code"`
	// Status is the server's answer to a request that failed.
	Status *metav1.Status `json:"Status,omitempty"`
	// ResourceVersion is that of the object which a successful write left.
	ResourceVersion string `json:"ResourceVersion,omitempty"`
}

// Succeeded says that the server accepted the request.
func (r *Request) Succeeded() bool {
	return r.Code >= http.StatusOK && r.Code < http.StatusMultipleChoices
}

// IsWrite says that the request is a create, an update or a patch.
func (r *Request) IsWrite() bool {
	return r.Verb == "create" || r.Verb == "update" || r.Verb == "patch"
}

// IsRead says that the request is a get, a list or a watch.
func (r *Request) IsRead() bool { return r.Verb == "get" || r.Verb == "list" || r.Verb == "watch" }

// Created says that the request made an object.
func (r *Request) Created() bool {
	return r.Code == http.StatusCreated && r.Subresource == "" && !r.DryRun
}

// MetConflict says that the server answered 409.
func (r *Request) MetConflict() bool { return r.Code == http.StatusConflict }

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
	Webhook    string `json:"Webhook"`
	Validating bool   `json:"Validating,omitempty"`
	// Operation is CREATE or UPDATE. Other calls are not recorded.
	Operation   string                      `json:"Operation"`
	Resource    schema.GroupVersionResource `json:"Resource"`
	Subresource string                      `json:"Subresource,omitempty"`
	Namespace   string                      `json:"Namespace,omitempty"`
	Name        string                      `json:"Name,omitempty"`
	DryRun      bool                        `json:"DryRun,omitempty"`

	// Object is what the webhook was shown, planted fields and all. The audit log does not have it.
	Object JSON `json:"Object,omitempty"`
	// Patch is the JSON patch as the webhook sent it.
	Patch   JSON `json:"Patch,omitempty"`
	Allowed bool `json:"Allowed"`
	// Message is the webhook's reason for a denial.
	Message string `json:"Message,omitempty"`
	// Error says why there was no valid answer: no connection, a 500, another review version.
	Error string `json:"Error,omitempty"`
	// Answered says that the Error is the webhook's own doing: it did not time out, nor was it out of reach.
	Answered bool `json:"Answered,omitempty"`
}

// Patches says that the webhook answered with a patch that has an operation.
func (a *Admission) Patches() bool { return bytes.ContainsRune(a.Patch, '{') }
