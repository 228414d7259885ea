package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// copies are the objects that the tool made from the fixture, and that the profile's children leave out.
func (f *fixture) copies() (all []*history) {
	for _, h := range f.related {
		if f.baseline == nil || len(h.revisions) == 0 || !f.sharesPartWith(h.kind) || len(f.kind.Marks) == 0 || !f.Filtered && f.writeOf(h, 0) == nil {
			continue
		}
		if values := f.valuesIn(h, 0); !slices.ContainsFunc(f.kind.Marks, func(mark fieldpath.Path) bool { return !hasLeafOf(values, f.manifest, mark) }) {
			f.digest(h)
			all = append(all, h)
		}
	}
	return all
}

func hasLeafOf(values, original *fieldpath.Finder, path fieldpath.Path) bool {
	return slices.ContainsFunc(fieldpath.Leaves(fieldpath.Match{Path: path, Value: original.Get(path)}, fieldpath.NoKeys), func(leaf fieldpath.Match) bool {
		return leaf.Value != nil && diff.Equal(values.Get(leaf.Path), leaf.Value)
	})
}

// lostInCopy lists the new fields that a revision of a copy lacks.
// A tool may copy only a part of the fixture, so a field counts only if the older fields beside it were copied.
func (f *fixture) lostInCopy(h *history, index int) []change {
	values := f.valuesIn(h, index)
	return slices.DeleteFunc(slices.Clone(h.revisions[index].fresh), func(c change) bool {
		field := f.kind.NewerField(c.whole.Path)
		if c.Type != diff.Removed || field == nil {
			return true
		}
		parent := field[:len(field)-1]
		siblings, _ := f.manifest.Get(parent).(map[string]any)
		return slices.ContainsFunc(slices.Collect(maps.Keys(siblings)), func(name string) bool {
			sibling := parent.With(fieldpath.Field(name))
			_, isWord := siblings[name].(string)
			// A tool's own Service may have the same port by chance. So for kinds without a pod, strings must match too.
			differs := isWord && !f.kind.HasPod && values.Get(sibling) != siblings[name]
			return (values.Get(sibling) == nil || differs) && f.kind.NewerField(sibling) == nil
		})
	})
}

// childrenAdvice names the copies of a fixture, as the profile's children would.
func (f *fixture) childrenAdvice() (lines []string) {
	for _, h := range f.copies() {
		if !f.Filtered {
			lines = append(lines, childLine(h))
		}
	}
	return lines
}

func childLine(h *history) string {
	before, after, named := strings.Cut(h.name, h.fixture.Name)
	if !named {
		return fmt.Sprintf("{kind: %s}", h.kind.Name)
	}
	// The end of a name may be made up anew for each child.
	if cut := strings.LastIndex(after, "-"); strings.ContainsAny(after, "0123456789") || h.answeredGeneratedName() {
		after = after[:cut+1] + "*"
	}
	return fmt.Sprintf(`{kind: %s, name: "%s${case}%s"}`, h.kind.Name, before, after)
}

func (h *history) answeredGeneratedName() bool {
	return slices.ContainsFunc(h.answered[h.revisions[0].version], func(w *write) bool { return w.Meta.GenerateName != "" })
}

// A stray is a new field that someone else wrote, and that the tool took out of an unlisted object, or tried to.
type stray struct {
	damage
	check   string
	gated   bool
	refusal *refusal
}

// allStrays collects the strays from all of the tool's writes to unlisted objects.
func (e *Evidence) allStrays() []stray {
	if e.strays != nil {
		return e.strays
	}
	e.strays = []stray{}
	for _, h := range e.unlisted {
		if e.strays = append(e.strays, e.statusStrays(h)...); h.kind.Name == "" || len(h.answered)+len(h.refused) == 0 {
			continue
		}
		for i := 1; i < len(h.revisions); i++ {
			if w := e.writeOf(h, i); w != nil {
				e.strays = append(e.strays, e.straysIn(w, i-1, h.object(i), nil)...)
			}
		}
		for _, w := range h.refused[:min(len(h.refused), 8)] {
			if base := w.base(); base >= 0 && !isPolicy(w.Status) && !(&fixture{self: h}).amendsFor(w).all {
				r := &refusal{source: source{history: h, write: w}, reason: result.Rejected, message: w.Status.Message}
				e.strays = append(e.strays, e.straysIn(w, base, w.wanted(), r)...)
			}
		}
	}
	return e.strays
}

func (e *Evidence) straysIn(w *write, base int, after map[string]any, r *refusal) (all []stray) {
	if after == nil {
		return nil
	}
	h, variant := w.history, ""
	if h.fixture != nil {
		variant = h.fixture.Family.Variant
	}
	declined := e.job.DeclinedFields(variant, h.kind)
	for _, c := range diff.Objects(h.object(base), after, h.kind.ListKeys) {
		if c.Type != diff.Removed || h.kind.NewerField(c.Path) == nil || e.wasToolsOwn(h, base, c.Path) || e.ownsAnywhere(h, base, c.Path) ||
			plan.Declining(declined, c.Path) != nil {
			continue
		}
		field, _ := h.kind.Field(c.Path)
		situation := result.Bystander
		if h.fixture != nil {
			situation = h.fixture.situationAt(w.at)
		}
		d := damage{Change: c, source: source{history: h, write: w}, situation: situation}
		all = append(all, stray{d, cmp.Or(field.Check, plain), !field.StoredOn(e.job.Version.Minor, false), r})
	}
	return all
}

// statusStrays lists the status fields that a profile step set and a PUT by the tool dropped.
// Any field counts, since the catalogue may lack the kind. Custom resources are skipped: the tool may own their status.
func (e *Evidence) statusStrays(h *history) (all []stray) {
	for _, version := range slices.Sorted(maps.Keys(h.answered)) {
		w := h.answered[version][0]
		base := w.base()
		if w.Verb != "update" || w.Subresource != "status" || base < 0 || !h.revisions[base].byProfile || strings.Contains(strings.TrimSuffix(w.Resource.Group, ".k8s.io"), ".") {
			continue
		}
		for _, c := range diff.Status(h.object(base), w.Body.Object(), h.kind.ListKeys) {
			last := c.Path[len(c.Path)-1]
			if c.Type == diff.Removed && len(c.Path) > 1 && last.Kind == fieldpath.FieldStep && !strings.Contains(last.Name, "/") && !isZero(c.Before) {
				all = append(all, stray{damage: damage{Change: c, source: source{history: h, write: w}, situation: result.Bystander}, check: plain})
			}
		}
	}
	return all
}

// wasToolsOwn says that the tool itself had put a value there.
func (e *Evidence) wasToolsOwn(h *history, index int, path fieldpath.Path) bool {
	for index > 0 && fieldpath.Get(h.object(index-1), path) != nil {
		index--
	}
	return e.writeOf(h, index) != nil
}

// ownsAnywhere says that the profile names a field under owns, for whichever kind.
func (e *Evidence) ownsAnywhere(h *history, index int, path fieldpath.Path) bool {
	if len(e.fixtures) == 0 {
		return false
	}
	owner := *cmp.Or(h.fixture, e.fixtures[0])
	owner.owns = slices.Clone(owner.owns)
	for i, pattern := range owner.owns {
		if owner.kind.HasPod && h.kind.HasPod {
			owner.owns[i], _ = pattern.Rebase(owner.kind.PodSpec(), h.kind.PodSpec())
		}
	}
	owner.kind = h.kind
	return slices.Max(append(owner.ownedIn(h.object(index)).Above(path), 0)) >= len(h.kind.NewerField(path))
}

// judgeWhatTheProfileWrote finds the loss of a status, or of a new field, that a step of the profile put on the fixture.
func (f *fixture) judgeWhatTheProfileWrote(j *judgement) {
	var written fieldpath.Tree[bool]
	var anything bool
	for text, values := range f.asked {
		path, err := fieldpath.Parse(text)
		if err == nil && f.self.stage == inFixture && values[len(values)-1] != nil && (fixtures.InStatus(path) && !f.WithStatus || f.kind.NewerField(path) != nil && !f.sent(path)) {
			written.Add(path, true)
			anything = true
		}
	}
	for i := 1; anything && i < len(f.self.revisions); i++ {
		w := f.writeOf(f.self, i)
		if w == nil {
			continue
		}
		before, after := f.self.object(i-1), f.self.object(i)
		for _, c := range append(diff.Status(before, after, f.kind.ListKeys), diff.Objects(before, after, f.kind.ListKeys)...) {
			isField := c.Path[len(c.Path)-1].Kind == fieldpath.FieldStep && len(c.Path) > 1
			if c.Type == diff.Removed && isField && len(written.Overlapping(c.Path)) > 0 && !f.declines(c.Path) && len(f.ownedIn(before).Above(c.Path)) == 0 {
				j.damage.add(plain, damage{Change: c, source: source{history: f.self, write: w}, situation: f.situationAt(w.at)})
			}
		}
	}
}
