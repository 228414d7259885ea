package profile

import (
	"reflect"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// A Place is where a resource holds a part of the fixture. From may start with pod.
type Place struct {
	From fieldpath.Path `json:"From"`
	To   fieldpath.Path `json:"To"`
}

// judgedParts are those that a child can be expected to have. Of a whole pod or fixture, only the spec is sure to get there.
var judgedParts = []string{"spec", "metadata.labels", "metadata.annotations"}

// Places lists the parts that an object takes as whole values, in order.
func Places(object Object) (places []Place) {
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: object}, fieldpath.NoKeys) {
		text, _ := leaf.Value.(string)
		name, isVariable := variableName(text)
		from, err := fieldpath.Parse(name)
		if !isVariable || reference.FindString(text) != text || err != nil || !isPart(name) {
			continue
		}
		if from[0].Name == "fixture" {
			from = from[1:]
		}
		root := from[:0]
		if len(from) > 0 && from[0].Name == podKey {
			root = from[:1]
		}
		for i, judged := range judgedParts {
			switch part := root.With(fieldpath.MustParse(judged)...); {
			case from.HasPrefix(part):
				places = append(places, Place{from, leaf.Path})
			case part.HasPrefix(from) && (i == 0 || len(from) > len(root)):
				places = append(places, Place{part, leaf.Path.With(part[len(from):]...)})
			}
		}
	}
	return places
}

func isPart(variable string) bool {
	root, _, _ := strings.Cut(variable, ".")
	return root == podKey || root == "fixture"
}

// WithoutMissingParts leaves out each key or item whose value uses a part that the fixture lacks, and any map or list that this empties.
func WithoutMissingParts(object Object, vars Vars) Object {
	if object == nil {
		return nil
	}
	kept := Object{}
	for key, value := range object {
		if rest, stays := withoutMissingParts(value, vars); stays {
			kept[key] = rest
		} else if _, isMap := value.(Object); isMap && key == "spec" {
			kept[key] = Object{} // most resources must have one
		}
	}
	return kept
}

func withoutMissingParts(value any, vars Vars) (rest any, stays bool) {
	switch value := value.(type) {
	case Object:
		kept := Object{}
		for key, child := range value {
			if rest, stays := withoutMissingParts(child, vars); stays {
				kept[key] = rest
			}
		}
		return kept, len(kept) > 0 || len(value) == 0
	case []any:
		kept := []any{}
		for _, item := range value {
			if rest, stays := withoutMissingParts(item, vars); stays {
				kept = append(kept, rest)
			}
		}
		return kept, len(kept) > 0 || len(value) == 0
	}
	for name := range mentioned(value) {
		root, path, dotted := strings.Cut(name, ".")
		if whole, _ := vars[root].(Object); isPart(name) && dotted {
			if matches, err := Find(whole, path); err == nil && len(matches) == 0 {
				return nil, false
			}
		}
	}
	return value, true
}

// WithMainContainer rewrites the scenario's paths to use its MainContainer as the first
// container's name, and returns that name.
func (s Scenario) WithMainContainer(vars Vars) (renamed Scenario, name string, err error) {
	if s.MainContainer == "" {
		return s, fixtures.MainContainer, nil
	}
	if name, err = Expand(s.MainContainer, vars); err != nil {
		return s, "", err
	}
	var pairs []string
	for _, list := range []string{"containers", fixtures.EitherContainer, "containerStatuses"} {
		pairs = append(pairs, list+"[name="+fixtures.MainContainer+"]", list+"[name="+name+"]")
	}
	rename := strings.NewReplacer(pairs...).Replace
	return copyWith(reflect.ValueOf(s), func(text string) any { return rename(text) }).Interface().(Scenario), name, nil
}

// parts checks what an operator's resource takes of the fixture.
func (v *validator) parts(at place, resource Object, kinds []fixtures.Kind) {
	places := Places(resource)
	if len(places) == 0 {
		v.fault(at, `the resource needs "${pod}" or "${pod.spec}" as the whole value where the pod goes, or parts such as "${pod.spec.containers}"`)
	}
	for _, one := range places {
		here := slices.Clone(at)
		for _, step := range one.To {
			if step.Kind == fieldpath.FieldStep {
				here = here.Key(step.Name)
			} else {
				here = here.Item(step.Index)
			}
		}
		v.part(here, one.From, kinds)
	}
}

// partsInStep refuses a misspelt part, whose key would be left out in silence.
func (v *validator) partsInStep(at place, step Step, kinds []fixtures.Kind) {
	for name := range mentioned(step) {
		// An operator's fixture is its custom resource, of which nothing is known.
		if path, err := fieldpath.Parse(strings.TrimPrefix(name, "fixture.")); err == nil && isPart(name) && strings.Contains(name, ".") && (v.Type != Operator || strings.HasPrefix(name, podKey)) {
			if err := checkPath(path, kinds); err != nil && !slices.Contains([]string{"apiVersion", "kind"}, path[0].Name) {
				v.fault(at, "${%s}: %v", name, err)
			}
		}
	}
}

func (v *validator) part(at place, path fieldpath.Path, kinds []fixtures.Kind) {
	if err := checkPath(path, kinds); err != nil {
		v.fault(at, "%v", err)
	} else if strings.Contains(path.String(), "*") {
		v.fault(at, "%s must name one value; take the whole list, or one item by its key, such as containers[name=app]", path)
	}
}
