//go:build soak && linux

package soak

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// serviceAccountAlias has no mutation of its own. The server keeps it equal to serviceAccountName, so it goes with that.
const serviceAccountAlias = "serviceAccount"

// A mutation removes or alters one value that a check sets.
type mutation struct {
	*excerpt
	check string
	path  fieldpath.Path
	value any
	// becomes is nil for a removal.
	becomes any
}

func (m mutation) String() string {
	return fmt.Sprintf("%s %s: %v to %v", m.kind.Name, m.path, m.value, m.becomes)
}

// mutations has a removal and, for a scalar, an alteration of each value of the chosen checks.
func (e *excerpt) mutations(checks []string) (all []mutation) {
	object := e.stored.Object.Object()
	isListed := map[string]bool{}
	for _, part := range e.Parts {
		for _, path := range part.Values {
			// A fixture with a status has the plain one's other values too.
			isRepeat := isListed[path.String()] || e.WithStatus && !fixtures.InStatus(path)
			if isRepeat || path.Last().Name == serviceAccountAlias || !slices.Contains(checks, e.checkOf(part)) {
				continue
			}
			isListed[path.String()] = true
			m := mutation{excerpt: e, check: e.checkOf(part), path: path, value: fieldpath.Get(object, path)}
			all = append(all, m)
			if m.becomes = altered(m.value); m.becomes != nil {
				all = append(all, m)
			}
		}
	}
	return all
}

// altered stays as near to valid as it can without a schema. It is nil for an empty map or list.
func altered(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case string:
		if at := strings.IndexAny(value, "12345678"); at >= 0 {
			return value[:at] + string(value[at]+1) + value[at+1:]
		}
		return value + "x"
	}
	return nil
}

// replay gives the results of a tool that makes this one mutation.
func (m mutation) replay() map[string]result.Result {
	object := m.stored.Object.Object()
	m.applyAt(m.path, object)
	if m.path.Last().Name == "serviceAccountName" {
		m.applyAt(m.path.Parent().With(fieldpath.Field(serviceAccountAlias)), object)
	}
	if fixtures.InStatus(m.path) {
		return m.resultsAfter(object, "status")
	}
	return m.resultsAfter(object, "")
}

func (m mutation) applyAt(path fieldpath.Path, object map[string]any) {
	list, isInList := fieldpath.Get(object, path.Parent()).([]any)
	switch {
	case m.becomes != nil:
		fieldpath.Set(object, path, m.becomes)
	case isInList:
		fieldpath.Set(object, path.Parent(), slices.Delete(list, path.Last().Index, path.Last().Index+1))
	default:
		fieldpath.Remove(object, path)
	}
}

// reach is what goes with the value: itself or, if a list's item is known by it, that item.
func (m mutation) reach() fieldpath.Path {
	if m.path.EndsInKey() {
		return m.path.Parent()
	}
	return m.path
}

// mayFail says that a check has a value within the reach.
func (m mutation) mayFail(check string) bool {
	return slices.ContainsFunc(m.Parts, func(part record.Part) bool {
		return m.checkOf(part) == check && slices.ContainsFunc(part.Values, m.reach().Overlaps)
	})
}

// mustFail lists the checks that set the value. If it is the very subject of some, the others only need it to be valid.
func (m mutation) mustFail() []string {
	var setting, testing []string
	for _, part := range m.Parts {
		if !slices.ContainsFunc(part.Values, m.path.Overlaps) {
			continue
		}
		setting = append(setting, m.checkOf(part))
		if slices.ContainsFunc(part.Fields, m.path.Overlaps) {
			testing = append(testing, m.checkOf(part))
		}
	}
	if testing != nil {
		return testing
	}
	return setting
}

// nameIn is the longest path of a failure that leads to the value, or nil.
func (m mutation) nameIn(r result.Result) (name fieldpath.Path) {
	for _, text := range r.Paths {
		if path := fieldpath.MustParse(text); r.Outcome == result.Fail && m.path.HasPrefix(path) && len(path) > len(name) {
			name = path
		}
	}
	return name
}

// widestName is the highest path that may stand for the value: the item that it tells from the others in a list.
// In a list without keys, any of an item's values does that.
func (m mutation) widestName() fieldpath.Path {
	if at := slices.IndexFunc(m.path, func(step fieldpath.Step) bool { return step.Kind == fieldpath.IndexStep }); at >= 0 {
		return m.path[:at+1]
	}
	return m.reach()
}
