package trial

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

// Stage is the object in which something was seen.
type Stage int

// The stages.
const (
	InFixture  Stage = iota
	InChild          // an object that the tool made from the fixture
	InResource       // an operator's custom resource
	InOutput         // a filter's output
	InReadBack       // a filter's output, as the server stored it
)

// A history is every revision of one object.
type history struct {
	stage     Stage
	rule      *childRule
	kind      fixtures.Kind
	name      string
	revisions []*revision
	digested  int
	gone      bool
}

// A revision is compared with the baseline, not with the one before it, so that
// all paths are the fixture's own. Its author answers for what is new in it.
type revision struct {
	version string
	object  map[string]any // dropped from old revisions of a long history
	changes []change
	// fresh are the changes that the revision before did not have.
	fresh         []change
	conditionsMet bool
}

// A change is one leaf of a difference.
type change struct {
	diff.Change
	key string
	// whole is the topmost change, of which this is a leaf.
	whole *diff.Change
	// owned says that the leaf lies on an owned path, and named how many of its steps that spells out.
	owned bool
	named int
}

func (h *history) latest() map[string]any {
	if len(h.revisions) == 0 {
		return nil
	}
	return h.revisions[len(h.revisions)-1].object
}

// indexOf finds a revision by its resource version, or returns -1.
func (h *history) indexOf(version string) int {
	return slices.IndexFunc(h.revisions, func(rev *revision) bool { return rev.version == version })
}

// before is what the write that left a revision was applied to: nil if it created the object.
func (h *history) before(index int) map[string]any {
	if index == 0 {
		return nil
	}
	return h.revisions[index-1].object
}

// digest works out the changes of the revisions that are new, once there is a baseline.
func (s *subject) digest(h *history) {
	for ; s.baseline != nil && h.digested < len(h.revisions); h.digested++ {
		rev := h.revisions[h.digested]
		rev.changes = s.compare(h, rev.object)
		rev.conditionsMet = len(s.actedWhen) > 0 && s.meetsConditions(h, rev.object)
		earlier := map[string]change{}
		if h.digested > 0 {
			before := h.revisions[h.digested-1]
			for _, c := range before.changes {
				earlier[string(c.Type)+c.key] = c
			}
			if h.digested > bodiesKept {
				before.object, before.changes = nil, nil
			}
		}
		for _, c := range rev.changes {
			if was, seen := earlier[string(c.Type)+c.key]; !seen || !diff.Equal(was.After, c.After) {
				rev.fresh = append(rev.fresh, c)
			}
		}
	}
}

var bypassPath = fieldpath.Fields("metadata", "labels", hooks.BypassLabel)

// compare lists how an object of this history differs from what it would be without the tool.
func (s *subject) compare(h *history, object map[string]any) (changes []change) {
	before, after := s.views(h, object)
	wholes := diff.Objects(before, after, s.kind.ListKeys)
	if len(wholes) == 0 {
		return nil
	}
	ownedBefore, ownedAfter := s.ownedIn(before), s.ownedIn(after)
	for i := range wholes {
		whole, owned := &wholes[i], ownedBefore
		if whole.Type == diff.Added {
			owned = ownedAfter
		} else if (h.stage == InChild || h.stage == InReadBack) && !s.sent(whole.Path) || s.storedAlike(h, whole.Path) {
			// Outside the fixture itself, the tool may well choose what was left to the server's default.
			continue
		}
		for _, leaf := range whole.Leaves(s.kind.ListKeys) {
			c := change{Change: leaf, key: leaf.Path.String(), whole: whole}
			for _, claim := range owned {
				if leaf.Path.HasPrefix(claim.path) {
					c.owned, c.named = true, max(c.named, claim.named)
				}
			}
			if !leaf.Path.HasPrefix(bypassPath) {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

type claim struct {
	path  fieldpath.Path
	named int
}

func (s *subject) ownedIn(object map[string]any) (claims []claim) {
	for _, pattern := range s.owns {
		// A wildcard at the end names no field.
		named := len(pattern)
		for named > 0 && strings.Contains(pattern[named-1].Name, "*") {
			named--
		}
		for _, match := range fieldpath.Find(object, pattern, s.kind.ListKeys) {
			claims = append(claims, claim{match.Path, named})
		}
	}
	return claims
}

// sent says whether the fixture has a value at a path, as opposed to the server's default. A list's second key may be one.
func (s *subject) sent(path fieldpath.Path) bool {
	path = slices.Clone(path)
	for i := range path {
		path[i].Keys = path[i].Keys[:min(1, len(path[i].Keys))]
	}
	return fieldpath.Get(s.fixture.Object.Object, path) != nil
}

// storedAlike says that the server makes the same of a filter's output as of its input, as of 0.5 and 500m.
func (s *subject) storedAlike(h *history, path fieldpath.Path) bool {
	return h == s.fixtureLog && h.stage == InOutput && diff.Equal(fieldpath.Get(s.baseline, path), fieldpath.Get(s.childLogs[0].latest(), path))
}

// views gives the two sides of a comparison, both in the shape of the fixture's kind.
func (s *subject) views(h *history, object map[string]any) (before, after map[string]any) {
	switch h.stage {
	case InOutput:
		return s.fixture.Object.Object, object
	case InResource:
		here := podSpecOf(s.kind)
		return excerpt(s.fixture.Object.Object, here, here), excerpt(object, s.resourcePodSpec, here)
	case InChild:
		if h.kind.HasPod != s.kind.HasPod {
			return nil, nil // such as the Service beside an operator's StatefulSet
		}
		here, there := s.shared(h.kind)
		return excerpt(s.baseline, here, here), excerpt(object, there, here)
	}
	return s.baseline, object
}

// shared is the part that a child takes from the fixture: where it lies in each.
func (s *subject) shared(child fixtures.Kind) (inFixture, inChild fieldpath.Path) {
	spec := fieldpath.Fields("spec")
	switch {
	case s.kind.Name == "CronJob" && child.Name == "Job":
		return fieldpath.Fields("spec", "jobTemplate", "spec"), spec
	case !s.kind.HasPod:
		return spec, spec
	}
	return podSpecOf(s.kind), podSpecOf(child)
}

func podSpecOf(kind fixtures.Kind) fieldpath.Path { return kind.PodPath.With(fieldpath.Field("spec")) }

// excerpt makes an object that has, at to, what object has at from. It keeps
// the UID, by which the diff knows that the server assigned some values anew.
func excerpt(object map[string]any, from, to fieldpath.Path) map[string]any {
	uid := fieldpath.Fields("metadata", "uid")
	view := map[string]any{}
	fieldpath.Set(view, uid, fieldpath.Get(object, uid))
	fieldpath.Set(view, to, fieldpath.Get(object, from))
	return view
}

// An author is how the tool had a hand in a change.
type author struct {
	write     *write
	admission *record.Admission
	// direct is false for a side effect, such as a default that follows from a webhook's patch.
	direct bool
}

// authorOf tells whether a change is the tool's doing.
func (s *subject) authorOf(h *history, rev *revision, c change) (by author, isTool bool) {
	if h.stage == InOutput || h.stage == InReadBack {
		return author{direct: h.stage == InOutput}, true
	}
	if h.stage != InChild {
		generic := c.Path.Generic()
		if h.stage == InResource {
			generic, _ = generic.Rebase(podSpecOf(s.kind), s.resourcePodSpec.Generic())
		}
		for _, admission := range s.admissions {
			operations := replay.Operations(admission.Patch)
			if slices.ContainsFunc(operations, func(op replay.Operation) bool { return op.Op != "test" && op.Path.Overlaps(generic) }) {
				by = author{admission: admission, direct: true}
				break
			}
			if len(operations) > 0 {
				by.admission = admission
			}
		}
	}
	if by.write = s.writeOf[rev.version]; by.write != nil {
		if !by.direct {
			by.admission = nil
		}
		by.direct = true
		return by, true
	}
	// What the tool's CRD prunes from our own write is the tool's doing too.
	return by, by.direct || s.ourVersions[rev.version] && (by.admission != nil || h.stage == InResource)
}
