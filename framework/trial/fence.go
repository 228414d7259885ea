package trial

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/profile"
)

var errNotOurs = errors.New("on an existing cluster, kubeskew allows writes only to what its run made")

// fenced is the configuration for a local tool's requests. On someone else's
// cluster, a faulty tool must not get at the real workloads.
func (l *Lab) fenced() *rest.Config {
	config := rest.CopyConfig(l.config)
	if l.Job.Cluster.Shared {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return fence{l, next} })
	}
	return config
}

type fence struct {
	lab  *Lab
	next http.RoundTripper
}

var requestInfos = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

func (f fence) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodGet {
		return f.next.RoundTrip(r)
	}
	// The server's address may have a path of its own.
	bare := r.Clone(r.Context())
	if base, _, err := rest.DefaultServerUrlFor(f.lab.config); err == nil {
		bare.URL.Path = strings.TrimPrefix(bare.URL.Path, strings.TrimSuffix(base.Path, "/"))
	}
	info, err := requestInfos.NewRequestInfo(bare)
	if err != nil {
		return nil, err
	}
	resource := schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource}
	asksOnly := info.APIGroup == "authentication.k8s.io" || info.APIGroup == "authorization.k8s.io"
	if asksOnly || f.lab.made(r.Context(), resource, info.Namespace, info.Name) {
		return f.next.RoundTrip(r)
	}
	status := apierrors.NewForbidden(resource.GroupResource(), info.Name, errNotOurs).Status()
	status.APIVersion, status.Kind = "v1", "Status"
	body, err := json.Marshal(status)
	return &http.Response{
		StatusCode: http.StatusForbidden, Request: r, ContentLength: int64(len(body)),
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body)),
	}, err
}

// made says whether this run made an object, or the namespace that it is in.
func (l *Lab) made(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) bool {
	labelled := func(resource schema.GroupVersionResource, namespace, name string) bool {
		object, err := l.metadata.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		return err == nil && object.Labels[clusters.RunLabel] == l.Job.RunID
	}
	return namespace == l.namespace ||
		namespace != "" && labelled(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}, "", namespace) ||
		name != "" && labelled(resource, namespace, name)
}

// mayPatch holds a profile's patch steps to the same rule.
func (l *Lab) mayPatch(ctx context.Context, target profile.Target) error {
	if !l.Job.Cluster.Shared || target.Kind == "" {
		return nil
	}
	kind := schema.FromAPIVersionAndKind(target.APIVersion, target.Kind)
	mapping, err := l.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	namespace := cmp.Or(target.Namespace, l.namespace)
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	if !l.made(ctx, mapping.Resource, namespace, target.Name) {
		return errNotOurs
	}
	return nil
}
