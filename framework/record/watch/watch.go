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
	// Selector chooses the objects of a resource that has no namespace.
	Selector string
	Record   func(record.Event)

	followed map[schema.GroupVersionResource]*followed
	stops    []context.CancelFunc
	running  sync.WaitGroup
}

// followed is one resource, and reached the newest resource version that its watch has delivered.
type followed struct {
	resource            schema.GroupVersionResource
	namespace, selector string
	reached             atomic.Uint64
}

// Follow records a resource from now until Close, unless it does so already.
func (w *Watches) Follow(ctx context.Context, resource schema.GroupVersionResource, clusterScoped bool) error {
	if w.followed[resource] != nil {
		return nil
	}
	f := &followed{resource: resource, namespace: w.Namespace}
	if clusterScoped {
		f.namespace, f.selector = "", w.Selector
	}
	list, err := w.list(ctx, f, 1)
	if err != nil {
		return fmt.Errorf("watching %s: %w", resource.Resource, err)
	}
	if w.followed == nil {
		w.followed = map[schema.GroupVersionResource]*followed{}
	}
	f.reached.Store(record.VersionNumber(list.ResourceVersion))
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	w.followed[resource], w.stops = f, append(w.stops, stop)
	w.running.Go(func() {
		// Each watch resumes where the last one ended. If they all fail, CatchUp reports it.
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := w.stream(ctx, f); apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
				w.relist(ctx, f)
			}
		}, retryInterval)
	})
	return nil
}

func (w *Watches) list(ctx context.Context, f *followed, limit int64) (*metav1.PartialObjectMetadataList, error) {
	return w.Metadata.Resource(f.resource).Namespace(f.namespace).List(ctx, metav1.ListOptions{LabelSelector: f.selector, Limit: limit})
}

func (w *Watches) get(f *followed) *rest.Request {
	root := "api"
	if f.resource.Group != "" {
		root = "apis"
	}
	return w.Client.Verb(http.MethodGet).AbsPath(path.Join(root, f.resource.Group, f.resource.Version)).Param("labelSelector", f.selector).
		NamespaceIfScoped(f.namespace, f.namespace != "").Resource(f.resource.Resource).SetHeader("Accept", "application/json")
}

type object map[string]json.RawMessage

func (w *Watches) stream(ctx context.Context, f *followed) error {
	body, err := w.get(f).Param("watch", "true").Param("resourceVersion", fmt.Sprint(f.reached.Load())).Stream(ctx)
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
		f.reached.Store(w.deliver(f.resource, event.Object, event.Type == "DELETED"))
	}
}

// relist lists everything again when the server has forgotten our resource version, as when a CRD is replaced.
func (w *Watches) relist(ctx context.Context, f *followed) {
	var list struct {
		Metadata record.Meta
		Items    []object
	}
	if text, err := w.get(f).DoRaw(ctx); err != nil || json.Unmarshal(text, &list) != nil {
		return
	}
	w.Record(record.Event{Gap: true})
	for _, item := range list.Items {
		w.deliver(f.resource, item, false)
	}
	f.reached.Store(record.VersionNumber(list.Metadata.ResourceVersion))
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
	for resource, f := range w.followed {
		if !chosen(resource) {
			continue
		}
		list, err := w.list(ctx, f, 0)
		if err != nil {
			return nil, fmt.Errorf("reading %s for the last time: %w", resource.Resource, err)
		}
		var newest uint64
		names[resource] = map[string]bool{}
		for _, item := range list.Items {
			newest, names[resource][item.Name] = max(newest, record.VersionNumber(item.ResourceVersion)), true
		}
		caughtUp := func(context.Context) (bool, error) { return f.reached.Load() >= newest, nil }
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
