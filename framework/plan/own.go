package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

const ownPrefix = "preserve.own."

// Own is one of the user's own fixtures: a sample of the profile's, or an object of --fixtures.
type Own struct {
	Check *fixtures.Check
	// StatusCheck is set if the object has a status.
	StatusCheck *fixtures.Check
	Kind        string
	Object      map[string]any
}

// IsOwn says whether a check is one of the user's own fixtures.
func IsOwn(checkID string) bool { return strings.HasPrefix(checkID, ownPrefix) }

// KindName is how profiles and reports name a kind. The group is added if the catalogue has another kind of that name.
func KindName(gvk schema.GroupVersionKind) string {
	if kind, known := fixtures.KindNamed(gvk.Kind); known && kind.GVK.Group != gvk.Group {
		return gvk.GroupKind().String()
	}
	return gvk.Kind
}

// Kind finds a kind in the catalogue, or among the user's own fixtures.
// A sampled kind has only its name and GVK until a server is asked.
func (p *Plan) Kind(name string) fixtures.Kind {
	kind, known := fixtures.KindNamed(name)
	if own := p.firstOwn(name); !known && own != nil {
		return fixtures.Kind{Name: name, GVK: (&unstructured.Unstructured{Object: own.Object}).GroupVersionKind(), Sampled: true}
	}
	return kind
}

func (p *Plan) firstOwn(kind string) *Own {
	if at := slices.IndexFunc(p.Own, func(own Own) bool { return own.Kind == kind }); at >= 0 {
		return &p.Own[at]
	}
	return nil
}

// AddOwn adds one of the user's own fixtures, and its checks.
func (p *Plan) AddOwn(object *unstructured.Unstructured) error {
	own, name := Own{Kind: KindName(object.GroupVersionKind()), Object: object.Object}, object.GetName()
	if tested := p.Kind(own.Kind).GVK; !tested.Empty() && tested != object.GroupVersionKind() {
		return fmt.Errorf("%s %q is %s, and one run tests one version of a kind; change it to %s", own.Kind, name, object.GetAPIVersion(), tested.GroupVersion())
	}
	// The ID becomes a Ginkgo label, which allows fewer characters than some object names.
	base := ownPrefix + unfitForID.ReplaceAllString(name, "-")
	id := base
	taken := func(other Own) bool { return other.Check.ID == id && other.Kind == own.Kind }
	for namesakes := 2; slices.ContainsFunc(p.Own, taken); namesakes++ {
		id = fmt.Sprintf("%s_%d", base, namesakes)
	}
	own.Check = &fixtures.Check{ID: id, Title: "Your own " + name + " comes through whole"}
	if status, _ := object.Object["status"].(map[string]any); len(status) > 0 {
		own.StatusCheck = &fixtures.Check{ID: id + "_status", Title: "The status of your own " + name + " comes through whole", InStatus: true}
	}
	p.Own = append(p.Own, own)
	return nil
}

var unfitForID = regexp.MustCompile(`[^A-Za-z0-9.-]+`)

// Fixture builds the object that carries these checks. One of the user's own comes alone.
// The control of a sampled kind is its first sample, since we know of nothing plainer.
func (j *Job) Fixture(kind fixtures.Kind, name, namespace string, checks []*fixtures.Check) fixtures.Fixture {
	if kind.Sampled && len(checks) == 0 {
		control := j.buildOwn(j.firstOwn(kind.Name), kind, name, namespace, fixtures.Plain())
		control.Parts[0].Fields = nil
		return control
	}
	if len(checks) != 1 || !IsOwn(checks[0].ID) {
		fixture := fixtures.Build(kind, name, namespace, checks)
		if j.Profile.Type == profile.Webhook {
			fixture.MakeConvertible()
		}
		return fixture
	}
	at := slices.IndexFunc(j.Own, func(own Own) bool { return own.Check == checks[0] || own.StatusCheck == checks[0] })
	return j.buildOwn(&j.Own[at], kind, name, namespace, checks[0])
}

func (j *Job) buildOwn(own *Own, kind fixtures.Kind, name, namespace string, check *fixtures.Check) fixtures.Fixture {
	object := &unstructured.Unstructured{Object: fixtures.Copy(own.Object, strings.NewReplacer("${case}", name, "${namespace}", namespace))}
	if object.SetName(name); !kind.ClusterScoped {
		object.SetNamespace(namespace)
	}
	if !check.InStatus {
		delete(object.Object, "status")
	}
	if fieldpath.Get(object.Object, fieldpath.Fields("metadata", "labels", "app")) == nil {
		fieldpath.Set(object.Object, fieldpath.Fields("metadata", "labels", "app"), name)
	}
	if j.Cluster.HasControllers {
		keepFromRunning(object.Object, namespace)
	} else if kind.HasPod {
		selectNoNode(object.Object, kind.PodSpec()) // a copy of the fixture is known by it
	}

	part := fixtures.Part{Check: check, Values: fieldpath.Leaves(fieldpath.Match{Value: object.Object}, kind.ListKeys)}
	for _, leaf := range part.Values {
		// Leaves come in order, so those of one field stand together.
		if field, last := kind.NewerField(leaf.Path), len(part.Fields)-1; field != nil && (last < 0 || !field.HasPrefix(part.Fields[last])) {
			part.Fields = append(part.Fields, field)
		}
	}
	return fixtures.Fixture{Object: object, Parts: []fixtures.Part{part}}
}
