package judge_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestMechanismsAndRemedies(t *testing.T) { judgeRows(t, mechanismRows) }

func TestWhenOwnsIsAdvised(t *testing.T) { judgeRows(t, adviceRows) }

func TestEveryMechanismHasAStory(t *testing.T) {
	// This one shows only across versions, and is tested there.
	told := []string{"setup-refused"}
	for _, r := range slices.Concat(mechanismRows, adviceRows) {
		told = append(told, r.want.mechanism)
	}
	for _, mechanism := range diagnosis.Mechanisms() {
		NewWithT(t).Expect(told).To(ContainElement(mechanism.ID))
	}
}

func TestAFindingShowsTheWriteAndTheLibrary(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	s.begin(controller).batch(sidecar).handle(dropSidecar)
	found := s.ask(sidecar)
	g.Expect(*found.Diagnosis).To(And(
		HaveField("NeedsLibrary", "v0.28"),
		HaveField("Request", "PUT /deployments/deployment-00002: 200"),
		HaveField("Diff", []string{"- " + sidecarPath + `: "Always"`}),
	))
	g.Expect(found.RequestBody.String()).To(ContainSubstring("native-sidecar"))
}

func TestTheLibraryThatIsNamedKnowsEveryLostLeaf(t *testing.T) {
	// A pod has had resourceClaims since v0.26, and their resourceClaimName since v0.31.
	s := newStory(t)
	s.begin(controller).batch(claims).handle(drop(pod + ".resourceClaims"))
	NewWithT(t).Expect(s.ask(claims).Diagnosis.NeedsLibrary).To(Equal("v0.31"))
}

func TestNoLibraryIsNamedForAFieldThatWasWithdrawn(t *testing.T) {
	s := newStory(t)
	s.job.Version.Minor = 30
	s.begin(controller).batch(claimSource).handle(drop(pod + ".resourceClaims[*].source"))
	NewWithT(t).Expect(s.ask(claimSource).Diagnosis.NeedsLibrary).To(BeEmpty())
}

func TestTheServersErrorShowsWhatAProtobufBodyCannot(t *testing.T) {
	s := newStory(t)
	s.job.Version.Minor = 30
	batch := s.begin(controller).batch(claimSource)
	request := batch.update(done, drop(pod+".resourceClaims[*].source"))
	request.Protobuf = true
	batch.reject(request, invalidAt(pod+".resourceClaims[0].source"))
	NewWithT(t).Expect(s.ask(claimSource).Mechanism).To(Equal("typed-put"))
}

// ofRule reuses a rule's story.
func ofRule(name, mechanism, remedy string) row {
	for _, r := range ruleRows {
		if r.name == name {
			return row{name: mechanism + ": " + name, tell: r.tell, ask: r.ask, want: r.want.by(mechanism, remedy)}
		}
	}
	panic("no rule's story is named " + name)
}

const (
	claimSource    = "preserve.resource-claims-source"
	addToOwns      = "add to owns"
	strategicMerge = "trategic"
	initContainers = "/spec/template/spec/initContainers"
	typedSidecar   = "{name: native-sidecar, image: 'registry.k8s.io/pause:3.9'}"
)

var lostSidecar = fails(result.Lost, sidecarPath).neverSaying(addToOwns)

var mechanismRows = []row{
	{
		name: "an operator that calls a new field invalid in the status has denied it, unless it does its job after all",
		tell: func(s *story) {
			batch := s.begin(operator).batch(sleep).createResource().callsInvalid()
			if !s.faulty {
				batch.makeChild(batch.name)
			}
			batch.settle()
		},
		ask: sleep, want: fails(result.Blocked).by("old-validation", "dry run").saying("Invalid value: 20"), twin: passes,
	},
	{
		name: "a webhook removes a list and adds it again",
		tell: func(s *story) {
			s.begin(webhook).batch(sidecar).
				admit(addDone, "{op: remove, path: "+initContainers+"}",
					"{op: add, path: "+initContainers+", value: ["+typedSidecar+"]}").settle()
		},
		ask: sidecar, want: fails(result.Lost).by("list-replace", "never replace the list"),
	},
	{
		name: "a deployer cannot work out the patch for a new field",
		tell: func(s *story) {
			complaint := either(s, `failed to create patch: unable to find api field in struct LifecycleHandler for the json field "sleep"`, "")
			s.begin(deployer).batch(sleep).install().
				upgrade(sleepPath+".seconds", 21, complaint, set(sleepPath+".seconds", 21)).settle()
		},
		ask:  sleep,
		want: fails(result.Blocked).in(result.Edited).by("patch-schema", "server's schema").saying("LifecycleHandler"),
		twin: passes,
	},
	ofRule("no revision may lose or change a value outside owns", "typed-put", "strategic merge patch"),
	{
		name: "status-put: a typed status is sent back",
		tell: func(s *story) {
			s.begin(podController).withStatus(hostIPs).putStatus(done, s.fault(dropHostIPs)).settle()
		},
		ask:  hostIPs,
		want: fails(result.Lost, hostIPsPath).in(result.Existing).by("status-put", "Patch the status"),
		twin: passes,
	},
	ofRule("no write of a status may lack the field that was planted there", "status-put", "Patch the status"),
	ofRule("a tool may not stop at a field that it does not know", "strict-decode", "unknown"),
	ofRule("a rejection is the field's if the control met none", "typed-put", "strategic merge patch"),
	ofRule("no write may lack a planted field that the tool was shown", "typed-put", "strategic merge patch"),
	ofRule("what the custom resource loses comes before what follows in a child", "crd-schema", "Regenerate the CRD"),
	ofRule("a tool may not refuse a planted field", "strict-decode", "Ignore unknown fields"),
	ofRule("the tool may not write a field that the server lacks", "new-field-old-server", "server's version"),
	ofRule("the tool may not rely on an API that is removed", "removed-api", "batch/v1"),
	ofRule("no write of the tool may cause its next, for ever", "write-loop", "only what differs"),
	ofRule("the tool may not go on changing pods, or making them, for ever", "write-loop", "times and counters"),
	ofRule("a new build may not change a pod template unasked", "surprise-rollout", "Hash canonical JSON"),
	ofRule("the profile's expectations must hold", "meaning-ignored", ""),
	ofRule("an edit must reach the children if the control's did", "stale-copy", "as it is now"),
	ofRule("an owner must be able to edit and delete what has new fields", "stuck-finalizer", "Remove the finalizer"),
	{
		name: "a patch that spells out the removal came from a typed copy",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle().
				patch(types.StrategicMergePatchType,
					"spec: {template: {spec: {initContainers: [{name: native-sidecar, restartPolicy: null}]}}}")
		},
		ask: sidecar, want: lostSidecar.by("typed-put", "only your own fields"),
	},
	{
		name: "a filter sends no patch",
		tell: func(s *story) { s.begin(filter).batch(sidecar).handle(dropSidecar) },
		ask:  sidecar, want: lostSidecar.by("typed-put", "unstructured").neverSaying("patch", addToOwns),
	},
	{
		name: "a custom resource takes no strategic merge patch",
		tell: func(s *story) { s.begin(operator).batch(sidecar).handle().put(finalizer, dropSidecar) },
		ask:  sidecar, want: lostSidecar.by("typed-put", "merge patch").neverSaying(strategicMerge, addToOwns),
	},
	{
		name: "a webhook diffs the request against a typed object",
		tell: func(s *story) {
			s.begin(webhook).batch(sidecar).admit(addDone, "{op: remove, path: "+initContainers+"/0/restartPolicy}").settle()
		},
		ask: sidecar, want: lostSidecar.by("webhook-typed-diff", "typed object before").neverSaying(strategicMerge, addToOwns),
	},
	{
		name: "the server refuses what a webhook's patch left",
		tell: func(s *story) {
			s.begin(webhook).batch(sleep).
				admissionFails(allowWith(addDone,
					"{op: remove, path: /spec/template/spec/containers/0/lifecycle/preStop/sleep}"), invalid)
		},
		ask:  sleep,
		want: fails(result.Rejected, sleepPath).by("webhook-typed-diff", "typed object before").neverSaying(strategicMerge),
	},
	{
		name: "a merge patch sends the list back",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle().
				patch(types.MergePatchType, "spec: {template: {spec: {initContainers: ["+typedSidecar+"]}}}")
		},
		ask: sidecar, want: lostSidecar.by("list-replace", "StrategicMergeFrom"),
	},
	{
		name: "a JSON patch replaces the item",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle().
				patch(types.JSONPatchType, "[{op: replace, path: "+initContainers+"/0, value: "+typedSidecar+"}]")
		},
		ask: sidecar, want: lostSidecar.by("list-replace", "Patch the element"),
	},
	{
		name: "a webhook replaces the list",
		tell: func(s *story) {
			s.begin(webhook).batch(sidecar).
				admit(addDone, "{op: replace, path: "+initContainers+", value: ["+typedSidecar+"]}").settle()
		},
		ask: sidecar, want: lostSidecar.by("list-replace", "one add operation").neverSaying(strategicMerge, addToOwns),
	},
	{
		name: "a merge patch sends back a list of a custom resource",
		tell: func(s *story) {
			s.begin(operator).batch(sidecar).handle().
				patch(types.MergePatchType, "spec: {template: {spec: {initContainers: ["+typedSidecar+"]}}}")
		},
		ask: sidecar, want: lostSidecar.by("list-replace", "JSON patch").neverSaying(strategicMerge, addToOwns),
	},
	{
		name: "a webhook's patch shifts the containers by index",
		tell: func(s *story) {
			s.begin(webhook).batch(sidecar).
				admit(addDone, "{op: replace, path: "+initContainers+"/0/name, value: injected}",
					"{op: add, path: "+initContainers+"/1, value: "+typedSidecar+"}").settle()
		},
		ask: sidecar, want: lostSidecar.by("misplaced", "one add operation"),
	},
	{
		name: "an operator copies a typed pod",
		tell: func(s *story) { s.begin(operator).batch(sidecar).handle(dropSidecar) },
		ask:  sidecar, want: lostSidecar.by("copy-to-child", "Copy the spec"),
	},
	{
		name: "a CRD's schema refuses the field",
		tell: func(s *story) {
			s.begin(operator).batch(sleep).step(record.Step{Action: record.Write, Failure: failureOf(invalid)})
		},
		ask: sleep, want: fails(result.Rejected, sleepPath).by("crd-schema", "Regenerate the CRD"),
	},
	{
		name: "a validating webhook decodes strictly",
		tell: func(s *story) { s.begin(validator).batch(sleep).deny(`json: unknown field "sleep"`) },
		ask:  sleep, want: fails(result.Blocked, sleepPath).by("strict-decode", "Ignore unknown fields"),
	},
	{
		name: "a library that has the field explains nothing",
		tell: func(s *story) {
			s.job.Library = "v0.34.0"
			s.begin(controller).batch(sidecar).handle(dropSidecar)
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath).by("unknown", "").neverSaying("library"),
	},
	{
		name: "one cause is one finding, however many fields go",
		tell: func(s *story) {
			s.begin(controller).batch(appArmor).handle(dropAppArmor, drop(pod+".containers[*].securityContext.appArmorProfile"))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath, app+".securityContext.appArmorProfile").by("typed-put", "patch"),
	},
	{
		name: "a newer library is no advice for a field that newer libraries lack",
		tell: func(s *story) {
			s.job.Version.Minor = 30
			s.begin(controller).batch(claimSource).handle(drop(pod + ".resourceClaims[*].source"))
		},
		ask: claimSource, want: warns(result.Lost).by("typed-put", "patch").neverSaying("newer library"),
	},
	{
		name: "nor a patch for a create",
		tell: func(s *story) { s.begin(controller).batch(sidecar).toolDeletes().post(done, dropSidecar).settle() },
		ask:  sidecar, want: lostSidecar.by("typed-put", "unstructured").neverSaying("patch"),
	},
	{
		name: "nor a strategic merge patch for a change in an atomic list",
		tell: func(s *story) {
			const list = pod + ".affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution"
			term := "[{weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [c]}}]"
			s.withOwn(nil, set(list, fromYAML(term))).begin(controller, "- pod.spec.affinity").batch(own).
				handle(s.fault(set(list+"[0].weight", 2)), drop(list+"[0].podAffinityTerm.matchLabelKeys"))
		},
		ask:  own,
		want: fails(result.Lost).by("typed-put", "JSON patch").neverSaying(strategicMerge),
		twin: fails(result.Lost).by("typed-put", strategicMerge),
	},
	{
		name: "nor for an object that is immutable",
		tell: func(s *story) {
			batch := s.begin(podController).batch(sidecar)
			patch := record.ToJSON(fromYAML("spec: {initContainers: [" + typedSidecar + "]}"))
			batch.reject(batch.request("patch", types.MergePatchType, patch), invalidAt("spec"))
		},
		ask: sidecar, want: fails(result.Rejected).by("list-replace", "JSON patch").neverSaying(strategicMerge),
	},
	{
		name: "a tool merges its own handler into a hook that has one",
		tell: func(s *story) {
			status := invalidAt(pod + ".containers[0].lifecycle.preStop.sleep")
			status.Message += ": may not specify more than 1 handler type"
			s.begin(controller).batch(sleep).putRejected(status, done, set(app+".lifecycle.preStop.exec.command", []any{"drain"}))
		},
		ask: sleep, want: fails(result.Rejected).by("two-handlers", "only if"),
	},
	{
		name: "a tool merges ports by their number alone",
		tell: func(s *story) {
			ports := fromYAML("[{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]").([]any)
			s.withOwn(nil, set(app+".ports", ports)).begin(controller).batch(own).handle(set(app+".ports", ports[:1]))
		},
		ask: own, want: fails(result.Lost).by("merge-key", "all of its keys").neverSaying(addToOwns),
	},
	{
		name: "a tool sorts the variables",
		tell: func(s *story) {
			s.withOwn(nil, addVariable("{name: ALPHA}")).begin(controller).batch(own).handle(reverse(app + ".env"))
		},
		ask: own, want: fails(result.Changed).by("reordered", "their order"),
	},
	{
		name: "a Service has no pod",
		tell: func(s *story) {
			s.begin(serviceController).batch("preserve.service-traffic-distribution").handle(drop("spec.trafficDistribution"))
		},
		ask:  "preserve.service-traffic-distribution",
		want: fails(result.Lost, "spec.trafficDistribution").by("typed-put", "patch").neverSaying("pod"),
	},
}

var adviceRows = []row{
	{
		name: "deliberate changes get every path, of all fixtures",
		tell: func(s *story) {
			s.start(controller).control().handle(set(image, "mirror/pause"), set(greeting+".value", "hi"))
			s.batch("preserve.replicas").handle(set("spec.replicas", 99))
		},
		ask: plain,
		want: fails(result.Changed, image, greeting+".value").
			saying(addToOwns, "- pod.spec.containers[*].image", "- pod.spec.containers[*].env[*].value", "- spec.replicas"),
	},
	{
		name: "a mesh swaps a probe's handler on purpose",
		tell: func(s *story) {
			s.begin(controller).batch("preserve.grpc-probes").
				handle(drop(app+".livenessProbe.grpc"), set(app+".livenessProbe.httpGet.port", 15020))
		},
		ask:  "preserve.grpc-probes",
		want: fails(result.Lost).by("unknown", "").saying("[*].livenessProbe.grpc", "[*].livenessProbe.httpGet"),
	},
	{
		name: "a deliberate change beside it does not get a typed loss advised",
		tell: func(s *story) {
			s.start(controller).control().handle(set(image, "mirror/pause"))
			s.batch(sidecar).handle(set(image, "mirror/pause"), dropSidecar)
		},
		ask: plain, want: fails(result.Changed, image).saying(addToOwns).neverSaying("restartPolicy"),
	},
	{
		name: "a list that a webhook replaces is no intent",
		tell: func(s *story) {
			s.start(webhook).control().
				admit(addDone, "{op: replace, path: /spec/template/spec/containers/0/env, value: [{name: MINE}]}").settle()
		},
		ask: plain, want: fails(result.Lost, greeting).neverSaying(addToOwns),
	},
	{
		name: "nor one that a merge patch replaces",
		tell: func(s *story) {
			s.start(controller).control().handle().
				patch(types.MergePatchType,
					"spec: {template: {spec: {containers: [{name: app, image: 'registry.k8s.io/pause:3.9'}]}}}")
		},
		ask: plain, want: fails(result.Lost, app+".env").neverSaying(addToOwns),
	},
	{
		name: "nor a map that a webhook overwrites",
		tell: func(s *story) {
			s.start(webhook).control().admit(addDone, "{op: add, path: /metadata/labels, value: {mine: x}}").settle()
		},
		ask: plain, want: fails(result.Lost, "metadata.labels.app").by("map-replace", "Add each key").neverSaying(addToOwns),
	},
	{
		name: "a change to a bystander is never to be owned",
		tell: func(s *story) {
			s.begin(controller, optIn).optional(result.Bystander, sleep).put(set(image, "mirror/pause"))
		},
		ask: plain, want: fails(result.Changed, image).in(result.Bystander).neverSaying(addToOwns),
	},
	{
		name: "a tool that acts only outside owns is told where",
		tell: func(s *story) { s.start(controller).control().put(addVariable("{name: MINE, value: x}")).settle() },
		ask:  plain, want: unsure(result.NeverActed).saying(addToOwns, "pod.spec.containers[*].env[name=MINE]"),
	},
}
