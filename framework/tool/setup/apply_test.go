//go:build e2e

package setup_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

func TestApplier(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	config, err := clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 30}}).Info().RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	c, err := client.New(config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())

	object := func(text string) *unstructured.Unstructured {
		objects, err := manifest.Decode("test", strings.NewReader(text))
		g.Expect(err).NotTo(HaveOccurred())
		return objects[0]
	}
	stored := func(like *unstructured.Unstructured, namespace string) (*unstructured.Unstructured, error) {
		found := like.DeepCopy()
		if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: like.GetName()}, found); err != nil {
			return nil, err
		}
		return found, nil
	}

	t.Run("a resource may come before its CRD", func(t *testing.T) {
		g, applier := NewWithT(t), setup.NewApplier(c, "first", true)
		widget := object("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, finalizers: [example.com/hold]}}")
		crds, err := render(t, profile.Source{Path: "chart/crds"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(applier.Apply(ctx, "first", widget, crds[0])).To(Succeed())
		g.Expect(widget.GetNamespace()).To(BeEmpty())
		g.Expect(stored(widget, "first")).To(HaveField("GetFinalizers()", HaveLen(1)))
		g.Expect(stored(crds[0], "")).To(HaveField("GetLabels()", HaveKeyWithValue(clusters.RunLabel, "first")))
	})

	t.Run("on a shared cluster, what others made is not overwritten", func(t *testing.T) {
		g, applier := NewWithT(t), setup.NewApplier(c, "second", true)
		theirs := object("{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}, data: {a: theirs}}")
		namespace := object("{apiVersion: v1, kind: Namespace, metadata: {name: theirs}}")
		g.Expect(setup.NewApplier(c, "another", true).Apply(ctx, "theirs", theirs)).To(Succeed())

		clash := object("{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}, data: {a: ours}}")
		ours := object("{apiVersion: v1, kind: ConfigMap, metadata: {name: ours}}")
		namespace.SetLabels(map[string]string{"ours": "true"})
		g.Expect(applier.Apply(ctx, "theirs", clash)).To(MatchError(ContainSubstring("overwrites only what this run made")))
		g.Expect(applier.Apply(ctx, "theirs", namespace, ours, ours)).To(Succeed())

		g.Expect(stored(ours, "theirs")).To(HaveField("GetLabels()", HaveKeyWithValue(clusters.RunLabel, "second")))
		g.Expect(stored(theirs, "theirs")).To(HaveField("Object", HaveKeyWithValue("data", theirs.Object["data"])))
		g.Expect(stored(namespace, "")).To(And(HaveField("GetDeletionTimestamp()", BeNil()), HaveField("GetLabels()", Not(HaveKey("ours")))))

		g.Expect(setup.NewApplier(c, "private", false).Apply(ctx, "theirs", clash)).To(Succeed())
		g.Expect(stored(theirs, "theirs")).To(HaveField("Object", HaveKeyWithValue("data", clash.Object["data"])))
	})

	t.Run("a kind that the server lacks is skipped only on request", func(t *testing.T) {
		g, applier := NewWithT(t), setup.NewApplier(c, "third", false)
		objects, err := render(t, profile.Source{Path: "repo/default"})
		g.Expect(err).NotTo(HaveOccurred())
		objects = setup.WithoutWorkloads(objects)
		g.Expect(applier.Apply(ctx, "third", objects...)).To(MatchError(meta.IsNoMatchError, "no match"))
		applier.SkipUnknownKinds = true
		g.Expect(applier.Apply(ctx, "third", objects...)).To(Succeed())
		g.Expect(applier.Skipped()).To(ConsistOf(`cert-manager.io/v1 Certificate "tool-serving"`))
		g.Expect(stored(object("{apiVersion: v1, kind: ServiceAccount, metadata: {name: tool-manager}}"), "tool-system")).Error().To(Succeed())
	})

	t.Run("many fixtures may apply the same objects at once", func(t *testing.T) {
		applier := setup.NewApplier(c, "fourth", true)
		role := object("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r, namespace: stray, labels: null}}")
		settings := object("{apiVersion: v1, kind: ConfigMap, metadata: {name: s}}")
		var group errgroup.Group
		for range 20 {
			group.Go(func() error { return applier.Apply(ctx, "fourth", role, settings) })
		}
		NewWithT(t).Expect(group.Wait()).To(Succeed())
	})

	t.Run("the cluster's own refusals are explained", func(t *testing.T) {
		g, limited := NewWithT(t), rest.CopyConfig(config)
		limited.Impersonate.UserName = "nobody"
		nobody, err := client.New(limited, client.Options{})
		g.Expect(err).NotTo(HaveOccurred())
		pod := object("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: i}]}}")
		g.Expect(setup.NewApplier(nobody, "fifth", true).Apply(ctx, "fifth", pod)).
			To(And(MatchError(apierrors.IsForbidden, "forbidden"), MatchError(ContainSubstring("user lacks this permission"))))

		strict := object("{apiVersion: v1, kind: Namespace, metadata: {name: fifth, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
		account := object("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
		g.Expect(setup.NewApplier(c, "fifth", true).Apply(ctx, "fifth", account, pod, strict)).To(MatchError(ContainSubstring("Pod Security policy, not the tool")))
	})
}
