package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const (
	// mostPods is how many pending pods one of the user's workloads may ask for. Some custom resources refuse fewer.
	mostPods   = int64(3)
	noSuchNode = "kubeskew-no-such-node"
)

// selectNoNode gives a pod the node selector of our own fixtures, which no node matches.
func selectNoNode(object map[string]any, podSpec fieldpath.Path) {
	pod, _ := fixtures.KindNamed("Pod")
	unmatched, _, _ := unstructured.NestedStringMap(fixtures.Build(pod, "", "", nil).Object.Object, "spec", "nodeSelector")
	for label, value := range unmatched {
		fieldpath.Set(object, podSpec.With(fieldpath.Fields("nodeSelector", label)...), value)
	}
}

// keepFromRunning leaves a cluster's controllers nothing to run or provision for one of the user's own
// fixtures. It changes values, and takes away no field but a claim's volumeName.
func keepFromRunning(object map[string]any, namespace string) {
	for _, podSpec := range podSpecsIn(object) {
		selectNoNode(object, podSpec)
		// A pod that names its node needs no scheduler.
		nodeName := podSpec.With(fieldpath.Field("nodeName"))
		if name, _ := fieldpath.Get(object, nodeName).(string); name != "" {
			fieldpath.Set(object, nodeName, noSuchNode)
		}
		detachClaims(object, podSpec.With(fieldpath.MustParse("volumes[*].ephemeral.volumeClaimTemplate.spec")...), namespace)
		for depth := range podSpec {
			around := podSpec[:depth]
			limit(object, around.With(fieldpath.Field("replicas")))
			limit(object, around.With(fieldpath.Field("parallelism")))
			detachClaims(object, around.With(fieldpath.MustParse("volumeClaimTemplates[*].spec")...), namespace)
		}
	}
}

// podSpecsIn finds a Pod's spec, and that of each pod template, in custom resources too.
func podSpecsIn(object map[string]any) (specs []fieldpath.Path) {
	if object["apiVersion"] == "v1" && object["kind"] == "Pod" {
		return []fieldpath.Path{fieldpath.Fields("spec")}
	}
	root := fieldpath.Match{Path: fieldpath.Fields("spec"), Value: object["spec"]}
	for _, leaf := range fieldpath.Leaves(root, fieldpath.NoKeys) {
		for at := 2; at < len(leaf.Path); at++ {
			spec := leaf.Path[:at]
			isPodSpec := spec[at-1].Name == "spec" && leaf.Path[at].Name == "containers"
			if isPodSpec && !slices.ContainsFunc(specs, spec.HasPrefix) {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

func limit(object map[string]any, count fieldpath.Path) {
	var asked int64
	switch number := fieldpath.Get(object, count).(type) {
	case int64:
		asked = number
	case float64:
		asked = int64(number)
	}
	if asked > mostPods {
		fieldpath.Set(object, count, mostPods)
	}
}

// detachClaims keeps claims from getting a volume. The class that is named after the run's namespace has no provisioner.
func detachClaims(object map[string]any, claimSpecs fieldpath.Path, namespace string) {
	for _, claim := range fieldpath.Find(object, claimSpecs, fieldpath.NoKeys) {
		if spec, isMap := claim.Value.(map[string]any); isMap {
			spec["storageClassName"] = namespace
			delete(spec, "volumeName")
		}
	}
}
