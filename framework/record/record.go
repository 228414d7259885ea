// Package record keeps what a tool asked of the API server and answered to it.
package record

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// A Recorder hands what a tool does to a Sink, until Close. The proxy, the
// admission relay and the audit log reader are recorders.
type Recorder interface {
	// Close returns once all that happened before it has reached the sink.
	Close() error
}

// A Sink is called from many goroutines, and must not block.
type Sink interface {
	Request(Request)
	Admission(Admission)
}

// Request is one finished call by the tool, or the opening of a watch.
type Request struct {
	Time   time.Time
	Method string
	URL    string
	// Verb is get, list, watch, create, update, patch, delete or deletecollection.
	Verb string
	// Resource is empty for discovery and the like.
	Resource                     schema.GroupVersionResource
	Subresource, Namespace, Name string
	DryRun                       bool
	Protobuf                     bool

	// Body is what a write sent, as JSON, planted fields and all. It is nil for Secrets and tokens.
	Body      []byte
	PatchType types.PatchType
	// Meta is the metadata of the object that a create or update sent.
	Meta metav1.ObjectMeta

	Code int
	// Status is the server's answer to a request that failed.
	Status *metav1.Status
	// ResourceVersion is that of the object which a successful write left.
	ResourceVersion string
}

// Admission is one call to a webhook of the tool.
type Admission struct {
	Time       time.Time
	Webhook    string
	Validating bool
	// Operation is CREATE or UPDATE.
	Operation                    string
	Resource                     schema.GroupVersionResource
	Subresource, Namespace, Name string
	DryRun                       bool

	// Object is what the webhook was shown, planted fields and all. The audit log does not have it.
	Object []byte
	// Patch is the JSON patch as the webhook sent it.
	Patch   []byte
	Allowed bool
	// Message is the webhook's reason for a denial.
	Message string
	// Error says why there was no valid answer: no connection, a 500, another review version.
	Error string
	// Answered says that the Error is the webhook's own doing: it did not time out, nor was it out of reach.
	Answered bool
}
