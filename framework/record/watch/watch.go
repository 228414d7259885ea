// Package watch records every revision of some resources, as untyped JSON.
package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/framework/record"
)

const retryInterval = 100 * time.Millisecond

// Watches follow resources in one namespace, or in all if that is "". Their methods are for one goroutine.
type Watches struct {
	Client    rest.Interface
	Metadata  metadata.Interface
	Namespace string
	Record    func(record.Event)

	// reached is the newest resource version that each watch has delivered.
	reached map[schema.GroupVersionResource]*atomic.Uint64
	stops   []context.CancelFunc
	running sync.WaitGroup
}

// Follow records a resource from now until Close, unless it does so already.
func (w *Watches) Follow(ctx context.Context, resource schema.GroupVersionResource) error {
	if w.reached[resource] != nil {
		return nil
	}
	list, err := w.Metadata.Resource(resource).Namespace(w.Namespace).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return fmt.Errorf("watching %s: %w", resource.Resource, err)
	}
	if w.reached == nil {
		w.reached = map[schema.GroupVersionResource]*atomic.Uint64{}
	}
	reached := new(atomic.Uint64)
	reached.Store(record.VersionNumber(list.ResourceVersion))
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	w.reached[resource], w.stops = reached, append(w.stops, stop)
	w.running.Go(func() {
		// Whatever ended a watch, the next goes on from the same revision. CatchUp tells if none could.
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := w.stream(ctx, resource, reached); apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
				w.relist(ctx, resource, reached)
			}
		}, retryInterval)
	})
	return nil
}

func (w *Watches) get(resource schema.GroupVersionResource) *rest.Request {
	root := "api"
	if resource.Group != "" {
		root = "apis"
	}
	return w.Client.Verb(http.MethodGet).AbsPath(path.Join(root, resource.Group, resource.Version)).
		NamespaceIfScoped(w.Namespace, w.Namespace != "").Resource(resource.Resource).SetHeader("Accept", "application/json")
}

type object map[string]json.RawMessage

func (w *Watches) stream(ctx context.Context, resource schema.GroupVersionResource, reached *atomic.Uint64) error {
	body, err := w.get(resource).Param("watch", "true").Param("resourceVersion", fmt.Sprint(reached.Load())).Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	for events := json.NewDecoder(body); ; {
		var event struct {
			Type   string
			Object object
		}
		if err := events.Decode(&event); err != nil {
			return err
		}
		if event.Type == "ERROR" {
			failure := &apierrors.StatusError{}
			_ = json.Unmarshal(record.ToJSON(event.Object), &failure.ErrStatus)
			return failure
		}
		reached.Store(w.deliver(resource, event.Object, event.Type == "DELETED"))
	}
}

// relist goes on where the server has forgotten our revision, as it does when a CRD is replaced.
func (w *Watches) relist(ctx context.Context, resource schema.GroupVersionResource, reached *atomic.Uint64) {
	var list struct {
		Metadata record.Meta
		Items    []object
	}
	if text, err := w.get(resource).DoRaw(ctx); err != nil || json.Unmarshal(text, &list) != nil {
		return
	}
	w.Record(record.Event{Gap: true})
	for _, item := range list.Items {
		w.deliver(resource, item, false)
	}
	reached.Store(record.VersionNumber(list.Metadata.ResourceVersion))
}

func (w *Watches) deliver(resource schema.GroupVersionResource, whole object, deleted bool) (version uint64) {
	var metadata object
	_ = json.Unmarshal(whole["metadata"], &metadata) // the server's own JSON
	delete(metadata, "managedFields")
	whole["metadata"] = json.RawMessage(record.ToJSON(metadata))
	revision := &record.Revision{Resource: resource}
	_ = json.Unmarshal(whole["metadata"], &revision.Meta)
	if !deleted {
		revision.Object = record.ToJSON(whole)
	}
	w.Record(record.Event{Revision: revision})
	return record.VersionNumber(revision.Meta.ResourceVersion)
}

// CatchUp reads the chosen resources, and waits until their watches have shown those very revisions. It returns the names that it read.
func (w *Watches) CatchUp(ctx context.Context, chosen func(schema.GroupVersionResource) bool) (map[schema.GroupVersionResource]map[string]bool, error) {
	names := map[schema.GroupVersionResource]map[string]bool{}
	for resource, reached := range w.reached {
		if !chosen(resource) {
			continue
		}
		list, err := w.Metadata.Resource(resource).Namespace(w.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, fmt.Errorf("reading %s for the last time: %w", resource.Resource, err)
		}
		var newest uint64
		names[resource] = map[string]bool{}
		for _, item := range list.Items {
			newest, names[resource][item.Name] = max(newest, record.VersionNumber(item.ResourceVersion)), true
		}
		caughtUp := func(context.Context) (bool, error) { return reached.Load() >= newest, nil }
		if err := wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, caughtUp); err != nil {
			return nil, fmt.Errorf("the watch on %s fell behind: %w", resource.Resource, err)
		}
	}
	return names, nil
}

// Close returns once no watch records any more.
func (w *Watches) Close() {
	for _, stop := range w.stops {
		stop()
	}
	w.running.Wait()
}
