package timeline

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Events are matched to objects by name and owner, never by time: retries for one fixture go on during the next.

type objectKey struct {
	resource        schema.GroupResource
	namespace, name string
}

func keyOf(resource schema.GroupResource, meta record.Meta) objectKey {
	return objectKey{resource, meta.Namespace, cmp.Or(meta.Name, meta.GenerateName)}
}

// find returns the log of a fixture, of a child, or of an object that has been seen before. Otherwise it is nil.
func (l *Log) find(resource schema.GroupResource, meta record.Meta) *objectLog {
	key := keyOf(resource, meta)
	if fixture := l.fixtureAt(key); fixture != nil {
		return fixture.self
	}
	known := l.objects[key]
	// An owner may be added to an object later, so only a child's place is final.
	if known != nil && !known.isUnlisted() {
		return known
	}
	for _, parent := range l.parents[resource] {
		if rule := parent.childRuleFor(key, meta.OwnerReferences); rule != nil {
			child := &objectLog{fixture: parent, childRule: rule, kind: rule.Kind, resource: rule.Kind.GVR}
			child.namespace, child.name = key.namespace, key.name
			parent.children = append(parent.children, child)
			l.objects[key] = child
			return child
		}
	}
	return known
}

func (l *Log) fixtureAt(key objectKey) *fixtureLog {
	fixture := l.byName[key.name]
	if dash := strings.LastIndex(key.name, "-"); fixture == nil && dash >= 0 {
		// The server may have made up the end of the name.
		if generated := l.byName[key.name[:dash]]; generated != nil && generated.Generated {
			fixture = generated
		}
	}
	inOurNamespace := key.namespace == l.timeline.Namespace || key.namespace == ""
	if fixture == nil || !inOurNamespace || fixture.Resource.GroupResource() != key.resource {
		return nil
	}
	return fixture
}

func (f *fixtureLog) childRuleFor(key objectKey, owners []metav1.OwnerReference) *ChildRule {
	isOwner := func(owner metav1.OwnerReference) bool { return owner.Name == f.Name && owner.Kind == f.Kind }
	for _, rule := range f.profile.ChildRules {
		if rule.Kind.GVR.GroupResource() != key.resource || key.name == "" {
			continue
		}
		if rule.nameGlob == "" && slices.ContainsFunc(owners, isOwner) {
			return rule
		}
		if rule.nameGlob != "" && fieldpath.Glob(rule.nameGlob, key.name) {
			return rule
		}
	}
	return nil
}

// objectFor is find, and begins a log for an object that the profile does not list.
func (l *Log) objectFor(resource schema.GroupVersionResource, meta record.Meta, content record.JSON) *objectLog {
	if object := l.find(resource.GroupResource(), meta); object != nil {
		return object
	}
	key := keyOf(resource.GroupResource(), meta)
	object := &objectLog{resource: resource, namespace: key.namespace, name: key.name}
	if kind, isKnown := fixtures.KindOf(key.resource); isKnown {
		object.kind = kind
	} else {
		object.kind = l.sampledKinds[key.resource]
	}
	if controller, isControlled := l.controllingWorkload(meta); isControlled {
		object.controller = &controller
	}
	l.objects[key] = object
	l.unlisted = append(l.unlisted, object)

	clues := [][]byte{[]byte(key.name)}
	for _, owner := range meta.OwnerReferences {
		clues = append(clues, []byte(owner.Name))
	}
	if object.kind.Name != "" {
		clues = append(clues, content) // a copy has the fixture's labels
	}
	if object.fixture = l.fixtureNamedIn(clues); object.fixture != nil {
		object.fixture.related = append(object.fixture.related, object)
	}
	return object
}

// fixtureNamedIn relies on the driver's names, of which none is a part of another.
func (l *Log) fixtureNamedIn(texts [][]byte) *fixtureLog {
	for _, text := range texts {
		for _, fixture := range l.fixtures {
			if bytes.Contains(text, []byte(fixture.Name)) {
				return fixture
			}
		}
	}
	return nil
}

// addCollectionDeletion goes by the request's selectors, since the server does not say which objects it deleted.
func (l *Log) addCollectionDeletion(sent request) {
	for _, fixture := range l.fixtures {
		if fixture.isCoveredBy(sent.Request) {
			fixture.self.addDeletion(sent)
		}
	}
}

// isCoveredBy says that a request for a collection includes the fixture.
func (f *fixtureLog) isCoveredBy(sent *record.Request) bool {
	inOurNamespace := sent.Namespace == f.log.timeline.Namespace || sent.Namespace == ""
	if !inOurNamespace || sent.Resource.GroupResource() != f.Resource.GroupResource() || len(f.self.revisions) == 0 {
		return false
	}
	_, rawQuery, _ := strings.Cut(sent.URL, "?")
	query, _ := url.ParseQuery(rawQuery) // the server read it too
	byLabels, labelErr := labels.Parse(query.Get("labelSelector"))
	byFields, fieldErr := fields.ParseSelector(query.Get("fieldSelector"))
	if labelErr != nil || fieldErr != nil {
		return false
	}
	object := unstructured.Unstructured{Object: f.self.lastRevision().object()}
	values := fields.Set{}
	for _, requirement := range byFields.Requirements() {
		if value := fieldpath.Get(object.Object, fieldpath.Fields(strings.Split(requirement.Field, ".")...)); value != nil {
			values[requirement.Field] = fmt.Sprint(value)
		}
	}
	return byLabels.Matches(labels.Set(object.GetLabels())) && byFields.Matches(values)
}
