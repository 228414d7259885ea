// Package readonly makes clients that cannot change a cluster.
package readonly

import (
	"fmt"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
)

// requestTimeout is longer than the server's own, so that its explanation arrives.
const requestTimeout = 70 * time.Second

// Client sends only reads, and creations that are dry runs. It suits dynamic.New.
func Client(config *rest.Config) (*rest.RESTClient, error) {
	config = dynamic.ConfigFor(config)
	config.UserAgent, config.Timeout = clusters.UserAgent, requestTimeout
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return noWrites{next} })
	return rest.UnversionedRESTClientFor(config)
}

type noWrites struct{ next http.RoundTripper }

func (n noWrites) RoundTrip(request *http.Request) (*http.Response, error) {
	isDryRun := request.Method == http.MethodPost && request.URL.Query().Get("dryRun") == metav1.DryRunAll
	if request.Method != http.MethodGet && !isDryRun {
		return nil, fmt.Errorf("this command sends no %s that is not a dry run", request.Method)
	}
	return n.next.RoundTrip(request)
}
