package manifest

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile/yamlfile"
)

// Workloads reads a user's own manifests as fixtures. It keeps the workload
// kinds, without what a cluster wrote into them. Each path must have one.
// others are the objects of other kinds that hold a pod, which a user may expect to be tested.
func Workloads(paths []string) (workloads, others []*unstructured.Unstructured, err error) {
	for _, path := range paths {
		objects, err := Read(path)
		if err != nil {
			return nil, nil, err
		}
		before := len(workloads)
		for _, object := range objects {
			kind, isWorkload := WorkloadKind(object)
			if meant, found := misspeltKind(object); found {
				return nil, nil, fmt.Errorf("%s: %q has the unknown kind %q; did you mean %q?", path, object.GetName(), object.GetKind(), meant)
			}
			if !isWorkload && holdsPod(object) {
				others = append(others, object)
			}
			// A kustomize patch names a workload too, but is not a whole one.
			if !isWorkload || len(listAt(object, append(podFields(kind), "spec", "containers"))) == 0 {
				continue
			}
			if object.GroupVersionKind() != kind.GVK {
				return nil, nil, fmt.Errorf("%s: %s %q is %s; change it to %s", path, kind.Name, object.GetName(), object.GetAPIVersion(), kind.GVK.GroupVersion())
			}
			if err := stripClusterState(object, kind); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", path, err)
			}
			workloads = append(workloads, object)
		}
		if len(workloads) == before {
			return nil, nil, fmt.Errorf("%s: none of its %d objects is a workload with containers, such as a Pod or a Deployment", path, len(objects))
		}
	}
	return workloads, others, nil
}

func holdsPod(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(fieldpath.Leaves(fieldpath.Match{Value: object.Object["spec"]}, fieldpath.NoKeys), func(leaf fieldpath.Match) bool {
		last := len(leaf.Path) - 1
		return last >= 2 && leaf.Path[last-2].Name == "containers" && leaf.Path[last-1].Kind == fieldpath.IndexStep
	})
}

// WorkloadKind recognises an object that runs pods, in any version of its API.
func WorkloadKind(object *unstructured.Unstructured) (fixtures.Kind, bool) {
	kind, known := fixtures.KindNamed(object.GetKind())
	group := object.GroupVersionKind().Group
	return kind, known && kind.HasPod && (group == kind.GVK.Group || group == "extensions")
}

// misspeltKind keeps a typo from passing as one of the other kinds, untested.
func misspeltKind(object *unstructured.Unstructured) (meant string, found bool) {
	var names []string
	for _, kind := range fixtures.Workloads() {
		if kind.GVK.GroupVersion().String() == object.GetAPIVersion() {
			names = append(names, kind.Name)
		}
	}
	meant, found = yamlfile.Nearest(object.GetKind(), names)
	return meant, found && meant != object.GetKind()
}

var (
	serverMetadata = []string{
		"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers", "generateName",
		"generation", "managedFields", "namespace", "ownerReferences", "resourceVersion", "selfLink", "uid",
	}
	serverAnnotations = []string{
		"batch.kubernetes.io/job-tracking", "deployment.kubernetes.io/desired-replicas",
		"deployment.kubernetes.io/max-replicas", "deployment.kubernetes.io/revision",
		"deprecated.daemonset.template.generation", "kubectl.kubernetes.io/last-applied-configuration",
		"kubernetes.io/config.mirror",
	}
	jobLabels = []string{"batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name", "controller-uid", "job-name"}
	// A Pod gets these from the scheduler, admission or kubectl debug, and cannot be created with them.
	serverPodFields = []string{"ephemeralContainers", "nodeName", "overhead", "preemptionPolicy", "priority"}
)

func stripClusterState(object *unstructured.Unstructured, kind fixtures.Kind) error {
	if object.GetName() == "" {
		object.SetName(strings.TrimRight(object.GetGenerateName(), "-."))
	}
	if object.GetName() == "" {
		return fmt.Errorf("a %s has no metadata.name", kind.Name)
	}
	remove := func(parent, names []string) {
		for _, name := range names {
			unstructured.RemoveNestedField(object.Object, append(slices.Clone(parent), name)...)
		}
	}
	delete(object.Object, "status")
	remove([]string{"metadata"}, serverMetadata)
	remove([]string{"metadata", "annotations"}, serverAnnotations)
	remove(append(podFields(kind), "metadata"), []string{"creationTimestamp"})
	manualSelector, _, _ := unstructured.NestedBool(object.Object, "spec", "manualSelector")
	switch {
	case kind.Name == "Job" && !manualSelector:
		remove([]string{"spec"}, []string{"selector"})
		remove([]string{"metadata", "labels"}, jobLabels)
		remove([]string{"spec", "template", "metadata", "labels"}, jobLabels)
	case kind.Name == "Pod":
		remove([]string{"spec"}, serverPodFields)
		spec, _ := object.Object["spec"].(map[string]any)
		removeTokenVolume(spec, "volumes")
		for _, container := range slices.Concat(listAt(object, []string{"spec", "containers"}), listAt(object, []string{"spec", "initContainers"})) {
			fields, _ := container.(map[string]any)
			removeTokenVolume(fields, "volumeMounts")
		}
	}
	return nil
}

func removeTokenVolume(parent map[string]any, key string) {
	items, _ := parent[key].([]any)
	items = slices.DeleteFunc(items, func(item any) bool {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		return strings.HasPrefix(name, "kube-api-access-")
	})
	if len(items) == 0 {
		delete(parent, key)
	} else {
		parent[key] = items
	}
}

func podFields(kind fixtures.Kind) (names []string) {
	for _, step := range kind.PodPath {
		names = append(names, step.Name)
	}
	return names
}

func listAt(object *unstructured.Unstructured, fields []string) []any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, fields...)
	items, _ := value.([]any)
	return items
}
