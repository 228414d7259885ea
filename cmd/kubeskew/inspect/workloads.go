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

// A workload is one of the team's objects, of a kind that is searched.
type workload struct {
	kind   fixtures.Kind
	object *unstructured.Unstructured
}

func isSearched(name string) bool {
	return slices.ContainsFunc(fixtures.WorkloadsAndService(), func(kind fixtures.Kind) bool { return kind.Name == name })
}

// addWorkloads also names the objects that have containers but are of some other kind.
func (t *targets) addWorkloads(paths []string) (others []string, err error) {
	for _, path := range paths {
		survey, err := manifest.Explore(path)
		if err != nil {
			return nil, err
		}
		before := len(t.team)
		for _, object := range objectsToApply(survey) {
			kind, isWorkload := manifest.WorkloadKind(object)
			if isWorkload || object.GroupVersionKind() == kind.GVK && isSearched(kind.Name) {
				t.team = append(t.team, workload{kind, object})
			} else if len(containersOf(object)) > 0 {
				others = append(others, describe(object))
			}
		}
		if t.skipped = append(t.skipped, survey.Skipped...); len(t.team) == before {
			return nil, survey.Lacks(path, "is a workload, such as a Deployment, or a Service")
		}
	}
	return others, nil
}

func describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + path.Join(object.GetNamespace(), object.GetName())
}

func usersOf(field Field, team []workload) (users []workload) {
	generic := fieldpath.MustParse(field.Path)
	for _, w := range team {
		absolute, applies := w.kind.Resolve(generic)
		if applies && field.isIn(w.kind) && slices.ContainsFunc(fieldpath.Find(w.object.Object, absolute, fieldpath.NoKeys), isSet) {
			users = append(users, w)
		}
	}
	return users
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
	case may.Reaches(w.kind.Name, namespace, w.object.GetName()):
		return true
	case w.kind.Name == "CronJob" && (field.Kind == "" || strings.Contains(field.Path, ".jobTemplate.")) && may.Reaches("Job", namespace, ""):
		return true
	}
	may = may.LessCreating()
	return field.Kind == "" && (may.Reaches("Pod", namespace, "") || w.kind.Name == "Deployment" && may.Reaches("ReplicaSet", namespace, ""))
}

// isSet passes over the empty values that charts and dumps are full of. An empty selector, though, selects everything.
func isSet(place fieldpath.Match) bool {
	switch place.Value.(type) {
	case map[string]any, []any:
		return reflect.ValueOf(place.Value).Len() > 0 || strings.HasSuffix(place.Path[len(place.Path)-1].Name, "namespaceSelector")
	}
	return place.Value != nil
}
