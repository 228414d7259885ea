package judge

import (
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/buildinfo"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// Skew is what happens to a new field, and does not happen to an old one in the same place.

// isSkew says that a new field is gone, and that the old fields beside it are still there.
func (c change) isSkew() bool {
	if c.Type != diff.Removed {
		return false
	}
	if fixtures.InStatus(c.Path) {
		return c.isStatusSkew()
	}
	field := c.kind.NewerField(c.Whole.Path)
	if field == nil {
		return false // an old field, or a list item, went with it
	}
	if c.write.Target.Role == timeline.Child && c.toolKnows(field) {
		return false // a child is the tool's own to reset
	}
	for _, old := range c.oldFieldsIn(field.Parent()) {
		isGone := c.after.Get(old.Path) == nil && !c.ownership().covers(old.Path)
		// With another type, as of a Service, the fields of the first type have to go.
		isOtherType := old.Path.Last().Name == "type" && !diff.Equal(c.after.Get(old.Path), old.Value)
		if isGone || isOtherType {
			return false
		}
	}
	return true
}

// toolKnows says that the tool was built with a k8s.io/api that has a field.
func (c change) toolKnows(path fieldpath.Path) bool {
	built, isKnown := buildinfo.APIMinor(c.trial.judge.job.Library)
	field, _ := c.kind.Field(path)
	return isKnown && field.KnownTo(built)
}

// isStatusSkew takes any field of a built-in kind's status as new, since the catalogue lacks most kinds.
// The status of a custom resource may be the tool's own to define.
func (c change) isStatusSkew() bool {
	group := strings.TrimSuffix(c.write.Target.Resource.Group, ".k8s.io")
	isCustom := strings.Contains(group, ".") && c.write.Target.Role != timeline.TheFixture
	last := c.Whole.Path.Last()
	// A name with a slash is a key of a map, such as an extended resource.
	isField := len(c.Whole.Path) > 1 && last.Kind == fieldpath.FieldStep && !strings.Contains(last.Name, "/")
	return isField && !isCustom && !timeline.IsZero(c.Whole.Before)
}

// oldFieldsIn lists the fields of a map that every library knows, and that someone set there on purpose.
func (c change) oldFieldsIn(parent fieldpath.Path) (old []fieldpath.Match) {
	fields, _ := c.expected.Get(parent).(timeline.Object)
	for name, value := range fields {
		path := parent.With(fieldpath.Field(name))
		isDefault := c.write.Target.Role != timeline.Other && c.trial.baseline.Get(path) != nil && !c.trial.wasSent(path)
		isNew := len(c.kind.NewerField(path)) > len(parent)
		if !isNew && !isDefault && !timeline.IsZero(value) && !path.EndsInKey() {
			old = append(old, fieldpath.Match{Path: path, Value: value})
		}
	}
	return old
}

// replacedItem says that the tool put an item of its own in the place of a list item: an old field is gone, or none has its value.
func (c change) replacedItem(item fieldpath.Path) bool {
	if c.after.Get(item) == nil {
		return true
	}
	old, keptAValue := c.oldFieldsIn(item), false
	for _, field := range old {
		value := c.after.Get(field.Path)
		if value == nil {
			return true
		}
		_, isWord := field.Value.(string)
		keptAValue = keptAValue || !isWord || value == field.Value
	}
	return len(old) > 0 && !keptAValue
}
