//go:build e2e

package steps_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

func values(write steps.Write, path string) (found []any) {
	matches, _ := profile.Find(write.Object.Object, path)
	for _, match := range matches {
		found = append(found, match.Value)
	}
	return found
}

const widgetCRD = `apply:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {kind: Widget, plural: widgets}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func TestStepsOnTheOldestServer(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	config, err := clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: clusters.OldestMinor}}).Info().RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	c, err := client.New(config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	runner := steps.Runner{Client: c, Applier: setup.NewApplier(c, "run", false), Namespace: "test"}
	g.Expect(runner.Applier.Apply(ctx, "test", fixtures.Companions("test")...)).To(Succeed())
	deployment, _ := fixtures.KindNamed("Deployment")
	fixture := fixtures.Build(deployment, "case", "test", nil).Object
	g.Expect(c.Create(ctx, fixture)).To(Succeed())

	do := func(t *testing.T, text string) steps.Write {
		t.Helper()
		write, err := run(ctx, runner, text, profile.Vars{"fixture": fixture.Object})
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return write
	}

	t.Run("apply takes the fixture's own data, and writes a status", func(t *testing.T) {
		g := NewWithT(t)
		write := do(t, `apply:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: case-1
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: case, uid: "${fixture.metadata.uid}"}]
  spec: {selector: "${fixture.spec.selector}", template: "${fixture.pod}"}
  status: {replicas: 1, observedGeneration: "${fixture.metadata.generation}"}`)
		g.Expect(write.Object.GetOwnerReferences()[0].UID).To(Equal(fixture.GetUID()))
		g.Expect(values(write, "pod.spec.containers[*].name")).To(ConsistOf("app"))
		g.Expect(values(write, "status.observedGeneration")).To(ConsistOf(int64(1)))
	})

	t.Run("applying or patching a part of the fixture keeps the rest", func(t *testing.T) {
		g := NewWithT(t)
		do(t, "apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: case}, spec: {replicas: 3}}")
		write := do(t, "patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: new}]}}}}}")
		g.Expect(values(write, "spec.replicas")).To(ConsistOf(int64(3)))
		g.Expect(values(write, "pod.spec.containers[image=new].env[*].name")).To(ConsistOf("GREETING"))
		g.Expect(write.Asked).To(HaveKey("spec"))
	})

	t.Run("patches survive each other, and end a wait", func(t *testing.T) {
		var group errgroup.Group
		texts := []string{"waitFor: {path: status.replicas, equals: 2}", "patch: {status: true, merge: {status: {replicas: 2}}}"}
		for _, label := range "abcdefghij" {
			texts = append(texts, "patch: {merge: {metadata: {labels: {"+string(label)+": x}}}}")
		}
		for _, text := range texts {
			group.Go(func() error { _, err := run(ctx, runner, text, nil); return err })
		}
		NewWithT(t).Expect(group.Wait()).To(Succeed())
		NewWithT(t).Expect(do(t, "patch: {merge: {metadata: {labels: {app: null}}}}").Object.GetLabels()).To(HaveLen(10))
	})

	t.Run("a cluster-scoped custom resource without a status subresource", func(t *testing.T) {
		g := NewWithT(t)
		do(t, widgetCRD)
		do(t, "waitFor: {apiVersion: example.com/v1, kind: Widget, name: w, absent: true}")
		do(t, "apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, status: {phase: Up}}")
		do(t, "waitFor: {apiVersion: example.com/v1, kind: Widget, name: '*', path: status.phase, matches: ^U}")
		write := do(t, "patch: {apiVersion: example.com/v1, kind: Widget, name: w, merge: {spec: {size: 2}}}")
		g.Expect(values(write, "spec.size")).To(ConsistOf(int64(2)))
	})

	t.Run("a refusal stays recognisable", func(t *testing.T) {
		write, err := run(ctx, runner, "patch: {merge: {spec: {replicas: -1}}}", nil)
		NewWithT(t).Expect(err).To(MatchError(apierrors.IsInvalid, "invalid"))
		NewWithT(t).Expect(write.Object).To(BeNil())
	})

	t.Run("a wait that ends says what it saw", func(t *testing.T) {
		do(t, "waitFor: {apiVersion: v1, kind: Service, name: kubernetes, namespace: default}")
		for text, want := range map[string]string{
			"{path: 'pod.spec.containers[*].name', equals: other}": `name is "app"`,
			"{path: spec.paused}":                                  "it has no spec.paused",
			"{path: spec.selector, absent: true}":                  "spec.selector is",
			"{absent: true}":                                       "it still exists",
			"{apiVersion: v1, kind: Service, name: 'kubernetes*'}": "it does not exist",
		} {
			// On a busy machine, the first look may not fit into a short wait.
			NewWithT(t).Eventually(func() error {
				short, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
				defer cancel()
				_, err := run(short, runner, "waitFor: "+text, nil)
				return err
			}, "30s").Should(And(MatchError(ContainSubstring(want)), MatchError(context.DeadlineExceeded)))
		}
	})
}
