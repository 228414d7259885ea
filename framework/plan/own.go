package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile/secret"
)

const ownPrefix = "preserve.own."

// Own is one of the user's own fixtures.
type Own struct {
	Check  *fixtures.Check
	Object map[string]any
}

// IsOwn says whether a check is one of the user's own fixtures.
func IsOwn(checkID string) bool { return strings.HasPrefix(checkID, ownPrefix) }

// AddOwn adds one of the user's own fixtures, and its check.
func (p *Plan) AddOwn(object *unstructured.Unstructured) {
	p.Secrets = p.Secrets.With(secret.In(object.Object)...)
	id := ownPrefix + object.GetName()
	taken := func(own Own) bool { return own.Check.ID == id && own.Object["kind"] == object.GetKind() }
	for namesakes := 2; slices.ContainsFunc(p.Own, taken); namesakes++ {
		id = fmt.Sprintf("%s%s_%d", ownPrefix, object.GetName(), namesakes) // no object's name has an underscore
	}
	p.Own = append(p.Own, Own{&fixtures.Check{ID: id, Title: "Your own " + object.GetName() + " comes through whole"}, object.Object})
}

// Fixture builds the object that carries these checks. One of the user's own comes alone.
func (p *Plan) Fixture(kind fixtures.Kind, name, namespace string, checks []*fixtures.Check) fixtures.Fixture {
	if len(checks) != 1 || !IsOwn(checks[0].ID) {
		return fixtures.Build(kind, name, namespace, checks)
	}
	own := p.Own[slices.IndexFunc(p.Own, func(own Own) bool { return own.Check == checks[0] })]
	object := (&unstructured.Unstructured{Object: own.Object}).DeepCopy()
	object.SetName(name)
	object.SetNamespace(namespace)
	if fieldpath.Get(object.Object, fieldpath.Fields("metadata", "labels", "app")) == nil {
		fieldpath.Set(object.Object, fieldpath.Fields("metadata", "labels", "app"), name)
	}
	if kind.HasPod {
		// As with our own fixtures, no node may run it.
		selector := kind.PodPath.With(fieldpath.Fields("spec", "nodeSelector")...)
		unmatched, _ := fieldpath.Get(fixtures.Build(kind, name, namespace, nil).Object.Object, selector).(map[string]any)
		for label, value := range unmatched {
			fieldpath.Set(object.Object, selector.With(fieldpath.Field(label)), value)
		}
	}

	part := fixtures.Part{Check: checks[0], Values: fieldpath.Leaves(fieldpath.Match{Value: object.Object}, kind.ListKeys)}
	for _, leaf := range part.Values {
		if field := kind.NewerField(leaf.Path); field != nil && !slices.ContainsFunc(part.Fields, field.HasPrefix) {
			part.Fields = append(part.Fields, field)
		}
	}
	return fixtures.Fixture{Object: object, Parts: []fixtures.Part{part}}
}
