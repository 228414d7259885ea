package fence

import (
	"context"
	"errors"
	"net/http"

	authentication "k8s.io/api/authentication/v1"
	authorization "k8s.io/api/authorization/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/framework/tool/intercept"
)

var nodes = schema.GroupVersionResource{Version: "v1", Resource: "nodes"}

// A write is a request at the fence.
type write struct {
	*Fence
	request *intercept.Write
	author  Author
	target  existing.Ref
}

func (f *Fence) handle(request *intercept.Write, author Author) (*http.Response, error) {
	if !request.IsResourceRequest {
		return nil, notOurs(request.Path)
	}
	// These answer questions, and store nothing.
	if request.APIGroup == authentication.GroupName || request.APIGroup == authorization.GroupName {
		return request.Send()
	}
	resource := schema.GroupVersionResource{Group: request.APIGroup, Version: request.APIVersion, Resource: request.Resource}
	target := existing.Ref{Resource: resource, Namespace: request.Namespace, Name: request.Name}
	if target.Is(existing.Namespaces) {
		target.Namespace = "" // the URL of a namespace reads as if it were inside itself
	}
	return (&write{f, request, author, target}).send(request.Context())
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
	case inside:
		return w.request.Send()
	case w.request.Verb == "create" && w.target.Name == "":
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
	case owner == theirs || w.request.Subresource != "":
		return nil, notOurs(w.target)
	case w.request.IsApply():
		return w.create(ctx)
	}
	return nil, apierrors.NewNotFound(w.target.Resource.GroupResource(), w.target.Name)
}

func (w *write) isBinding() bool {
	return w.target.Resource.Group == "" && (w.target.Resource.Resource == "bindings" || w.request.Subresource == "binding")
}

// checkBinding keeps the run's pods off the owner's nodes.
func (w *write) checkBinding(ctx context.Context) error {
	binding, err := w.request.Object()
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
	return w.request.SendWithEditedBody(func(object *unstructured.Unstructured) error {
		// With the name known beforehand, the object is removed even if the server's answer is lost.
		if object.GetName() == "" && object.GetGenerateName() != "" {
			object.SetName(names.SimpleNameGenerator.GenerateName(object.GetGenerateName()))
		}
		w.target.Name = object.GetName()
		if err := w.checkNew(ctx, object.GroupVersionKind()); err != nil {
			return err
		}
		if w.target.Name != "" {
			w.remember(w.target)
		}
		return w.confine(ctx, w.target.Resource, object)
	})
}

// change writes to one of the run's objects outside its namespaces, which must stay confined.
func (w *write) change(ctx context.Context) (*http.Response, error) {
	isCRD := w.target.Is(existing.CRDs)
	if isCRD && w.request.Verb == "delete" {
		if err := w.checkCRD(ctx, nil); err != nil {
			return nil, err
		}
	}
	// The body of these, such as an Eviction or a Scale, is not the object.
	if w.request.Verb == "create" || w.request.Subresource == "scale" {
		return w.request.Send()
	}
	return w.request.SendEdited(func(object *unstructured.Unstructured) error {
		if isCRD {
			if err := w.checkCRD(ctx, object); err != nil {
				return err
			}
		}
		return w.confine(ctx, w.target.Resource, object)
	})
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
