package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Fixtures explores a user's own manifests. An object that cannot be a fixture is skipped in a folder, and an error in a file.
func Fixtures(path string) (*Survey, error) {
	s, err := Explore(path)
	if err != nil {
		return nil, err
	}
	all := s.Objects
	s.Objects = nil
	for _, found := range all {
		kind, isWorkload := WorkloadKind(found.Unstructured)
		switch fault := unfitAsFixture(found.Unstructured); {
		case isWorkload && len(listAt(found.Unstructured, append(podFields(kind), "spec", "containers"))) == 0:
			s.skip(found.File, nil, fmt.Sprintf("the %s %q has no containers", kind.Name, found.GetName()))
		case fault == "":
			s.Objects = append(s.Objects, found)
		case s.IsFolder:
			s.skip(found.File, nil, fault)
		default:
			return nil, fmt.Errorf("%s: %s", found.File, fault)
		}
	}
	if !slices.ContainsFunc(s.Objects, func(found Found) bool { return mayBeFixture(found.Unstructured) }) {
		return nil, s.Lacks(path, "is a workload with containers, such as a Pod or a Deployment, or a custom resource")
	}
	return s, nil
}

func unfitAsFixture(object *unstructured.Unstructured) (fault string) {
	meant, misspelt := misspeltKind(object)
	switch kind, isWorkload := WorkloadKind(object); {
	case misspelt:
		return fmt.Sprintf("%q has the unknown kind %q; did you mean %q?", object.GetName(), object.GetKind(), meant)
	case isWorkload && object.GroupVersionKind() != kind.GVK:
		return fmt.Sprintf("%s %q is %s; change it to %s", kind.Name, object.GetName(), object.GetAPIVersion(), kind.GVK.GroupVersion())
	case isWorkload && object.GetName()+object.GetGenerateName() == "":
		return fmt.Sprintf("a %s has no metadata.name", kind.Name)
	}
	return ""
}

func mayBeFixture(object *unstructured.Unstructured) bool {
	_, isWorkload := WorkloadKind(object)
	return isWorkload || strings.Contains(object.GroupVersionKind().Group, ".")
}

// HoldsPod says that an object of any kind has a list of containers in its spec.
func HoldsPod(object *unstructured.Unstructured) bool {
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

// misspeltKind finds the workload kind that a typo stands for. Otherwise the object would be skipped as some other kind.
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

// AsFixture takes out what a cluster wrote into an object, except its status. One that has no name yet is named after its kind.
func AsFixture(object *unstructured.Unstructured) {
	if name := cmp.Or(object.GetName(), strings.TrimRight(object.GetGenerateName(), "-.")); name == "" || name == "${case}" {
		object.SetName(strings.ToLower(object.GetKind()))
	} else {
		object.SetName(name)
	}
	remove := func(parent, names []string) {
		for _, name := range names {
			unstructured.RemoveNestedField(object.Object, append(slices.Clone(parent), name)...)
		}
	}
	remove([]string{"metadata"}, serverMetadata)
	remove([]string{"metadata", "annotations"}, serverAnnotations)
	kind, isWorkload := WorkloadKind(object)
	if !isWorkload {
		return
	}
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
