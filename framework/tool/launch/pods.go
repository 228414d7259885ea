package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool"
)

const (
	podInterval = time.Second
	// A container may well end once or twice as it starts, while it waits for a certificate or a CRD.
	falseStarts = 2
	// podsAppearWithin is how long we wait for the first pod of a tool whose profile does not say when it is ready.
	podsAppearWithin = 15 * time.Second
)

// lostLease matches what a tool logs when it exits because it could not renew its leadership in time.
var lostLease = regexp.MustCompile(`(?i)leader ?election lost|failed to renew lease`)

// A workload is one of an installed tool's.
type workload struct {
	namespace, account string
	selector           metav1.ListOptions
	// lasting is false of a Job, whose containers are meant to end.
	lasting bool
}

func workloadOf(object *unstructured.Unstructured, namespace string) (workload, bool) {
	kind, known := fixtures.KindNamed(object.GetKind())
	if !known || !kind.HasPod {
		return workload{}, false
	}
	content, _ := fieldpath.Get(object.Object, kind.PodPath).(map[string]any)
	pod := unstructured.Unstructured{Object: content}
	account, _, _ := unstructured.NestedString(content, "spec", "serviceAccountName")
	w := workload{namespace: cmp.Or(object.GetNamespace(), namespace), account: cmp.Or(account, "default"), lasting: !strings.HasSuffix(kind.Name, "Job")}
	w.selector = metav1.ListOptions{LabelSelector: labels.Set(pod.GetLabels()).String(), FieldSelector: "spec.serviceAccountName=" + w.account}
	if kind.Name == "Pod" {
		w.selector.FieldSelector = "metadata.name=" + object.GetName()
	}
	return w, true
}

// pods are those of an installed tool.
type pods struct {
	namespace *Namespace
	workloads []workload

	// ended is done once a container has ended that should have stayed up.
	ended        context.Context
	stopWatching func()

	mu sync.Mutex
	// allowed is the highest restart count of each container that is no crash. It is nil until the tool is up.
	allowed map[string]int32
}

func podsOf(manifests []*unstructured.Unstructured, n *Namespace) *pods {
	p := &pods{namespace: n, stopWatching: func() {}}
	for _, object := range manifests {
		if w, runs := workloadOf(object, n.Name); runs {
			p.workloads = append(p.workloads, w)
		}
	}
	return p
}

func (p *pods) runAs(user string) bool {
	return slices.ContainsFunc(p.workloads, func(w workload) bool { return user == "system:serviceaccount:"+w.namespace+":"+w.account })
}

// A container is in one of the tool's pods.
type container struct {
	corev1.ContainerStatus
	pod     *corev1.Pod
	lasting bool
}

func (c container) id() string { return c.pod.Name + "/" + c.Name }

func (p *pods) list(ctx context.Context) (all []*corev1.Pod, containers []container, err error) {
	for _, w := range p.workloads {
		found, err := p.listOne(ctx, w)
		if err != nil {
			return nil, nil, err
		}
		for _, pod := range found.Items {
			if pod.DeletionTimestamp != nil || slices.ContainsFunc(all, func(seen *corev1.Pod) bool { return seen.UID == pod.UID }) {
				continue
			}
			if w.lasting {
				all = append(all, &pod)
			}
			for _, status := range pod.Status.ContainerStatuses {
				containers = append(containers, container{status, &pod, w.lasting})
			}
		}
	}
	return all, containers, nil
}

// listOne leaves out someone else's pods that happen to have the same labels.
func (p *pods) listOne(ctx context.Context, w workload) (*corev1.PodList, error) {
	n := p.namespace
	if n.fence != nil {
		ours, err := n.fence.OwnsNamespace(ctx, w.namespace)
		if err != nil {
			return nil, err
		}
		if !ours {
			w.selector.LabelSelector = strings.TrimPrefix(w.selector.LabelSelector+","+n.Selector(), ",")
		}
	}
	return n.Core.Pods(w.namespace).List(ctx, w.selector)
}

// discard deletes the pods of an earlier start, so that the tool starts anew.
func (p *pods) discard(ctx context.Context) error {
	if !p.namespace.installed {
		p.namespace.installed = true
		return nil
	}
	all, _, err := p.list(ctx)
	for _, pod := range all {
		err = errors.Join(err, client.IgnoreNotFound(p.namespace.Core.Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})))
	}
	return err
}

// awaitReady waits for the pods that can run here. Some cannot, such as one for another system.
func (p *pods) awaitReady(ctx context.Context) {
	began := time.Now()
	isComing := func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue || c.Reason == corev1.PodReasonUnschedulable
		})
	}
	_ = wait.PollUntilContextCancel(ctx, podInterval/4, true, func(ctx context.Context) (bool, error) {
		all, _, err := p.list(ctx)
		return err == nil && !slices.ContainsFunc(all, isComing) && (len(all) > 0 || time.Since(began) > podsAppearWithin), nil
	})
}

// countRestartsFromNow notes the restart counts, so that only later restarts are crashes.
// Timestamps would not do, since they come from the node's clock.
func (p *pods) countRestartsFromNow(ctx context.Context) error {
	_, containers, err := p.list(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.allowed = map[string]int32{}
	for _, c := range containers {
		p.allowed[c.id()] = c.RestartCount
	}
	return err
}

// endOf tells how a container ended that should have stayed up, or returns nil.
func (p *pods) endOf(c container) *corev1.ContainerStateTerminated {
	p.mu.Lock()
	defer p.mu.Unlock()
	ended, isUp := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated), p.allowed != nil
	if c.lasting && (c.RestartCount > falseStarts && !isUp || isUp && (c.RestartCount > p.allowed[c.id()] || c.State.Running == nil)) {
		return ended
	}
	return nil
}

// watch gives a channel that is closed when a container has ended.
func (p *pods) watch(ctx context.Context) <-chan struct{} {
	ended, end := context.WithCancel(context.Background())
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if _, containers, _ := p.list(ctx); slices.ContainsFunc(containers, func(c container) bool { return p.endOf(c) != nil }) {
				end()
			}
		}, podInterval)
	})
	p.ended, p.stopWatching = ended, func() { cancel(); watching.Wait() }
	return ended.Done()
}

// inspect saves the logs of the tool's pods, tells them to the listener, and notes a crash.
func (p *pods) inspect(ctx context.Context, end *record.Tool, listener io.Writer) error {
	p.stopWatching()
	_, containers, err := p.list(ctx)
	var log, lastWords strings.Builder
	for _, c := range containers {
		ended := p.endOf(c)
		text, logErr := p.namespace.Core.Pods(c.pod.Namespace).GetLogs(c.pod.Name, &corev1.PodLogOptions{
			Container: c.Name, Previous: ended != nil && c.State.Terminated == nil, TailLines: new(int64(20_000)), LimitBytes: new(int64(8 << 20)),
		}).DoRaw(ctx)
		if logErr != nil {
			text = []byte("no log: " + logErr.Error())
		}
		fmt.Fprintf(&log, "== %s\n%s\n", c.id(), text)
		switch {
		case ended == nil:
		case lostLease.MatchString(tool.LastLines(text)) || p.failedProbe(ctx, c):
			err = errors.Join(err, fmt.Errorf("container %s of pod %s failed a probe or lost its leadership, as happens on a busy machine; run again, or give it more time in its manifest", c.Name, c.pod.Name))
		default:
			end.State, end.Cause = record.Crashed, fmt.Sprintf("container %s of pod %s ended with status %d (%s)", c.Name, c.pod.Name, ended.ExitCode, ended.Reason)
			lastWords.Write(text)
		}
	}
	job := p.namespace.Job
	text := log.String()
	end.Log = tool.LastLines([]byte(cmp.Or(lastWords.String(), text)))
	_, _ = io.WriteString(listener, text)
	return errors.Join(err, os.WriteFile(filepath.Join(job.Root, job.Dir, "tool-pods.log"), []byte(text), 0o644))
}

// failedProbe says that it was the kubelet that ended a container.
func (p *pods) failedProbe(ctx context.Context, c container) bool {
	events, err := p.namespace.Core.Events(c.pod.Namespace).List(ctx, metav1.ListOptions{FieldSelector: "reason=Killing,involvedObject.uid=" + string(c.pod.UID)})
	return err == nil && slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.HasPrefix(e.Message, "Container "+c.Name+" failed ") })
}
