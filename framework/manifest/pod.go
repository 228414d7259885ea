package manifest

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// PodOf makes the Pod that a workload's controller would, under the workload's name.
func PodOf(workload *unstructured.Unstructured) *unstructured.Unstructured {
	kind, _ := WorkloadKind(workload)
	template, _, _ := unstructured.NestedMap(workload.Object, podFields(kind)...)
	spec, _ := template["spec"].(map[string]any)
	pod := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Pod", "spec": spec}}
	if metadata, isMap := template["metadata"].(map[string]any); isMap {
		pod.Object["metadata"] = metadata
	}
	pod.SetName(workload.GetName())

	// The server looks these up for a Pod, though not for a template, and the test cluster lacks them.
	delete(spec, "priorityClassName")
	delete(spec, "runtimeClassName")
	if name, _ := spec["serviceAccountName"].(string); name == "" && spec["serviceAccount"] != nil {
		spec["serviceAccountName"] = spec["serviceAccount"]
	}

	for _, claim := range listAt(workload, []string{"spec", "volumeClaimTemplates"}) {
		fields, _ := claim.(map[string]any)
		name, _, _ := unstructured.NestedString(fields, "metadata", "name")
		others := slices.DeleteFunc(listAt(pod, []string{"spec", "volumes"}), func(volume any) bool {
			fields, _ := volume.(map[string]any)
			return fields["name"] == name
		})
		spec["volumes"] = append(others, map[string]any{"name": name, "persistentVolumeClaim": map[string]any{"claimName": name + "-" + workload.GetName() + "-0"}})
	}
	AsFixture(pod)
	return pod
}
