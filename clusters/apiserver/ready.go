package apiserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// Each answer costs the server a round of checks, and it takes over a second to pass them.
const pollInterval = 50 * time.Millisecond

// readyPaths must all answer. The built-in namespaces may come after /readyz.
var readyPaths = []string{"/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system", "/version"}

// awaitReady returns the version that the server gives, once it is ready.
func awaitReady(ctx context.Context, info clusters.Info) (string, error) {
	body, err := awaitPaths(ctx, info, readyPaths...)
	if err != nil {
		return "", err
	}
	var answer version.Info
	if err := json.Unmarshal(body, &answer); err != nil {
		return "", fmt.Errorf("reading /version: %w", err)
	}
	return answer.GitVersion, nil
}

// awaitPaths waits for each path to answer, and returns the last answer.
func awaitPaths(ctx context.Context, info clusters.Info, paths ...string) (body []byte, err error) {
	config, err := info.RESTConfig()
	if err != nil {
		return nil, err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	defer utilnet.CloseIdleConnectionsFor(client.Transport)
	for _, path := range paths {
		if body, err = poll(ctx, client, config.Host+path); err != nil {
			return nil, err
		}
	}
	return body, nil
}

var failedChecks = regexp.MustCompile(`(?m)^\[-\]\S+`)

func poll(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	var lastAnswer string
	for {
		status, body, err := get(ctx, client, url)
		if err == nil && status == http.StatusOK {
			return body, nil
		} else if err == nil {
			lastAnswer = fmt.Sprintf("\n%s last answered %d %s", url, status, failedChecks.FindAll(body, -1))
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%w%s", context.Cause(ctx), lastAnswer)
		case <-time.After(pollInterval):
		}
	}
}

func get(ctx context.Context, client *http.Client, url string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

// checkVersion refuses a binary that is filed under the wrong version, since its results
// would be reported for that version.
func checkVersion(gitVersion string, binary binaries.Binary) error {
	plain := gitVersion
	if end := strings.IndexAny(plain, "-+"); end >= 0 {
		plain = plain[:end]
	}
	if release, ok := clusters.ParseRelease(plain); !ok || !binary.Release.Admits(release) {
		return fmt.Errorf("%s says that it is %q, not %s", binary.Path, gitVersion, binary.Release)
	}
	return nil
}
