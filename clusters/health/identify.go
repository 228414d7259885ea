package health

import (
	"context"
	"encoding/json"
	"fmt"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
)

// Server is what an API server says that it is.
type Server struct {
	// GitVersion may have a distribution's suffix, as in v1.30.3+k3s1.
	GitVersion   string
	Minor, Patch int
}

// Identify asks a server for its version.
func Identify(ctx context.Context, server rest.Interface) (Server, error) {
	answer := server.Get().AbsPath("/version").Timeout(probeTimeout).MaxRetries(0).Do(ctx)
	if err := answer.Error(); err != nil {
		return Server{}, err
	}
	body, _ := answer.Raw()
	var info version.Info
	if err := json.Unmarshal(body, &info); err != nil {
		return Server{}, fmt.Errorf("its /version is not that of an API server: %w", err)
	}
	parsed, err := utilversion.ParseGeneric(info.GitVersion)
	if err != nil || parsed.Major() != 1 {
		return Server{}, fmt.Errorf("it gives its version as %q", info.GitVersion)
	}
	return Server{GitVersion: info.GitVersion, Minor: int(parsed.Minor()), Patch: int(parsed.Patch())}, nil
}

// Is says whether the server is of a version.
func (s Server) Is(v clusters.Version) bool {
	return v.Admits(clusters.Version{Minor: s.Minor, Patch: s.Patch, Exact: true})
}
