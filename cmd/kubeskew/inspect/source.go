package inspect

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

// A source is the cluster, or all the manifests: RBAC in one file counts for a workload in another.
type source struct {
	name  string
	index *access.Index
	// runners are the objects that have containers.
	runners []*unstructured.Unstructured
}

// add says whether the object has containers.
func (s *source) add(object *unstructured.Unstructured) (runs bool) {
	s.index.Add(object)
	if runs = len(containersOf(object)) > 0; runs {
		s.runners = append(s.runners, object)
	}
	return runs
}

func (t *targets) skip(from *source, skipped manifest.Skipped) {
	if t.skipped = append(t.skipped, skipped); skipped.MayGrant && !slices.Contains(from.index.Gaps, skippedGrants) {
		from.index.Gaps = append(from.index.Gaps, skippedGrants)
	}
}

const skippedGrants = "some of what was skipped may hold RBAC or webhooks"

// addRunners queues the images of a source. A cluster is full of applications, whose images are left alone.
func (t *targets) addRunners(s *source, o Options) {
	for _, object := range s.runners {
		may := s.accessOf(object)
		if s.index.Live && !may.Own && may.Class() == access.None {
			t.applications++
			continue
		}
		for _, container := range containersOf(object) {
			name := describe(object) + ", container " + container.Name
			t.addReference(container.Image, start{name, addOnOf(object), container.Container, may}, o)
		}
	}
	unserved := s.index.Unserved()
	for _, name := range slices.Sorted(maps.Keys(unserved)) {
		t.programs = append(t.programs, program{Tool: Tool{
			AddOn:  "other webhooks",
			Target: "the webhook " + name, Status: CannotTell, Why: "no workload in " + s.name + " serves it", Access: unserved[name],
		}})
	}
}

func (s *source) accessOf(object *unstructured.Unstructured) access.Access {
	kind, isWorkload := manifest.WorkloadKind(object)
	if !isWorkload {
		return access.Unseen("an operator makes the pods of a " + object.GetKind())
	}
	template, _ := fieldpath.Get(object.Object, kind.PodPath).(map[string]any)
	text := func(field string) string {
		value, _, _ := unstructured.NestedString(template, "spec", field)
		return value
	}
	return s.index.Of(access.Pod{
		Namespace: object.GetNamespace(), Account: cmp.Or(text("serviceAccountName"), text("serviceAccount"), "default"),
		Labels: (&unstructured.Unstructured{Object: template}).GetLabels(),
	})
}
