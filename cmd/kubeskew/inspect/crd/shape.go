package crd

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A shape is a field of the catalogue, with those beneath it.
type shape struct {
	catalogue.Field
	name   string
	parent *shape
	isList bool
	fields []*shape
	// values are the enum members that it gained.
	values []catalogue.Field
	// first and last are the minors of the libraries that know it; 0 is no limit.
	first, last int
}

var (
	// envelope is no part of a shape. Generators cut it down, and people remove ephemeralContainers to save space.
	envelope = regexp.MustCompile(`(^|\.)(metadata|ephemeralContainers)($|[.\[])|(^|\.)status[.\[]|(^|Templates\[\*\]\.)status$`)
	// commonplace shapes are used all over Kubernetes, so alone they are no sign of a pod.
	commonplace = regexp.MustCompile(`(?i)(selector|expressions|matchFields|ref|strategy)($|[.\[])`)
	enumMember  = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	separator   = regexp.MustCompile(`,? (?:and|or) |, `)
)

func (s *shape) field(name string) *shape {
	if at := slices.IndexFunc(s.fields, func(f *shape) bool { return f.name == name }); at >= 0 {
		return s.fields[at]
	}
	return nil
}

// reach finds the shape at a path, and makes those on the way.
func (s *shape) reach(path fieldpath.Path) *shape {
	for _, step := range path {
		if step.Kind != fieldpath.FieldStep {
			s.isList = true
			continue
		}
		if s.field(step.Name) == nil {
			s.fields = append(s.fields, &shape{name: step.Name, parent: s})
		}
		s = s.field(step.Name)
	}
	return s
}

// hasAlways says that every library that knows the shape has this field in it.
func (s *shape) hasAlways(field *shape) bool { return field.first <= s.first && field.last == s.last }

// isLarge says that the shape has so many original fields that a schema would not have them all by chance.
func (s *shape) isLarge() bool {
	words := 0
	for _, field := range s.fields {
		if s.hasAlways(field) {
			words += wordsIn(field.name)
		}
	}
	return words >= largeShape
}

// loneShapes lists those that a schema may embed by themselves, by the name of a field that each always has.
// Of two that are alike, the pod's comes first.
var loneShapes = sync.OnceValue(func() map[string][]*shape {
	kinds := slices.DeleteFunc(fixtures.Kinds(), func(kind fixtures.Kind) bool {
		return !kind.HasPod && kind.Name != "Service" && kind.Name != "PersistentVolumeClaim"
	})
	// Of equal shapes, prefer the plainer kind: a claim to a StatefulSet's claim template, and a Job to a CronJob's.
	slices.SortStableFunc(kinds, func(a, b fixtures.Kind) int { return cmp.Compare(len(a.PodPath), len(b.PodPath)) })

	index := map[string][]*shape{}
	var add func(*shape)
	add = func(s *shape) {
		if at := slices.IndexFunc(s.fields, s.hasAlways); at >= 0 && len(s.fields) > 1 && s.Path != "" && !commonplace.MatchString(s.Path) {
			index[s.fields[at].name] = append(index[s.fields[at].name], s)
		}
		for _, field := range s.fields {
			if field.parent == s {
				add(field)
			}
		}
	}
	podSpec := shapeOf("", "pod.spec").reach(fieldpath.Fields("pod", "spec"))
	add(podSpec)
	for _, kind := range kinds {
		root := shapeOf(kind.Name, "spec")
		if len(kind.PodPath) > 0 {
			root.reach(kind.PodPath).fields = []*shape{podSpec}
		}
		add(root)
	}
	return index
})

// shapeOf arranges the catalogue's fields of one kind. The catalogue has no entry for the spec itself.
func shapeOf(kind, spec string) *shape {
	root := &shape{}
	root.reach(fieldpath.MustParse(spec)).Field = catalogue.Field{Kind: kind, Path: spec}
	for _, entry := range catalogue.Fields() {
		if entry.Kind != kind || !strings.HasPrefix(entry.Path, spec+".") || envelope.MatchString(entry.Path) {
			continue
		}
		s := root.reach(fieldpath.MustParse(entry.Path))
		if entry.Value == "" {
			s.Field, s.first, s.last = entry, result.Minor(entry.Library), result.Minor(entry.LastLibrary)
			continue
		}
		// Keep only enum members. The other values describe a relaxed rule in prose.
		for _, entry.Value = range separator.Split(entry.Value, -1) {
			if enumMember.MatchString(entry.Value) {
				s.values = append(s.values, entry)
			}
		}
	}
	return root
}
