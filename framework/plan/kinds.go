package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RunsKind says that --kinds does not leave a kind out.
func (p *Plan) RunsKind(kind string) bool { return len(p.Kinds) == 0 || slices.Contains(p.Kinds, kind) }

// WithAllKinds is the plan as it would be without --kinds.
func (p *Plan) WithAllKinds() *Plan {
	whole := *p
	whole.Kinds = nil
	return &whole
}

// KindNames lists the kinds of the families, in their order.
func (p *Plan) KindNames() (names []string) {
	for _, family := range p.Families() {
		if !slices.Contains(names, family.Kind) {
			names = append(names, family.Kind)
		}
	}
	return names
}

// Narrow takes the value of --kinds, once the user's own fixtures are added. Naming every kind narrows nothing.
func (p *Plan) Narrow(list string) error {
	if list == "" {
		return nil
	}
	asked, all := strings.Fields(strings.ReplaceAll(list, ",", " ")), p.WithAllKinds().KindNames()
	if len(asked) == 0 {
		return errors.New("it names no kind")
	}
	for _, kind := range asked {
		if !slices.Contains(all, kind) {
			return fmt.Errorf("the profile does not test %.60q; its kinds are %s", kind, strings.Join(all, ", "))
		}
	}
	p.Kinds = slices.DeleteFunc(slices.Clone(all), func(kind string) bool { return !slices.Contains(asked, kind) })
	if len(p.Kinds) == len(all) {
		p.Kinds = nil
	}
	return nil
}

// runsVariant is false if --kinds leaves a variant nothing to do.
func (p *Plan) runsVariant(name string) bool {
	return len(p.Kinds) == 0 || slices.ContainsFunc(p.Families(), func(family Family) bool { return family.Variant == name })
}
