package fence

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
)

var nodes = schema.GroupVersionResource{Version: "v1", Resource: "nodes"}

// A write is one request that could change something.
type write struct {
	transport
	request           *http.Request
	body              []byte
	verb, subresource string
	target            existing.Ref
}

func (w *write) send(ctx context.Context) (*http.Response, error) {
	if w.isBinding() {
		if err := w.checkBinding(ctx); err != nil {
			return nil, err
		}
	}
	inside, err := w.OwnsNamespace(ctx, w.target.Namespace)
	switch {
	case err != nil:
		return nil, err
	case inside || isReview(w.target.Resource):
		return w.forward()
	case w.verb == "create" && w.target.Name == "":
		return w.create(ctx)
	case w.target.Name == "":
		return nil, notOurs("all " + w.target.Resource.Resource)
	}

	lock := w.lockOf(w.target)
	lock.Lock()
	defer lock.Unlock()
	switch owner, err := w.whose(ctx, w.target); {
	case err != nil:
		return nil, err
	case owner == ours:
		return w.change(ctx)
	case owner == theirs:
		return nil, notOurs(w.target)
	case w.isApply() && w.subresource == "":
		return w.create(ctx)
	}
	return nil, apierrors.NewNotFound(w.target.Resource.GroupResource(), w.target.Name)
}

func (w *write) isApply() bool {
	return strings.HasPrefix(w.request.Header.Get("Content-Type"), string(types.ApplyYAMLPatchType))
}

func (w *write) isBinding() bool {
	return w.target.Resource.Group == "" && (w.target.Resource.Resource == "bindings" || w.subresource == "binding")
}

// checkBinding keeps the run's pods off the owner's nodes.
func (w *write) checkBinding(ctx context.Context) error {
	binding, err := w.object()
	if err != nil {
		return err
	}
	node := existing.Ref{Resource: nodes}
	node.Name, _, _ = unstructured.NestedString(binding.Object, "target", "name")
	owner, err := w.whose(ctx, node)
	if err == nil && owner == theirs {
		return notOurs(node)
	}
	return err
}

// create makes an object outside the run's namespaces.
func (w *write) create(ctx context.Context) (*http.Response, error) {
	object, err := w.object()
	if err != nil {
		return nil, err
	}
	// With the name known beforehand, the object is removed even if the server's answer is lost.
	if object.GetName() == "" && object.GetGenerateName() != "" {
		object.SetName(names.SimpleNameGenerator.GenerateName(object.GetGenerateName()))
	}
	w.target.Name = object.GetName()
	if err := w.checkNew(ctx, object.GroupVersionKind()); err != nil {
		return nil, err
	}
	if _, err := w.confine(ctx, w.target.Resource, object); err != nil {
		return nil, err
	}
	if w.target.Name != "" {
		w.remember(w.target)
	}
	w.setObject(object)
	return w.forward()
}

// change writes to one of the run's objects outside its namespaces, which must stay confined.
func (w *write) change(ctx context.Context) (*http.Response, error) {
	switch {
	case w.verb == "delete" && w.target.Is(existing.CRDs):
		if err := w.checkCRD(ctx, nil); err != nil {
			return nil, err
		}
	case w.subresource == "scale":
	case w.verb == "update":
		if err := w.confineBody(ctx); err != nil {
			return nil, err
		}
	case w.verb == "patch":
		return w.patch(ctx)
	}
	return w.forward()
}

// patch asks the server what a patch would store. If that is not confined, the request is changed before it is sent.
func (w *write) patch(ctx context.Context) (*http.Response, error) {
	result, failure, err := w.dryRun()
	if result == nil {
		return failure, err
	}
	changed, err := w.confineUpdate(ctx, result)
	if err != nil {
		return nil, err
	}
	if !changed {
		return w.forward()
	}
	// An apply stays one if it can, or its author would meet conflicts with its own fields later.
	if w.isApply() && w.confinesAsApply(ctx) {
		return w.forward()
	}
	w.request = w.request.Clone(ctx)
	w.request.Method = http.MethodPut
	w.request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	w.setObject(result)
	return w.forward()
}

// confinesAsApply confines an applied configuration, and says whether that confines the whole object.
func (w *write) confinesAsApply(ctx context.Context) bool {
	applied, err := w.object()
	if err != nil {
		return false
	}
	if _, err := w.confine(ctx, w.target.Resource, applied); err != nil {
		return false
	}
	w.setObject(applied)
	result, failure, _ := w.dryRun()
	if failure != nil {
		failure.Body.Close()
	}
	if result == nil {
		return false
	}
	changed, err := w.confineUpdate(ctx, result)
	return err == nil && !changed
}

func (w *write) confineBody(ctx context.Context) error {
	object, err := w.object()
	if err != nil {
		return err
	}
	changed, err := w.confineUpdate(ctx, object)
	if changed {
		w.setObject(object)
	}
	return err
}

func (w *write) confineUpdate(ctx context.Context, object *unstructured.Unstructured) (changed bool, err error) {
	if w.target.Is(existing.CRDs) {
		if err := w.checkCRD(ctx, object); err != nil {
			return false, err
		}
	}
	return w.confine(ctx, w.target.Resource, object)
}

// checkCRD refuses to delete a CRD that holds someone else's objects, or to change their schema.
// updated is nil for a deletion.
func (w *write) checkCRD(ctx context.Context, updated *unstructured.Unstructured) error {
	stored, err := w.cluster.CRD(ctx, w.target.Name)
	if err != nil {
		return err
	}
	if updated != nil {
		var wanted apiextensions.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(updated.Object, &wanted); err != nil {
			return apierrors.NewBadRequest(err.Error())
		}
		if equality.Semantic.DeepEqual(wanted.Spec.Versions, stored.Spec.Versions) {
			return nil
		}
	}
	err = w.cluster.CheckUnused(ctx, stored)
	if errors.Is(err, existing.ErrInUse) {
		return refusal("%s", err)
	}
	return err
}

// object decodes the body. What cannot be read cannot be confined.
func (w *write) object() (*unstructured.Unstructured, error) {
	content := record.JSON(proxy.BodyAsJSON(w.request.Header, w.body)).Object()
	if content == nil {
		return nil, refusal("kubeskew must read a write to %s, and this is not an object in JSON, YAML or known protobuf", w.target)
	}
	return &unstructured.Unstructured{Object: content}, nil
}

func (w *write) setObject(object *unstructured.Unstructured) {
	w.body = record.ToJSON(object.Object)
	if !w.isApply() { // JSON is YAML too
		w.request = w.request.Clone(w.request.Context())
		w.request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	}
}

// dryRun returns the object that the write would store, or else the server's refusal.
func (w *write) dryRun() (result *unstructured.Unstructured, failure *http.Response, err error) {
	request := w.outgoing()
	query := request.URL.Query()
	query.Set("dryRun", metav1.DryRunAll)
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Accept", runtime.ContentTypeJSON)
	request.Header.Del("Accept-Encoding")
	response, err := w.next.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return nil, response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	result = &unstructured.Unstructured{}
	if err := errors.Join(err, result.UnmarshalJSON(body)); err != nil {
		return nil, nil, err
	}
	return result, nil, nil
}

func (w *write) forward() (*http.Response, error) { return w.next.RoundTrip(w.outgoing()) }

func (w *write) outgoing() *http.Request {
	request, body := w.request.Clone(w.request.Context()), w.body
	if request.Method == http.MethodPut {
		query := request.URL.Query()
		query.Del("force") // left over if this was an apply
		request.URL.RawQuery = query.Encode()
	}
	request.Body, request.GetBody, request.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	return request
}
