package inspect

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile/manifest"
)

// A workload is one of the team's objects, of a kind that is searched.
type workload struct {
	kind   fixtures.Kind
	object *unstructured.Unstructured
}

func isSearched(name string) bool {
	return slices.ContainsFunc(fixtures.WorkloadsAndService(), func(kind fixtures.Kind) bool { return kind.Name == name })
}

// readWorkloads also names the objects that have containers but are of some other kind.
func readWorkloads(paths []string) (team []workload, others []string, err error) {
	for _, file := range paths {
		objects, err := manifest.Read(file)
		if err != nil {
			return nil, nil, err
		}
		before := len(team)
		for _, object := range objects {
			kind, isWorkload := manifest.WorkloadKind(object)
			if isWorkload || object.GroupVersionKind() == kind.GVK && isSearched(kind.Name) {
				team = append(team, workload{kind, object})
			} else if len(containersIn(object.Object["spec"])) > 0 {
				others = append(others, describe(object))
			}
		}
		if len(team) == before {
			return nil, nil, fmt.Errorf("%s: none of its %d objects is a workload, such as a Deployment, or a Service", file, len(objects))
		}
	}
	return team, others, nil
}

func describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + path.Join(object.GetNamespace(), object.GetName())
}

func usersOf(field Field, team []workload) (names []string) {
	generic := fieldpath.MustParse(field.Path)
	for _, w := range team {
		absolute, applies := w.kind.Resolve(generic)
		if !applies || field.Kind != "" && field.Kind != w.kind.Name {
			continue
		}
		if slices.ContainsFunc(fieldpath.Find(w.object.Object, absolute, fieldpath.NoKeys), isSet) {
			names = append(names, describe(w.object))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isSet passes over the empty values that charts and dumps are full of. An empty selector, though, selects everything.
func isSet(place fieldpath.Match) bool {
	switch place.Value.(type) {
	case map[string]any, []any:
		return reflect.ValueOf(place.Value).Len() > 0 || strings.HasSuffix(place.Path[len(place.Path)-1].Name, "namespaceSelector")
	}
	return place.Value != nil
}
