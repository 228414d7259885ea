// Package steps carries out the steps of a profile.
package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// A Runner runs steps against one cluster. It is safe for concurrent use.
type Runner struct {
	Client    client.Client
	Applier   *setup.Applier
	Namespace string
	Exec      func(ctx context.Context, argv []string) error
	HTTP      *http.Client
}

// Write is what a step wrote to the cluster itself.
type Write struct {
	// Object is as stored. It is nil if the step made no write, or the server refused it.
	Object *unstructured.Unstructured
	// Asked is the body that was sent.
	Asked profile.Object
}

// Run carries out one expanded step. A step that names no object means the fixture.
func (r Runner) Run(ctx context.Context, step profile.Step, fixture profile.Target) (Write, error) {
	switch {
	case step.Apply != nil:
		stored, err := r.apply(ctx, step.Apply)
		return Write{stored, step.Apply}, err
	case step.Patch != nil:
		patch := *step.Patch
		patch.Target = cmp.Or(patch.Target, fixture)
		stored, err := r.patch(ctx, patch)
		return Write{stored, patch.Merge}, err
	case step.WaitFor != nil:
		waitFor := *step.WaitFor
		waitFor.Target = cmp.Or(waitFor.Target, fixture)
		return Write{}, WaitFor(ctx, r.Client, r.Namespace, waitFor)
	case step.Exec != nil:
		return Write{}, r.Exec(ctx, step.Exec)
	case step.HTTP != nil:
		return Write{}, r.call(ctx, *step.HTTP)
	default:
		return Write{}, errors.New("the step is empty")
	}
}

func (r Runner) apply(ctx context.Context, object profile.Object) (*unstructured.Unstructured, error) {
	stored, err := r.Applier.Store(ctx, r.Namespace, &unstructured.Unstructured{Object: object})
	if err != nil || object["status"] == nil {
		return stored, err
	}
	target := profile.Target{APIVersion: stored.GetAPIVersion(), Kind: stored.GetKind(), Name: stored.GetName(), Namespace: stored.GetNamespace()}
	withStatus, err := r.patch(ctx, profile.Patch{Target: target, Status: true, Merge: profile.Object{"status": object["status"]}})
	// A kind with no status subresource took its status with the rest.
	if apierrors.IsNotFound(err) {
		return stored, nil
	}
	return withStatus, err
}

func (r Runner) patch(ctx context.Context, patch profile.Patch) (*unstructured.Unstructured, error) {
	body, err := json.Marshal(patch.Merge)
	if err != nil {
		return nil, err
	}
	object := objectAt(patch.Target, r.Namespace)
	raw := client.RawPatch(types.MergePatchType, body)
	if scheme.Scheme.Recognizes(object.GroupVersionKind()) {
		raw = client.RawPatch(types.StrategicMergePatchType, body)
	}
	err = RetryOnConflict(func() error {
		if patch.Status {
			return r.Client.Status().Patch(ctx, object, raw, client.FieldOwner(clusters.ProfileFieldManager))
		}
		return r.Client.Patch(ctx, object, raw, client.FieldOwner(clusters.ProfileFieldManager))
	})
	if err != nil {
		return nil, fmt.Errorf("patch %s %q: %w", patch.Kind, patch.Name, setup.Explain(err))
	}
	return object, nil
}

func objectAt(target profile.Target, namespace string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(target.APIVersion)
	object.SetKind(target.Kind)
	object.SetName(target.Name)
	object.SetNamespace(cmp.Or(target.Namespace, namespace))
	return object
}

const quotedBodySize = 512

func (r Runner) call(ctx context.Context, step profile.HTTPStep) error {
	method := http.MethodGet
	if step.Body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(step.Method, method), step.URL, strings.NewReader(step.Body))
	if err != nil {
		return err
	}
	for name, value := range step.Headers {
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := r.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, quotedBodySize)) // the body is only for the message
	return fmt.Errorf("%s %s: %s: %q", request.Method, request.URL.Path, response.Status, strings.TrimSpace(string(body)))
}
