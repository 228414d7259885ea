package judge_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

const (
	claims        = "preserve.resource-claims"
	ephemeral     = "preserve.ephemeral-volume"
	balancerClass = "preserve.service-load-balancer-class"
)

// taking is the profile of an operator whose resource has only these fields of the pod's spec, where a Deployment has them.
func taking(fields ...string) string {
	var parts []string
	for _, field := range fields {
		parts = append(parts, field+": '${pod.spec."+field+"}'")
	}
	return strings.Replace(operator, "'${pod}'", "{spec: {"+strings.Join(parts, ", ")+"}}", 1)
}

func withChild(profile, keys string) string {
	return strings.Replace(profile, "{kind: Deployment}", "{kind: Deployment, "+keys+"}", 1)
}

// forOwnContainer is a fixture that tries the operator's own container, which in a story has the usual name.
func (s *story) forOwnContainer(checks ...string) *object {
	return s.fixture(record.Fixture{Situation: result.Created, OwnContainer: "app"}, checks...)
}

func TestAnOwnContainerWithoutAChildIsUntried(t *testing.T) {
	g, s := NewWithT(t), newStory(t).begin(operator)
	s.forOwnContainer().handle()
	g.Expect(s.hearing().UntriedContainers()).To(BeEmpty())
	s.forOwnContainer(sleep).createResource().settle()
	g.Expect(s.hearing().UntriedContainers()).To(ConsistOf("app"))
}

func TestPartsOfAFixture(t *testing.T) { judgeRows(t, partRows) }

var partRows = []row{
	{
		name: "a new field that a sidecar keeps may not be lost from the tool's own container",
		tell: func(s *story) {
			s.begin(operator).batch(sleep).handle()
			s.forOwnContainer(sleep).handle(s.fault(drop(app + ".lifecycle.preStop.sleep")))
		},
		ask: sleep, want: fails(result.Lost), twin: passes,
	},
	{
		name: "a child that takes more than the resource is held to the resource's parts",
		tell: func(s *story) {
			s.begin(withChild(taking("securityContext"), "takes: [pod.spec]")).batch(appArmor).handle(s.fault(dropAppArmor))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath), twin: passes,
	},
	{
		name: "a field of the containers does not need its namesake in the pod",
		tell: func(s *story) { s.begin(taking("containers")).batch(appArmor).createResource().settle() },
		ask:  appArmor, want: neverActed,
	},
	{
		name: "a schema's rejection is never for want of another part",
		tell: func(s *story) {
			s.begin(taking("containers")).batch(claims).step(record.Step{Action: record.Write, Failure: failureOf(invalid)})
		},
		ask: claims, want: fails(result.Rejected).by("crd-schema", ""),
	},
	{
		name: "expect sees what the operator adds beside the parts",
		tell: func(s *story) {
			s.start(taking("containers"), "expect: [{path: pod.spec.subdomain, equals: own}]").control().
				handle(set(pod+".subdomain", either(s, "other", "own")))
		},
		ask: plain, want: fails(result.Unmet), twin: passes,
	},
	{
		name: "expect of a pod is not asked of a Service",
		tell: func(s *story) {
			s.begin("type: controller\nkinds: [Service, Pod]\nexpect: [{path: container.image}]\n" + ownsDone)
		},
		ask: plain, want: passes,
	},
	{
		name: "a profile may own the whole pod",
		tell: func(s *story) { s.start("type: controller\nkinds: [Pod]\nowns: [pod]").control().settle() },
		ask:  plain, want: neverActed,
	},
	{
		name: "the child may lack what the resource does not take",
		tell: func(s *story) {
			s.start(taking(either(s, "containers", "tolerations"))).control().handle(drop(app + ".env"))
		},
		ask: plain, want: fails(result.Lost), twin: passes,
	},
	{
		name: "a check is judged by the part that is taken",
		tell: func(s *story) {
			s.begin(taking("containers")).batch(appArmor).
				handle(dropAppArmor, s.fault(drop(app+".securityContext.appArmorProfile")))
		},
		ask:  appArmor,
		want: fails(result.Lost, app+".securityContext.appArmorProfile").by("copy-to-child", "unstructured"),
		twin: passes,
	},
	{
		name: "a CRD that prunes a field of every library does not offer it",
		tell: func(s *story) {
			batch := s.begin(operator).batch(tolerations).createResource(drop(pod + ".tolerations"))
			batch.makeChild(batch.name)
			batch.settle()
		},
		ask: tolerations, want: fails(result.Lost).by("crd-schema", "does not offer").neverSaying("newer library"),
	},
	{
		name: "a CRD that prunes a template's labels needs an option of its generator",
		tell: func(s *story) {
			batch := s.begin(operator).batch(ephemeral).
				createResource(drop(pod + ".volumes[*].ephemeral.volumeClaimTemplate.metadata.labels"))
			batch.makeChild(batch.name)
			batch.settle()
		},
		ask: ephemeral, want: fails(result.Lost).by("crd-schema", "generateEmbeddedObjectMeta"),
	},
	{
		name: "a Service with the same name, selector and ports is no copy unless it has the marker too",
		tell: func(s *story) {
			batch := s.begin(serviceController).batch(balancerClass).handle()
			second := s.other("Service", batch.name+"-canary")
			second.post(set("spec", batch.content.Object()["spec"]), drop("spec.loadBalancerClass"),
				either(s, unchanged, drop("spec.sessionAffinityConfig")))
		},
		ask: balancerClass, want: fails(result.Lost, "spec.loadBalancerClass"), twin: passes,
	},
	{
		name: "a child without the container names mainContainer",
		tell: func(s *story) {
			resource := "{spec: {containers: [{name: app, env: '${pod.spec.containers[name=app].env}'}]}}"
			s.start(strings.Replace(operator, "'${pod}'", resource, 1)).control().handle(s.fault(set(app+".name", "server")))
		},
		ask: plain, want: neverActed.saying("mainContainer"), twin: passes,
	},
	{
		name: "a child's owns is its own",
		tell: func(s *story) {
			s.start(withChild(operator, either(s, "", "owns: [container.image]")), ownsDone).control().
				handle(set(image, "mirror/pause"))
		},
		ask: plain, want: fails(result.Changed, image), twin: passes,
	},
	{
		name: "a child is held only to what it takes",
		tell: func(s *story) {
			s.start(withChild(operator, "takes: [pod.spec."+either(s, "containers", "nodeSelector")+"]"), ownsDone).
				control().handle(set(image, "mirror/pause"))
		},
		ask: plain, want: fails(result.Changed, image), twin: passes,
	},
}
