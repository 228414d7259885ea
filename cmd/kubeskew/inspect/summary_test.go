package inspect

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

// installed is an add-on's Deployment, whose account has one rule.
func installed(name, rule string, images ...string) string {
	var containers []string
	for i, image := range images {
		containers = append(containers, fmt.Sprintf("{name: c%d, image: %q}", i, image))
	}
	return strings.NewReplacer("NAME", name, "RULE", rule, "CONTAINERS", strings.Join(containers, ", ")).Replace(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME, namespace: ops},
 spec: {template: {spec: {serviceAccountName: NAME, containers: [CONTAINERS]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NAME}, rules: [RULE]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NAME},
 roleRef: {kind: ClusterRole, name: NAME}, subjects: [{kind: ServiceAccount, name: NAME, namespace: ops}]}
`)
}

func may(verb, group, resource string) string {
	return fmt.Sprintf("{verbs: [%s], apiGroups: [%q], resources: [%s]}", verb, group, resource)
}

const withSleep = "{template: {spec: {containers: [{name: app, image: app, lifecycle: {preStop: {sleep: {seconds: 5}}}}]}}}"

// tableOf gives the lines between the header of the add-ons and the next empty line.
func tableOf(report *Report) (rows []string) {
	table, _, _ := strings.Cut(printed(report), "\n\n")
	for _, line := range strings.Split(table, "\n")[2:] {
		rows = append(rows, unwrapped(line))
	}
	return rows
}

func TestAddOnsAreSortedByWhatHurtsNow(t *testing.T) {
	registry, dir := startRegistry(t), t.TempDir()
	push := func(api string) string { return registry.push(toolImage("amd64", build(api))) }
	ancient, recent, current := push("v0.27.1"), push("v0.33.0"), registry.push(toolImage("amd64", newTool()))
	addOns := writeFile(dir, "addons.yaml", installed("current", may("update", "apps", "deployments"), current)+
		installed("reader", may("get", "apps", "deployments"), ancient)+
		installed("gated", may("update", "apps", "deployments"), recent)+
		installed("unused", may("update", "apps", "daemonsets"), ancient)+
		installed("used", may("patch", "apps", "deployments"), current, ancient))
	workloads := writeFile(dir, "apps.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: "+withSleep+"}")
	options := Options{Targets: []string{addOns}, Workloads: []string{workloads}, From: clusters.Version{Minor: 29}, K8s: clusters.Version{Minor: 34}}

	g, report := NewWithT(t), run(t, options)
	g.Expect(printed(report)).To(HavePrefix("Add-ons to deal with before the upgrade from 1.29 to 1.34: 2 of 5\n"))
	g.Expect(tableOf(report)).To(HaveExactElements(
		"used (tool) v0.27 patches IN USE: preStop.sleep in Deployment web",
		HavePrefix("unused v0.27 writes native sidecars, preStop.sleep, appArmorProfile and "),
		"gated v0.33 writes none that is known to be on by default",
		"current v0.35 writes none: it knows them all",
		"reader v0.27 reads none: it cannot write an object that has one",
	))
	g.Expect(printed(report)).NotTo(ContainSubstring("clusterTrustBundle"))

	report.verbose = true
	g.Expect(unwrapped(printed(report))).To(And(
		ContainSubstring("lost, already in 1.29: native sidecars"), MatchRegexp(`lost, if its gate is on: [^:]*clusterTrustBundle`),
	))
	g.Expect(unwrapped(printed(report))).NotTo(MatchRegexp(`already in 1.29: [^:]*(clusterTrustBundle|volumeAttributesClassName|dataSourceRef.namespace)`))
}

func TestTenAddOnsFitOnOneScreen(t *testing.T) {
	registry, dir := startRegistry(t), t.TempDir()
	old, current := registry.push(toolImage("amd64", oldTool())), registry.push(toolImage("amd64", newTool()))
	long := strings.Repeat("long-", 12)
	for i := range 10 {
		name := fmt.Sprint(i, long, "name")
		definition := crdtest.CRD("Thing", crdtest.Template(28))
		definition.SetName("things." + name + ".example.com")
		writeFile(dir, "addons/"+name+".yaml", installed(name, may("update", "apps", "deployments"), old, current, registry.host+"/absent:1")+
			"---\n"+string(must(manifest.Encode(definition))))
		writeFile(dir, "apps/"+name+".yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: "+name+"}, spec: "+withSleep+"}")
		writeFile(dir, "addons/"+name+".yaml.tmpl", "kind: ClusterRole")
	}
	for _, kind := range []string{"Deployment", "DaemonSet", "ReplicaSet", "Ingress", "NetworkPolicy", "PodSecurityPolicy"} {
		writeFile(dir, "apps/"+kind+".yaml", "{apiVersion: extensions/v1beta1, kind: "+kind+", metadata: {name: a}, spec: "+withSleep+"}")
	}
	g, report := NewWithT(t), run(t, Options{Targets: []string{dir + "/addons"}, Workloads: []string{dir + "/apps"}})
	text := printed(report)
	g.Expect(tableOf(report)).To(HaveLen(10))
	g.Expect(strings.Count(text, "\n")).To(BeNumerically("<=", 40), text)
	for line := range strings.SplitSeq(text, "\n") {
		g.Expect(width(line)).To(BeNumerically("<=", 100), line)
	}
}

func TestNoPullAsksNoRegistry(t *testing.T) {
	reference := startRegistry(t).push(toolImage("amd64", oldTool()))
	addOns := writeFile(t.TempDir(), "addons.yaml", installed("tool", may("update", "apps", "deployments"), reference))
	g, report := NewWithT(t), run(t, Options{Targets: []string{addOns}, NoPull: true})
	g.Expect(tableOf(report)).To(ConsistOf("tool - writes can't tell: its image was not pulled"))
	g.Expect(report.Complete()).To(BeFalse())
}

func TestAFieldInARolloutIsInUseForThoseThatReachItsPods(t *testing.T) {
	image, dir := startRegistry(t).push(toolImage("amd64", oldTool())), t.TempDir()
	addOns := writeFile(dir, "addons.yaml",
		installed("rollouts", may("watch", "argoproj.io", "rollouts")+", "+may("create", "apps", "replicasets"), image)+
			installed("pods", may("patch", "", "pods"), image)+
			installed("database", may("create", "apps", "statefulsets"), image))
	workloads := writeFile(dir, "apps.yaml", "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: "+withSleep+"}")
	NewWithT(t).Expect(tableOf(run(t, Options{Targets: []string{addOns}, Workloads: []string{workloads}}))).To(HaveExactElements(
		"rollouts v0.28 writes IN USE: preStop.sleep in Rollout web",
		"pods v0.28 patches IN USE: preStop.sleep in Rollout web",
		HavePrefix("database v0.28 writes preStop.sleep, "),
	))
}

func TestARemovedAPIIsNamed(t *testing.T) {
	g := NewWithT(t)
	file := writeFile(t.TempDir(), "flow.yaml", "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: a}}")
	on := func(minor int) *Report {
		return run(t, Options{Targets: []string{file}, K8s: clusters.Version{Minor: minor}})
	}
	g.Expect(printed(on(32))).To(ContainSubstring("flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema (1): removed in 1.32; use v1\n"))
	g.Expect(on(32).RemovedAPIs[0].Objects).To(ConsistOf("FlowSchema a in " + file))
	g.Expect(printed(on(31))).To(ContainSubstring("Nothing to deal with before Kubernetes 1.31."))
}

func TestRemovalsAreThoseThatKubernetesDeclares(t *testing.T) {
	compared := 0
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		declared, isDated := reflect.New(goType).Interface().(interface{ APILifecycleRemoved() (major, minor int) })
		// Nobody writes a list, or the body of a subresource, into a manifest.
		isObject := !strings.HasSuffix(kind.Kind, "List") && !slices.Contains([]string{"Scale", "DeploymentRollback", "Eviction"}, kind.Kind)
		if !isDated || !isObject || !strings.Contains(kind.Version, "beta") {
			continue
		}
		_, minor := declared.APILifecycleRemoved()
		if minor > clusters.NewestMinor {
			continue
		}
		object := must(manifest.Decode("test", strings.NewReader(fmt.Sprintf("{apiVersion: %s, kind: %s}", kind.GroupVersion(), kind.Kind))))[0]
		before, after := newTargets(nil), newTargets(nil)
		before.noteIfRemoved(object, "test", minor-1)
		after.noteIfRemoved(object, "test", minor)
		if len(before.removed) != 0 || len(after.removed) != 1 {
			t.Errorf("%s was removed in 1.%d; before that %v, and then %v", kind, minor, before.removed, after.removed)
		}
		compared++
	}
	NewWithT(t).Expect(compared).To(BeNumerically(">", 40))
}
