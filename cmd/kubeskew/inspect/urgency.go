package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
)

// An urgency says how soon a field or a tool can hurt.
type urgency int

// The urgencies, worst first.
const (
	inUse urgency = iota
	onByDefault
	unknownRisk
	gatedOnly
	harmless
)

func (f Field) urgency() urgency {
	switch {
	case len(f.Exposed) > 0:
		return inUse
	case f.OutOfReach, strings.Contains(f.Path, ".ephemeralContainers[*]."): // the latter repeat the fields of other containers
		return harmless
	case f.condition() != "":
		return gatedOnly
	}
	return onByDefault
}

// urgency is that of the tool's worst field.
func (t Tool) urgency() urgency {
	switch {
	case !t.needsWork():
		return harmless
	case t.Status != AtRisk:
		return unknownRisk
	}
	return t.Fields[0].urgency()
}

func (t Tool) fieldsOf(wanted urgency) []Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(field Field) bool { return field.urgency() != wanted })
}

func worseField(a, b Field) int {
	effects := []Effect{Refused, Lost}
	return cmp.Or(
		cmp.Compare(a.urgency(), b.urgency()),
		cmp.Compare(a.commonness(), b.commonness()),
		cmp.Compare(slices.Index(effects, a.Effect), slices.Index(effects, b.Effect)),
	)
}

func worseCRDField(a, b CRDField) int { return worseField(a.Field, b.Field) }

func worseTool(a, b Tool) int {
	statuses := []Status{AtRisk, Unreadable, CannotTell, Current, NoLibrary}
	return cmp.Or(
		cmp.Compare(a.urgency(), b.urgency()),
		access.Compare(a.Class, b.Class),
		cmp.Compare(slices.Index(statuses, a.Status), slices.Index(statuses, b.Status)),
		cmp.Compare(len(b.Fields), len(a.Fields)),
	)
}
