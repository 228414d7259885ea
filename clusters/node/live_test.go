//go:build e2e

package node_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/clusters/node"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const (
	runID     = "test"
	namespace = "kubeskew-test"
	// patience is for a starved machine.
	patience, polling = "3m", "200ms"
)

var podKind, _ = fixtures.KindNamed("Pod")

// A world is a cluster with a simulated node, and the run's namespace.
type world struct {
	*WithT
	ctx     context.Context
	cluster clusters.Cluster
	// kubeskew writes as the scenario does, and tool as anyone else.
	kubeskew, tool client.Client
}

func newWorld(t *testing.T, cluster clusters.Cluster) *world {
	w, logs := &world{WithT: NewWithT(t), ctx: t.Context()}, t.TempDir()
	config, err := cluster.Info().RESTConfig()
	w.Expect(err).NotTo(HaveOccurred())
	w.kubeskew, err = client.New(config, client.Options{})
	w.Expect(err).NotTo(HaveOccurred())
	w.tool = client.WithFieldOwner(w.kubeskew, "tool")

	w.cluster, err = node.Add(w.ctx, cluster, runID, logs)
	w.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		w.Expect(w.cluster.Stop(context.Background())).To(Succeed())
		log, _ := os.ReadFile(filepath.Join(logs, "simulated-node.log"))
		t.Logf("the node's log:\n%s", log)
	})

	labelled := metav1.ObjectMeta{Name: namespace, Labels: map[string]string{clusters.RunLabel: runID}}
	w.Expect(w.kubeskew.Create(w.ctx, &corev1.Namespace{ObjectMeta: labelled})).To(Succeed())
	for _, companion := range fixtures.Companions(namespace) {
		w.Expect(client.IgnoreAlreadyExists(w.kubeskew.Create(w.ctx, companion))).To(Succeed())
	}
	return w
}

func withControllers(t *testing.T, minor int) *world {
	spec := clusters.Spec{Version: clusters.Version{Minor: minor}, Gates: fixtures.Gates(minor), Controllers: true}
	return newWorld(t, clustertest.Start(t, spec))
}

func (w *world) pods() []corev1.Pod {
	var list corev1.PodList
	w.Expect(w.kubeskew.List(w.ctx, &list, client.InNamespace(namespace))).To(Succeed())
	return list.Items
}

// readyReplicas counts them as the workload's own controller does.
func (w *world) readyReplicas(workload *unstructured.Unstructured) int64 {
	w.Expect(w.kubeskew.Get(w.ctx, client.ObjectKeyFromObject(workload), workload)).To(Succeed())
	for _, field := range []string{"readyReplicas", "numberReady", "ready"} {
		if count, found, _ := unstructured.NestedInt64(workload.Object, "status", field); found {
			return count
		}
	}
	return 0
}

// A history has the first and the latest revision of every Pod.
type history struct {
	sync.Mutex
	first, latest map[types.UID]*unstructured.Unstructured
}

func (w *world) recordPods() *history {
	config, err := w.cluster.Info().RESTConfig()
	w.Expect(err).NotTo(HaveOccurred())
	h := &history{first: map[types.UID]*unstructured.Unstructured{}, latest: map[types.UID]*unstructured.Unstructured{}}
	see := func(object any) {
		h.Lock()
		defer h.Unlock()
		pod := object.(*unstructured.Unstructured).DeepCopy()
		if h.first[pod.GetUID()] == nil {
			h.first[pod.GetUID()] = pod
		}
		h.latest[pod.GetUID()] = pod
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(config), podKind.GVR, namespace, 0, nil, nil).Informer()
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: see, UpdateFunc: func(_, pod any) { see(pod) }})
	w.Expect(err).NotTo(HaveOccurred())
	go informer.RunWithContext(w.ctx)
	w.Eventually(informer.HasSynced, patience).Should(BeTrue())
	return h
}

// waitsForSomeoneElse says that a check keeps a workload from becoming ready, in a real cluster too.
func waitsForSomeoneElse(check *fixtures.Check) bool {
	namesAnotherController := func(field fieldpath.Path) bool { return field[len(field)-1].Name == "managedBy" }
	return check.MayBeDeclined() || slices.ContainsFunc(check.Fields, namesAnotherController)
}

// workloads have, between them, every field that the server stores in every kind that makes Pods at once.
func workloads(minor int) (all []*unstructured.Unstructured) {
	server := fixtures.Server{Minor: minor, Gated: true}
	for _, kind := range fixtures.Workloads() {
		// A Job on 1.23 does not count its ready Pods.
		if kind.Name == "Pod" || kind.Name == "CronJob" || kind.Name == "Job" && minor == 23 {
			continue
		}
		checks := slices.DeleteFunc(fixtures.Checks(), func(check *fixtures.Check) bool {
			// These servers refuse to take a scheduling gate off a Pod whose containers have resource claims.
			staysGated := check.ID == "preserve.scheduling-gates" && minor >= 27 && minor <= 31
			return check.InStatus || !check.On(kind, server).Stored || waitsForSomeoneElse(check) || staysGated
		})
		for i, pack := range fixtures.Pack(kind, server, checks) {
			all = append(all, fixtures.Build(kind, fmt.Sprint(strings.ToLower(kind.Name), "-", i), namespace, pack).Object)
		}
	}
	return all
}

func TestEveryWorkloadBecomesReadyKeepsItsFieldsAndGoes(t *testing.T) {
	t.Parallel()
	for _, minor := range []int{clusters.OldestMinor, 30, 34} {
		t.Run(fmt.Sprint("1.", minor), func(t *testing.T) {
			t.Parallel()
			w := withControllers(t, minor)
			w.Expect(w.cluster.Info().HasControllers).To(BeTrue())
			pods, all := w.recordPods(), workloads(minor)
			for _, workload := range all {
				w.Expect(w.kubeskew.Create(w.ctx, workload)).To(Succeed())
			}
			for _, workload := range all {
				w.Eventually(w.readyReplicas, patience, polling).WithArguments(workload).Should(BeNumerically(">", 0), workload.GetName())
			}
			for _, workload := range all {
				w.Expect(w.kubeskew.Delete(w.ctx, workload, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
			}
			w.Eventually(func() int { return len(w.pods()) }, patience, polling).Should(BeZero())

			pods.Lock()
			defer pods.Unlock()
			var everySpec strings.Builder
			for uid, first := range pods.first {
				latest := pods.latest[uid]
				// The node binds a Pod, and opens the fixtures' scheduling gate.
				unstructured.RemoveNestedField(latest.Object, "spec", "nodeName")
				unstructured.RemoveNestedField(latest.Object, "spec", "schedulingGates")
				unstructured.RemoveNestedField(first.Object, "spec", "schedulingGates")
				w.Expect(latest.Object["spec"]).To(Equal(first.Object["spec"]), first.GetName())
				w.Expect(latest.GetLabels()).To(Equal(first.GetLabels()), first.GetName())
				w.Expect(latest.GetAnnotations()).To(Equal(first.GetAnnotations()), first.GetName())
				fmt.Fprint(&everySpec, latest.Object["spec"])
			}
			for _, field := range []string{"grpc:", "persistentVolumeClaim:", "nodeAffinity:", "podAntiAffinity:"} {
				w.Expect(strings.Contains(everySpec.String(), field)).To(BeTrue(), "no Pod had "+field)
			}
			w.Expect(strings.Contains(everySpec.String(), "sleep:")).To(Equal(minor >= 29), "whether a Pod had a sleep hook")
			w.Expect(w.cluster.Lost()).NotTo(Receive())
		})
	}
}
