package existing

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
)

// The resources whose objects hold other objects, which are deleted with them.
var (
	Namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	CRDs       = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
)

// A Ref names one object.
type Ref struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
}

// Is says whether the object is of a resource, in any version.
func (r Ref) Is(resource schema.GroupVersionResource) bool {
	return r.Resource.GroupResource() == resource.GroupResource()
}

func (r Ref) String() string {
	return r.Resource.GroupResource().String() + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}

// A Client tells a run's objects from those of the cluster's owner, and removes them.
type Client struct {
	metadata  metadata.Interface
	dynamic   dynamic.Interface
	discovery discovery.DiscoveryInterface
}

// NewClient makes no request.
func NewClient(config *rest.Config) (*Client, error) {
	finder, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	// These cannot panic, since the same configuration has just made a client.
	return &Client{metadata.NewForConfigOrDie(config), dynamic.NewForConfigOrDie(config), finder}, nil
}

// RunOf returns the ID of the run whose label an object has. It is empty for someone else's object.
func (c *Client) RunOf(ctx context.Context, ref Ref) (string, error) {
	object, err := c.get(ctx, ref)
	if err != nil {
		return "", err
	}
	return object.Labels[clusters.RunLabel], nil
}

func (c *Client) get(ctx context.Context, ref Ref) (*metav1.PartialObjectMetadata, error) {
	return c.metadata.Resource(ref.Resource).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
}
