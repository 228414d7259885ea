package node

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/kubeskew/kubeskew/clusters"
)

const (
	workers = 8
	// A write fails while the tool's webhook is down, and must succeed soon after it is back.
	firstRetry, slowestRetry = 20 * time.Millisecond, time.Second
)

// A podKey finds the latest state of a Pod.
type podKey struct {
	store cache.Store
	name  string
}

// A watch feeds a kubelet with the Pods of the run's namespaces.
type watch struct {
	*kubelet
	queue   workqueue.TypedRateLimitingInterface[podKey]
	fail    context.CancelCauseFunc
	running sync.WaitGroup
	// logged has the lines that are in the log.
	logged sync.Map
}

// run works until ctx ends, or until it finds that it lacks a permission.
func (k *kubelet) run(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	retries := workqueue.NewTypedItemExponentialFailureRateLimiter[podKey](firstRetry, slowestRetry)
	w := &watch{kubelet: k, queue: workqueue.NewTypedRateLimitingQueue(retries), fail: fail}
	if k.cluster.Shared {
		w.watchRunsNamespaces(ctx)
	} else {
		w.watchPods(ctx, metav1.NamespaceAll) // the whole cluster is the run's
	}
	for range workers {
		w.running.Go(func() { w.work(ctx) })
	}
	<-ctx.Done()
	w.queue.ShutDown()
	w.running.Wait()
	return context.Cause(ctx)
}

func (w *watch) informer(resource schema.GroupVersionResource, namespace, selector string) cache.SharedIndexInformer {
	narrow := func(options *metav1.ListOptions) { options.LabelSelector = selector }
	informer := dynamicinformer.NewFilteredDynamicInformer(w.client, resource, namespace, 0, nil, narrow).Informer()
	// An informer's setters fail only once it has started.
	_ = informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, _ *cache.Reflector, err error) {
		w.report(ctx, "watching "+resource.Resource, err)
	})
	return informer
}

func (w *watch) watchRunsNamespaces(ctx context.Context) {
	informer := w.informer(corev1.SchemeGroupVersion.WithResource("namespaces"), "", clusters.RunLabel+"="+w.runID)
	stops := map[string]context.CancelFunc{}
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(namespace any) {
			name := keyOf(namespace)
			untilDeleted, stop := context.WithCancel(ctx)
			stops[name] = stop
			w.watchPods(untilDeleted, name)
		},
		DeleteFunc: func(namespace any) { stops[keyOf(namespace)]() },
	})
	w.running.Go(func() { informer.RunWithContext(ctx) })
}

func (w *watch) watchPods(ctx context.Context, namespace string) {
	informer := w.informer(podsResource, namespace, "")
	enqueue := func(object any) { w.queue.Add(podKey{informer.GetStore(), keyOf(object)}) }
	_ = informer.SetTransform(readPod)
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, object any) { enqueue(object) },
	})
	w.running.Go(func() { informer.RunWithContext(ctx) })
}

func keyOf(object any) string {
	key, _ := cache.DeletionHandlingMetaNamespaceKeyFunc(object) // all that an informer holds has metadata
	return key
}

func (w *watch) work(ctx context.Context) {
	for {
		key, shutDown := w.queue.Get()
		if shutDown {
			return
		}
		err := w.handle(ctx, key)
		if err != nil {
			w.report(ctx, "Pod "+key.name, err)
		}
		// What is invalid stays so until the Pod changes.
		if err == nil || apierrors.IsInvalid(err) {
			w.queue.Forget(key)
		} else {
			w.queue.AddRateLimited(key)
		}
		w.queue.Done(key)
	}
}

func (w *watch) handle(ctx context.Context, key podKey) error {
	object, exists, err := key.store.GetByKey(key.name)
	if !exists {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return w.advance(ctx, object.(*pod))
}

// report logs an error once. A missing permission ends the node: it would look like a rollout that the tool broke.
func (w *watch) report(ctx context.Context, subject string, err error) {
	wasOutOfDate := apierrors.IsConflict(err) || apierrors.IsNotFound(err)
	if wasOutOfDate || ctx.Err() != nil {
		return
	}
	line, _, _ := strings.Cut(fmt.Sprintf("%s: %v", subject, err), "\n")
	if _, repeated := w.logged.LoadOrStore(line, true); !repeated {
		w.log.Print(line)
	}
	// A webhook's refusal may be a 403 too. These are the authorizer's words.
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), `is forbidden: User "`) {
		w.fail(err)
	}
}
