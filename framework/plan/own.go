package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const ownPrefix = "preserve.own."

// IsOwn says whether a check is one of the user's own fixtures.
func IsOwn(check *fixtures.Check) bool { return strings.HasPrefix(check.ID, ownPrefix) }

func (p *Plan) ownCheck(index int) *fixtures.Check {
	object := unstructured.Unstructured{Object: p.Own[index]}
	id, namesakes := ownPrefix+object.GetName(), 1
	for _, earlier := range p.Own[:index] {
		if earlier := (unstructured.Unstructured{Object: earlier}); earlier.GetName() == object.GetName() && earlier.GetKind() == object.GetKind() {
			namesakes++
		}
	}
	if namesakes > 1 {
		id += fmt.Sprintf("_%d", namesakes) // no object's name has an underscore
	}
	return &fixtures.Check{ID: id, Title: "Your own " + object.GetName() + " comes through whole"}
}

// Fixture builds the object that carries these checks. One of the user's own comes alone.
func (p *Plan) Fixture(kind fixtures.Kind, name, namespace string, checks []*fixtures.Check) fixtures.Fixture {
	if len(checks) != 1 || !IsOwn(checks[0]) {
		return fixtures.Build(kind, name, namespace, checks)
	}
	var object *unstructured.Unstructured
	for i, own := range p.Own {
		if own["kind"] == kind.Name && p.ownCheck(i).ID == checks[0].ID {
			object = (&unstructured.Unstructured{Object: own}).DeepCopy()
		}
	}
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
		if field := NewerField(kind, leaf.Path); field != nil && !slices.ContainsFunc(part.Fields, field.HasPrefix) {
			part.Fields = append(part.Fields, field)
		}
	}
	return fixtures.Fixture{Object: object, Parts: []fixtures.Part{part}}
}

// NewerField is the topmost field on a path that the oldest library lacks, or nil.
func NewerField(kind fixtures.Kind, path fieldpath.Path) fieldpath.Path {
	for depth := 1; depth <= len(path); depth++ {
		if field, found := kind.Field(path[:depth]); found && field.Library != "" {
			return path[:depth]
		}
	}
	return nil
}
