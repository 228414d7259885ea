package trial

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/e2e-framework/klient/wait"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// watches follow every revision of the fixtures and their children, as untyped JSON.
type watches struct {
	session *Session
	// reached is the newest resource version that each watch has delivered.
	reached map[schema.GroupVersionResource]*atomic.Uint64
}

// watch calls abort if it loses track, since a missed revision could hide a loss.
func (s *Session) watch(ctx context.Context, abort context.CancelCauseFunc) (*watches, error) {
	w := &watches{session: s, reached: map[schema.GroupVersionResource]*atomic.Uint64{}}
	if s.job.Profile.Type == profile.Filter {
		return w, nil
	}
	for _, family := range s.families {
		resources := []schema.GroupVersionResource{family.control.resource}
		for _, child := range family.control.children {
			resources = append(resources, child.kind.GVR)
		}
		for _, resource := range resources {
			if w.reached[resource] != nil {
				continue
			}
			if err := w.follow(ctx, resource, abort); err != nil {
				return nil, fmt.Errorf("watching %s: %w", resource.Resource, err)
			}
		}
	}
	return w, nil
}

func (w *watches) follow(ctx context.Context, resource schema.GroupVersionResource, abort context.CancelCauseFunc) error {
	lab := w.session.lab
	list, err := lab.metadata.Resource(resource).Namespace(lab.namespace).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, list.ResourceVersion,
		&cache.ListWatch{WatchFuncWithContext: lab.dynamic.Resource(resource).Namespace(lab.namespace).Watch})
	if err != nil {
		return err
	}
	reached := new(atomic.Uint64)
	reached.Store(versionNumber(list.ResourceVersion))
	w.reached[resource] = reached
	go func() {
		for event := range watcher.ResultChan() {
			object, isObject := event.Object.(*unstructured.Unstructured)
			if !isObject || event.Type == watch.Error {
				abort(fmt.Errorf("watching %s: %w", resource.Resource, apierrors.FromObject(event.Object)))
				return
			}
			if subject, rule := w.session.tracker.find(resource.GroupResource(), object.GetName(), object.GetOwnerReferences()); subject != nil {
				subject.observe(rule, object, event.Type == watch.Deleted)
			}
			reached.Store(versionNumber(object.GetResourceVersion()))
		}
		abort(fmt.Errorf("the watch on %s ended", resource.Resource))
	}()
	return nil
}

// catchUp reads the custom resources, or else the workloads, and waits until the watches have shown those very revisions.
func (w *watches) catchUp(ctx context.Context, stage Stage) error {
	lab := w.session.lab
	for resource, reached := range w.reached {
		builtIn := slices.ContainsFunc(fixtures.Kinds(), func(kind fixtures.Kind) bool { return kind.GVR == resource })
		if builtIn == (stage == InResource) {
			continue
		}
		list, err := lab.metadata.Resource(resource).Namespace(lab.namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return fmt.Errorf("reading %s for the last time: %w", resource.Resource, err)
		}
		var newest uint64
		exists := map[string]bool{}
		for _, item := range list.Items {
			newest, exists[item.Name] = max(newest, versionNumber(item.ResourceVersion)), true
		}
		err = wait.For(func(context.Context) (bool, error) { return reached.Load() >= newest, nil },
			wait.WithContext(ctx), wait.WithImmediate(), wait.WithInterval(5*time.Millisecond), wait.WithTimeout(lab.Job.Timeout))
		if err != nil {
			return fmt.Errorf("the watch on %s fell behind: %w", resource.Resource, err)
		}
		for _, subject := range w.session.tracker.all() {
			if subject.resource == resource && !exists[subject.name] {
				subject.vanished()
			}
		}
	}
	return nil
}

// versionNumber orders the revisions of one resource, as kube-apiserver numbers them.
func versionNumber(resourceVersion string) uint64 {
	number, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return number
}
