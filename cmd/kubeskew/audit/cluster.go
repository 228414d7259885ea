package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Limits that keep an audit light on a cluster in production.
const (
	requestsAtOnce    = 8
	requestsPerSecond = 100
	// requestTimeout is longer than the server's own, so that its explanation arrives.
	requestTimeout = 70 * time.Second
)

// A cluster can be read, and asked what it would store.
type cluster struct {
	raw    *rest.RESTClient
	client *dynamic.DynamicClient
	// inFlight has an element for each dry run that is under way.
	inFlight chan struct{}
}

func connect(config *rest.Config) (*cluster, error) {
	config = dynamic.ConfigFor(config)
	config.UserAgent = "kubeskew"
	config.QPS, config.Burst, config.Timeout = requestsPerSecond, requestsPerSecond, requestTimeout
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return noWrites{next} })
	raw, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, err
	}
	return &cluster{raw: raw, client: dynamic.New(raw), inFlight: make(chan struct{}, requestsAtOnce)}, nil
}

// noWrites refuses every request but reads and dry runs, so that an audit cannot change anything.
type noWrites struct{ next http.RoundTripper }

func (n noWrites) RoundTrip(request *http.Request) (*http.Response, error) {
	isDryRun := request.Method == http.MethodPost && request.URL.Query().Get("dryRun") == metav1.DryRunAll
	if request.Method != http.MethodGet && !isDryRun {
		return nil, fmt.Errorf("an audit sends no %s that is not a dry run", request.Method)
	}
	return n.next.RoundTrip(request)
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
