package judge_test

import (
	"strings"
	"testing"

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

func TestPartsOfAFixture(t *testing.T) { judgeRows(t, partRows) }

var partRows = []row{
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
			s.begin(taking("containers")).pack(appArmor).handle(dropAppArmor, s.fault(drop(app+".securityContext.appArmorProfile")))
		},
		ask: appArmor, want: fails(result.Lost, app+".securityContext.appArmorProfile").by("copy-to-child", "unstructured"), twin: passes,
	},
	{
		name: "a CRD that prunes a field of every library does not offer it",
		tell: func(s *story) {
			pack := s.begin(operator).pack(tolerations).createResource(drop(pod + ".tolerations"))
			pack.makeChild(pack.name)
			pack.settle()
		},
		ask: tolerations, want: fails(result.Lost).by("crd-schema", "does not offer").neverSaying("newer library"),
	},
	{
		name: "a CRD that prunes a template's labels needs an option of its generator",
		tell: func(s *story) {
			pack := s.begin(operator).pack(ephemeral).createResource(drop(pod + ".volumes[*].ephemeral.volumeClaimTemplate.metadata.labels"))
			pack.makeChild(pack.name)
			pack.settle()
		},
		ask: ephemeral, want: fails(result.Lost).by("crd-schema", "generateEmbeddedObjectMeta"),
	},
	{
		name: "a Service with the same port is no copy unless its type is the same too",
		tell: func(s *story) {
			pack := s.begin("type: controller\nkinds: [Service]\n" + ownsDone).pack(balancerClass)
			s.other("Service", pack.name+"-canary", balancerClass).post(drop("spec.loadBalancerClass"), set("spec.type", either(s, "LoadBalancer", "ClusterIP")))
			pack.handle()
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
			children := "{kind: Deployment" + either(s, "", ", owns: [container.image]") + "}"
			s.start(strings.Replace(operator, "{kind: Deployment}", children, 1)).control().handle(set(image, "mirror/pause"))
		},
		ask: plain, want: fails(result.Changed, image), twin: passes,
	},
	{
		name: "a child is held only to what it takes",
		tell: func(s *story) {
			children := "{kind: Deployment, takes: [pod.spec." + either(s, "containers", "nodeSelector") + "]}"
			s.start(strings.Replace(operator, "{kind: Deployment}", children, 1)).control().handle(set(image, "mirror/pause"))
		},
		ask: plain, want: fails(result.Changed, image), twin: passes,
	},
}
