package profile

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Vars are the values of variables: strings, and Objects for pod and fixture.
type Vars map[string]any

// With returns a copy of the variables that has more of them.
func (v Vars) With(more Vars) Vars {
	joined := Vars{}
	maps.Copy(joined, v)
	maps.Copy(joined, more)
	return joined
}

const maxExpansion = 16 << 20

// reference matches $$, ${NAME}, and a ${ that never ends.
var reference = regexp.MustCompile(`\$\$|\$\{[^}]*\}?`)

// variableName gives the NAME of a reference that is ${NAME}.
func variableName(reference string) (name string, ok bool) {
	name, opens := strings.CutPrefix(reference, "${")
	name, closes := strings.CutSuffix(name, "}")
	return name, opens && closes
}

// Expand makes a deep copy with each ${NAME} replaced, in map keys too. In
// untyped data, a string that is only a variable becomes its value, of any type.
func Expand[T any](value T, vars Vars) (T, error) {
	e := expander{vars: vars}
	var expanded T
	reflect.ValueOf(&expanded).Elem().Set(copyWith(reflect.ValueOf(&value).Elem(), e.expand))
	return expanded, e.err
}

// Mentions says whether any string in value uses the variable. The names pod
// and fixture also stand for what is beneath them.
func Mentions(value any, name string) bool {
	for found := range mentioned(value) {
		if found == name || name != "port" && strings.HasPrefix(found, name+".") {
			return true
		}
	}
	return false
}

// Pieces splits a string at its variables and lists the literal text, each piece with $$ escaped and
// unescaped. It does the same for the values and defaults of those variables.
func (l *Loaded) Pieces(s string) (pieces []string) {
	texts := []string{s}
	for name := range mentioned(s) {
		texts = append(texts, l.Vars[name], l.Defaults[name])
	}
	for _, text := range texts {
		cut := reference.ReplaceAllStringFunc(text, func(found string) string {
			if found == "$$" {
				return found
			}
			return "\x00"
		})
		for piece := range strings.SplitSeq(cut, "\x00") {
			pieces = append(pieces, piece, strings.ReplaceAll(piece, "$$", "$"))
		}
	}
	return pieces
}

func mentioned(value any) iter.Seq[string] {
	var names []string
	eachString(reflect.ValueOf(value), nil, func(_ place, s string) {
		for _, found := range reference.FindAllString(s, -1) {
			if name, ok := variableName(found); ok {
				names = append(names, name)
			}
		}
	})
	return slices.Values(names)
}

type expander struct {
	vars Vars
	// inVar is set within the value of one of the profile's own variables.
	inVar bool
	size  int
	err   error
}

func (e *expander) expand(s string) any {
	if name, ok := variableName(s); ok && reference.FindString(s) == s {
		return e.value(name)
	}
	return reference.ReplaceAllStringFunc(s, func(found string) string {
		if found == "$$" {
			return "$"
		}
		name, ok := variableName(found)
		if !ok {
			return e.fail(errors.New("a ${ has no }; write $$ for a dollar sign"))
		}
		return text(e.value(name))
	})
}

func (e *expander) fail(err error) string {
	if e.err == nil {
		e.err = err
	}
	return ""
}

func (e *expander) value(name string) any {
	if e.err != nil {
		return ""
	}
	value, err := e.lookUp(name)
	if err != nil {
		return e.fail(err)
	}
	if e.size += len(text(value)); e.size > maxExpansion {
		return e.fail(fmt.Errorf("variables expand to more than %d MiB", maxExpansion>>20))
	}
	if s, isString := value.(string); isString && !isBuiltIn(name) {
		e.inVar = true
		defer func() { e.inVar = false }()
		return text(e.expand(s))
	}
	return copyWith(reflect.ValueOf(&value).Elem(), func(s string) any { return s }).Interface()
}

func (e *expander) lookUp(name string) (any, error) {
	if e.inVar && !isBuiltIn(name) {
		return nil, fmt.Errorf("the value of a variable may use only built-in ones, not ${%s}", name)
	}
	if value, found := e.vars[name]; found {
		return value, nil
	}
	root, path, _ := strings.Cut(name, ".")
	object, isObject := e.vars[root].(Object)
	if !isObject {
		return nil, fmt.Errorf("${%s} has no value here%s", name, yamlfile.Suggest(name, slices.Sorted(maps.Keys(e.vars))))
	}
	matches, err := Find(object, path)
	if err != nil {
		return nil, fmt.Errorf("${%s}: %w", name, err)
	}
	if len(matches) != 1 {
		return nil, fmt.Errorf("${%s} must name one value of the %s, and names %d", name, root, len(matches))
	}
	return matches[0].Value, nil
}

// Find gives the values at a path of any object. In a workload, the path may start with pod.
func Find(object Object, pattern string) (matches []fieldpath.Match, err error) {
	path, err := fieldpath.Parse(pattern)
	if err != nil {
		return nil, err
	}
	name, _ := object["kind"].(string)
	places := []fieldpath.Path{path}
	if kind, known := fixtures.KindNamed(name); known && kind.HasPod {
		places = kind.Places(path)
	}
	for _, place := range places {
		matches = append(matches, fieldpath.Find(object, place, fieldpath.NoKeys)...)
	}
	return matches, nil
}
