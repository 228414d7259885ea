package plan

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func planWith(g Gomega, toolType profile.Type, samples ...string) *Plan {
	p := &Plan{Build: Build{Profile: &profile.Loaded{Profile: profile.Profile{Type: toolType, Scenario: profile.Scenario{Kinds: []string{"Pod"}}}}}}
	for _, text := range samples {
		g.Expect(p.AddOwn(objectFrom(g, text))).To(Succeed())
	}
	return p
}

func objectFrom(g Gomega, text string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	g.Expect(yaml.Unmarshal([]byte(text), &object.Object)).To(Succeed())
	return object
}

func idsOf(checks []*fixtures.Check) (ids []string) {
	for _, check := range checks {
		ids = append(ids, check.ID)
	}
	return ids
}

const (
	aRoute          = "{apiVersion: a.example/v1, kind: Route, metadata: {name: 'a:b'}, spec: {host: '${case}.${namespace}'}}"
	aRouteInService = "{apiVersion: a.example/v1, kind: Route, metadata: {name: 'a:b'}, status: {ready: true}}"
)

func TestEachSampleIsACheckOfItsKind(t *testing.T) {
	g := NewWithT(t)
	p := planWith(g, profile.Controller, aRoute, aRouteInService, "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: s}}")
	g.Expect(p.Families()).To(HaveExactElements(HaveField("Kind", "Pod"), HaveField("Kind", "Route"), HaveField("Kind", "Service.serving.knative.dev")))
	g.Expect(idsOf(p.FieldChecks(Family{Kind: "Route"}))).To(Equal([]string{"preserve.plain", "preserve.own.a-b", "preserve.own.a-b_2"}))
	g.Expect(idsOf(p.StatusChecks(p.Families()[1]))).To(Equal([]string{"preserve.own.a-b_2_status"}))
	g.Expect(p.Kind("Service").Sampled).To(BeFalse())
	g.Expect(p.AddOwn(objectFrom(g, "{apiVersion: a.example/v2, kind: Route, metadata: {name: c}}"))).To(MatchError(ContainSubstring("change it to a.example/v1")))
}

func TestASampleIsRenamedAndHasItsStatusOnlyForThatCheck(t *testing.T) {
	g := NewWithT(t)
	p := planWith(g, profile.Controller, aRoute, aRouteInService)
	build := func(checks ...*fixtures.Check) map[string]any {
		return (&Job{Plan: *p}).Fixture(p.Kind("Route"), "n", "ns", checks).Object.Object
	}
	g.Expect(build()).To(HaveKeyWithValue("spec", HaveKeyWithValue("host", "n.ns")))
	g.Expect(build(p.Own[1].Check)).NotTo(HaveKey("status"))
	g.Expect(build(p.Own[1].StatusCheck)).To(HaveKey("status"))
}

func TestOnlyAToolThatMeetsStoredObjectsHasChecksOfStatus(t *testing.T) {
	g := NewWithT(t)
	checks := planWith(g, profile.Controller).StatusChecks(Family{Kind: "Pod"})
	g.Expect(checks).To(HaveEach(HaveField("InStatus", true)))
	g.Expect(checks[0]).To(Equal(fixtures.PlainStatus()))
	g.Expect(idsOf(checks)).To(ContainElement("preserve.status-host-ips"))

	webhook := planWith(g, profile.Webhook)
	g.Expect(webhook.StatusChecks(Family{Kind: "Pod", Operation: Update})).To(Equal(checks))
	g.Expect(webhook.StatusChecks(Family{Kind: "Pod", Operation: Create})).To(BeEmpty())
	g.Expect(webhook.StatusChecks(Family{Kind: "Pod", Operation: Update, OptedOut: true})).To(BeEmpty())
	g.Expect(planWith(g, profile.Filter).StatusChecks(Family{Kind: "Pod"})).To(BeEmpty())
	g.Expect(planWith(g, profile.Operator).StatusChecks(Family{Kind: "Pod", Operation: Update})).To(BeEmpty())
}

func TestControllersFindNothingToRunInTheUsersOwnFixtures(t *testing.T) {
	const (
		pod     = "{nodeName: real, containers: [{name: c}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {volumeName: real}}}}]}"
		stopped = `{nodeName: kubeskew-no-such-node, nodeSelector: {kubeskew.io/no-such-node: "true"}, containers: [{name: c}],
			volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: ns}}}}]}`
	)
	for _, c := range []struct{ apiVersion, kind, spec, want string }{
		{"v1", "Pod", "POD", "POD"},
		{"apps/v1", "Deployment", "{replicas: 200, template: {spec: POD}}", "{replicas: 3, template: {spec: POD}}"},
		{"apps/v1", "StatefulSet",
			"{replicas: 2, template: {spec: POD}, volumeClaimTemplates: [{spec: {storageClassName: ssd}}]}",
			"{replicas: 2, template: {spec: POD}, volumeClaimTemplates: [{spec: {storageClassName: ns}}]}"},
		{"batch/v1", "CronJob",
			"{jobTemplate: {spec: {parallelism: 50, template: {spec: POD}}}}",
			"{jobTemplate: {spec: {parallelism: 3, template: {spec: POD}}}}"},
		{"a.example/v1", "Training",
			"{roles: [{replicas: 9, template: {spec: POD}}, {template: {spec: POD}}], cache: {replicas: 9}}",
			"{roles: [{replicas: 3, template: {spec: POD}}, {template: {spec: POD}}], cache: {replicas: 9}}"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			g := NewWithT(t)
			manifest := func(spec, pod string) string {
				return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, spec: %s}", c.apiVersion, c.kind, strings.ReplaceAll(spec, "POD", pod))
			}
			job := &Job{Plan: *planWith(g, profile.Controller, manifest(c.spec, pod))}
			build := func() []byte {
				text, err := yaml.Marshal(job.Fixture(job.Kind(c.kind), "n", "ns", []*fixtures.Check{job.Own[0].Check}).Object.Object["spec"])
				g.Expect(err).NotTo(HaveOccurred())
				return text
			}
			g.Expect(build()).To(ContainSubstring("nodeName: real"))
			job.Cluster.HasControllers = true
			g.Expect(build()).To(MatchYAML(strings.ReplaceAll(c.want, "POD", stopped)))
		})
	}
}
