package audit

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/framework/readonly"
)

// Limits that keep an audit light on a cluster in production.
const (
	requestsAtOnce    = 8
	requestsPerSecond = 100
)

// A cluster can be read, and asked what it would store.
type cluster struct {
	raw    *rest.RESTClient
	client *dynamic.DynamicClient
	// inFlight has an element for each dry run that is under way.
	inFlight chan struct{}
}

func connect(config *rest.Config) (*cluster, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = requestsPerSecond, requestsPerSecond
	config.WarningHandler = rest.NoWarnings{}
	raw, err := readonly.Client(config)
	if err != nil {
		return nil, err
	}
	return &cluster{raw: raw, client: dynamic.New(raw), inFlight: make(chan struct{}, requestsAtOnce)}, nil
}

// get reads one of the server's own objects. No fixture comes this way.
func (c *cluster) get(ctx context.Context, path string, into any) error {
	answer := c.raw.Get().AbsPath(path).Do(ctx)
	if err := answer.Error(); err != nil {
		return err
	}
	body, _ := answer.Raw()
	return json.Unmarshal(body, into)
}

func (c *cluster) dryRun(ctx context.Context, resource schema.GroupVersionResource, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	c.inFlight <- struct{}{}
	defer func() { <-c.inFlight }()
	return c.client.Resource(resource).Namespace(object.GetNamespace()).
		Create(ctx, object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
}
