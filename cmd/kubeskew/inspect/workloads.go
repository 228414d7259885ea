package inspect

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

// A workload is one of the team's objects: of a kind that is searched, or a custom resource with pod templates.
type workload struct {
	kind   fixtures.Kind
	object *unstructured.Unstructured
	// podSpecs are set for a custom resource, whose kind is zero.
	podSpecs []fieldpath.Path
}

func isSearched(name string) bool {
	return slices.ContainsFunc(fixtures.WorkloadsAndService(), func(kind fixtures.Kind) bool { return kind.Name == name })
}

// addWorkloads also names the objects that have containers, but no pod template.
func (t *targets) addWorkloads(o Options) (others []string, err error) {
	for _, path := range o.Workloads {
		survey, err := t.explore(path)
		if err != nil {
			return nil, err
		}
		before := len(t.team) + len(t.removed)
		for _, found := range objectsToApply(survey) {
			object := found.Unstructured
			t.noteIfRemoved(object, found.File, o.K8s.Minor)
			if w, isSearchable := asWorkload(object); isSearchable {
				t.team = append(t.team, w)
			} else if len(containersOf(object)) > 0 {
				others = append(others, describe(object))
			}
		}
		t.skipped = append(t.skipped, survey.Skipped...)
		if len(t.team)+len(t.removed) == before {
			return nil, survey.Lacks(path, "is a workload, such as a Deployment, or a Service")
		}
	}
	return others, nil
}

func asWorkload(object *unstructured.Unstructured) (workload, bool) {
	kind, isWorkload := manifest.WorkloadKind(object)
	if isWorkload || object.GroupVersionKind() == kind.GVK && isSearched(kind.Name) {
		return workload{kind: kind, object: object}, true
	}
	podSpecs := podSpecsIn(object)
	return workload{object: object, podSpecs: podSpecs}, len(podSpecs) > 0
}

// podSpecsIn finds a custom resource's, such as a Rollout's spec.template.spec. The resource's own spec is none, even if
// it has containers: its other fields, such as resources, may mean something else than in a pod.
func podSpecsIn(object *unstructured.Unstructured) (paths []fieldpath.Path) {
	root := fieldpath.Match{Path: fieldpath.Fields("spec"), Value: object.Object["spec"]}
	fieldpath.Walk(root, fieldpath.NoKeys, func(place fieldpath.Match) bool {
		fields, _ := place.Value.(map[string]any)
		name := place.Path.Last().Name
		isPodSpec := len(place.Path) > 1 && (name == "spec" || name == "podSpec") && len(itemsOf(fields["containers"])) > 0
		if isPodSpec {
			paths = append(paths, slices.Clone(place.Path))
		}
		return !isPodSpec
	})
	return paths
}

func describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + path.Join(object.GetNamespace(), object.GetName())
}

// A workloadIndex lists the workloads that have a field of some name, at any depth.
// It spares most of them the search for each of the catalogue's fields.
type workloadIndex map[string][]workload

func indexByFieldName(team []workload) workloadIndex {
	index := workloadIndex{}
	for _, w := range team {
		names := map[string]bool{}
		fieldpath.Walk(fieldpath.Match{Value: w.object.Object}, fieldpath.NoKeys, func(place fieldpath.Match) bool {
			if len(place.Path) > 0 {
				names[place.Path.Last().Name] = true
			}
			return true
		})
		for name := range names {
			index[name] = append(index[name], w)
		}
	}
	return index
}

func (index workloadIndex) usersOf(field Field) (users []workload) {
	generic := fieldpath.MustParse(field.Path)
	for _, w := range index[generic.Last().Name] {
		isSetAt := func(path fieldpath.Path) bool {
			return slices.ContainsFunc(fieldpath.Find(w.object.Object, path, fieldpath.NoKeys), isSet)
		}
		if slices.ContainsFunc(w.placesOf(field, generic), isSetAt) {
			users = append(users, w)
		}
	}
	return users
}

// placesOf gives the workload's own paths for a field, whose parsed path is generic.
func (w workload) placesOf(field Field, generic fieldpath.Path) (places []fieldpath.Path) {
	if path, applies := w.kind.Resolve(generic); applies && field.isIn(w.kind) {
		return []fieldpath.Path{path}
	}
	for _, podSpec := range w.podSpecs {
		if path, isInPod := generic.Rebase(fieldpath.Fields("pod", "spec"), podSpec); isInPod {
			places = append(places, path)
		}
	}
	return places
}

func namesOf(some []workload) (names []string) {
	for _, w := range some {
		names = append(names, describe(w.object))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// exposes says that an add-on can reach a field of the workload, in it or in an object made from it. The right to
// create counts for Jobs, which tools do make from CronJobs, but not for Pods and ReplicaSets.
func (w workload) exposes(field Field, may access.Access) bool {
	namespace := w.object.GetNamespace()
	switch {
	case w.podSpecs != nil && may.MakesPodsFrom(w.object.GroupVersionKind().Group, namespace):
		return true
	case may.Reaches(w.kind.Name, namespace, w.object.GetName()):
		return true
	case w.kind.Name == "CronJob" && (field.Kind == "" || strings.Contains(field.Path, ".jobTemplate.")) && may.Reaches("Job", namespace, ""):
		return true
	}
	may = may.LessCreating()
	mayHaveReplicaSets := w.kind.Name == "Deployment" || w.podSpecs != nil
	return field.Kind == "" && (may.Reaches("Pod", namespace, "") || mayHaveReplicaSets && may.Reaches("ReplicaSet", namespace, ""))
}

// isSet passes over the empty values that charts and dumps are full of. An empty selector, though, selects everything.
func isSet(place fieldpath.Match) bool {
	switch place.Value.(type) {
	case map[string]any, []any:
		return reflect.ValueOf(place.Value).Len() > 0 || strings.HasSuffix(place.Path[len(place.Path)-1].Name, "namespaceSelector")
	}
	return place.Value != nil
}
