package crd_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

type fields = crdtest.Map

var (
	object, list, text = crdtest.Object, crdtest.List, crdtest.Text
	generated          = crdtest.Generated
)

const (
	container = "pod.spec.containers[*]"
	resources = container + ".resources"
	claim     = "StatefulSet spec.volumeClaimTemplates[*].spec"
)

func partsOf(g Gomega, spec fields) []crd.Part {
	versions, err := crd.Versions(crdtest.CRD("Thing", object(spec)))
	g.Expect(versions, err).To(HaveLen(1))
	return versions[0].Parts()
}

// gapsOf lists those that matter on 1.34.
func gapsOf(g Gomega, spec fields) (places []string) {
	for _, part := range partsOf(g, spec) {
		for _, gap := range part.Gaps {
			if gap.StoredOn(34, false) {
				places = append(places, gap.At.String())
			}
		}
	}
	return places
}

func without(schema fields, names ...string) fields {
	for _, name := range names {
		delete(crdtest.Properties(schema), name)
	}
	return schema
}

func plus(schema fields, name string) fields {
	crdtest.Properties(schema)[name] = text()
	return schema
}

func TestEachPartIsFoundUnderAnyNameFromEveryLibrary(t *testing.T) {
	g := NewWithT(t)
	for library := catalogue.OldestLibrary; library <= catalogue.NewestServer(); library++ {
		for _, path := range []string{
			"pod.spec", container, resources, container + ".securityContext", container + ".lifecycle", container + ".livenessProbe",
			container + ".env[*]", container + ".volumeMounts[*]", "pod.spec.securityContext", "pod.spec.affinity", "pod.spec.tolerations[*]",
			"pod.spec.volumes[*]", "pod.spec.volumes[*].emptyDir", "pod.spec.topologySpreadConstraints[*]", "Service spec",
		} {
			parts := partsOf(g, fields{"x": list(object(fields{"y": generated(library, path), "z": text()}))})
			about := fmt.Sprint(path, " of v0.", library)
			g.Expect(parts).To(HaveLen(1), about)
			g.Expect(parts[0].At.String()).To(Equal("spec.x[*].y"), about)
			g.Expect(parts[0].Kind+" "+parts[0].Path).To(HaveSuffix(path), about)
			g.Expect(parts[0].Oldest).To(BeNumerically("<=", library), about)
			g.Expect(parts[0].Newest).To(Or(BeZero(), BeNumerically(">=", library)), about)
		}
	}
}

func TestNamesTellPartsThatAreAlike(t *testing.T) {
	g := NewWithT(t)
	for name, path := range map[string]string{
		"extraInitContainers": "pod.spec.initContainers[*]", "sidecars": container, "startupProbe": container + ".startupProbe",
	} {
		g.Expect(partsOf(g, fields{name: generated(28, path)})).To(ConsistOf(HaveField("Path", path)))
	}
}

func TestLookAlikesAreNotAccused(t *testing.T) {
	cpuAndMemory := func() fields { return object(fields{"cpu": text(), "memory": text()}) }
	texts := fields{"type": "object", "additionalProperties": text()}
	for name, spec := range map[string]fields{
		"resources of its own":        {"resources": cpuAndMemory()},
		"limits of its own":           {"resources": object(fields{"limits": cpuAndMemory(), "requests": cpuAndMemory()})},
		"limits that are text":        {"resources": object(fields{"limits": texts, "requests": texts})},
		"a rate limit":                {"rate": object(fields{"limits": text(), "requests": text()})},
		"a claim's resources":         {"accessModes": list(text()), "resources": generated(25, resources)},
		"resources of storage":        {"storage": object(fields{"resources": generated(25, resources)})},
		"limits beside a newer part":  {"resources": generated(25, resources), "securityContext": generated(34, "pod.spec.securityContext")},
		"some of a security context":  {"securityContext": without(generated(28, "pod.spec.securityContext"), "sysctls")},
		"newer fields picked by hand": {"service": without(generated(29, "Service spec"), "ipFamilies")},
		"a copy beside a newer part":  {"service": plus(generated(29, "Service spec"), "annotations"), "pod": generated(34, "pod.spec")},
		"a copy round newer parts":    {"step": without(generated(34, container), "resizePolicy", "restartPolicy", "restartPolicyRules")},
		"a probe of its own":          {"check": plus(generated(28, container+".lifecycle.preStop"), "periodSeconds")},
		"a reference":                 {"ref": object(fields{"apiGroup": text(), "kind": text(), "name": text()})},
		"a list of names":             {"claims": list(object(fields{"name": text()}))},
		"a strategy":                  {"updateStrategy": generated(20, "DaemonSet spec.updateStrategy")},
	} {
		t.Run(name, func(t *testing.T) { g := NewWithT(t); g.Expect(gapsOf(g, spec)).To(BeEmpty()) })
	}
}

func TestOldPartsAreNotMissed(t *testing.T) {
	edited := generated(34, container)
	delete(crdtest.Properties(edited, "lifecycle", "preStop"), "sleep")
	job := generated(29, "Job spec")
	crdtest.Properties(job)["template"] = crdtest.Template(29)
	reference := object(fields{"apiGroup": text(), "kind": text(), "name": text(), "namespace": text()})
	for want, spec := range map[string]fields{
		"spec.compute.claims":                         {"compute": generated(25, resources), "ref": reference},
		"spec.resizePolicy":                           crdtest.Properties(plus(plus(generated(24, container), "restartPolicy"), "own")),
		"spec.subset.securityContext.appArmorProfile": {"subset": without(generated(29, container), "ports")},
		"spec.roles.*.spec.hostUsers":                 {"roles": fields{"type": "object", "additionalProperties": crdtest.Template(24)}},
		"spec.pasted.trafficDistribution":             {"pasted": generated(29, "Service spec"), "pod": generated(34, "pod.spec")},
		"spec.edited.lifecycle.preStop.sleep":         {"edited": edited},
		"spec.claim.spec.volumeAttributesClassName":   {"claim": object(fields{"spec": generated(28, claim)})},
		"spec.spread.minDomains":                      {"spread": plus(generated(23, "pod.spec.topologySpreadConstraints[*]"), "own")},
		"spec.job.successPolicy":                      {"job": job},
	} {
		t.Run(want, func(t *testing.T) { g := NewWithT(t); g.Expect(gapsOf(g, spec)).To(ContainElement(want)) })
	}
}
