package crd

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// A Part is an object in a schema that is one of Kubernetes' own.
type Part struct {
	// At is its place in the custom resource. A field named * is any key of a map.
	At fieldpath.Path
	// Kind and Path say what it is, as the catalogue does: pod.spec.containers[*] has no Kind.
	Kind, Path string
	// Oldest and Newest are the minors of k8s.io/api that would give it. Newest is 0 if it lacks no field.
	Oldest, Newest int
	// Gaps are the topmost fields that the server prunes from it, and the values that it refuses, in any version.
	Gaps []Gap
}

// A Gap is a field that a schema lacks or, if it has a Value, a member that its enum lacks.
type Gap struct {
	At fieldpath.Path
	catalogue.Field
}

// Parts lists the outermost parts, outside the resource's status.
func (v Version) Parts() []Part {
	root := place{}.enter(v.Schema)
	first := search{}
	first.in(root)
	// A schema is generated from one version of k8s.io/api. The first search finds that version,
	// and the second rejects look-alikes that would need an older one.
	second := search{library: first.library}
	second.in(root)
	if v.keepsAll {
		for i, part := range second.parts {
			second.parts[i].Gaps = slices.DeleteFunc(part.Gaps, func(gap Gap) bool { return gap.Value == "" })
		}
	}
	return second.parts
}

type search struct {
	parts []Part
	// library is the oldest that has every field of the parts so far.
	library int
}

func (s *search) in(p place) {
	best, found := bestFit(p)
	if found != nil && !s.isLookAlike(best, found) {
		s.add(p, best, found)
		return
	}
	for _, name := range p.schema.Names() {
		if len(p.at) > 0 || name != "status" {
			s.in(p.field(name))
		}
	}
	if values := p.schema.Values(); values != nil {
		p.at = p.at.With(fieldpath.Field("*"))
		s.in(p.enter(values))
	}
}

// isLookAlike says that a match is probably chance: it is weak, and older than the other parts. An
// exact copy of a large shape is trusted, since it may have been pasted in.
func (s *search) isLookAlike(shape *shape, f *fit) bool {
	return f.newest < s.library && (f.mixed || !shape.isLarge() && f.evidence < largeShape)
}

func (s *search) add(p place, shape *shape, f *fit) {
	part := Part{At: p.at, Kind: shape.Kind, Path: shape.Path, Oldest: f.oldest, Gaps: f.gaps}
	if shape.isList {
		part.Path += "[*]"
	}
	if f.newest != math.MaxInt {
		part.Newest = f.newest
	}
	s.parts, s.library = append(s.parts, part), max(s.library, f.oldest)
	for _, inner := range f.rest {
		s.in(inner)
	}
}

// bestFit takes the shape that explains most fields. Many are alike, such as the three probes, and then the surroundings decide.
func bestFit(p place) (best *shape, found *fit) {
	var bestRank []int
	for _, name := range p.schema.Names() {
		for _, shape := range loneShapes()[name] {
			f := shape.fit(p, false)
			if f == nil || f.mixed && !shape.isLarge() || f.fields < 2 {
				continue
			}
			likeness := nameLikeness(p.name, shape.name)
			if likeness > 0 {
				f.evidence += wordsIn(shape.name)
			}
			rank := []int{f.fields, likeness, -shape.first, neighbours(p, shape)}
			if f.evidence >= enoughEvidence && slices.Compare(rank, bestRank) > 0 {
				best, found, bestRank = shape, f, rank
			}
		}
	}
	return best, found
}

// nameLikeness is higher for initContainers than for containers, if the name is extraInitContainer.
func nameLikeness(name, shape string) int {
	if shape == "spec" || !strings.Contains(strings.ToLower(name), strings.ToLower(strings.TrimSuffix(shape, "s"))) {
		return 0
	}
	return len(shape)
}

var aboutStorage = regexp.MustCompile(`(?i)storage|volume|claim|pvc|persisten|disk`)

// neighbours counts the sibling fields that the place and the shape share. That tells a
// claim's resources from a container's.
func neighbours(p place, s *shape) (count int) {
	for _, sibling := range s.parent.fields {
		if p.owner.Field(sibling.name) != nil {
			count++
		}
	}
	if s.parent.field("storageClassName") != nil && aboutStorage.MatchString(p.at.String()) {
		count++
	}
	return count
}
