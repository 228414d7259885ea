//go:build soak && linux

package soak

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// A leaf is a value that a fixture sets. The exported fields are what the mutant reads.
type leaf struct {
	ID    string
	Path  []step
	Value any
	Alter bool

	kind fixtures.Kind
	// path has [*] for each index, which differs from pack to pack.
	path fieldpath.Path
	// above is the highest path that stands for the leaf: the item of which it is a key, or a parent that holds nothing else.
	above fieldpath.Path
	// reach is the leaf, the item of which it is a key, or the list without keys that it lies in, whose items are told apart only by their content.
	reach  fieldpath.Path
	checks []*fixtures.Check
	// twins have the same value at the same path, in an item that the mutant may not tell from this one.
	twins []*fixtures.Check
	// round is the variant of the profile in which it is mutated.
	round int
}

type step struct {
	Field string
	Keys  map[string]string
	Items int
}

// scaling is where the server fills in a whole set of defaults beside any one value, so that each check there may have another's leaf.
var scaling = fieldpath.Fields("spec", "behavior")

// standIn is the name and namespace here. A value made from it differs from object to object.
const standIn = "stand-in"

// newestWith is the newest minor that stores a check, or 0.
func newestWith(check *fixtures.Check, kind fixtures.Kind) int {
	for minor := clusters.NewestMinor; minor >= clusters.OldestMinor; minor-- {
		if check.On(kind, fixtures.Server{Minor: minor, Gated: true}).Stored {
			return minor
		}
	}
	return 0
}

// fullRounds is how many rounds a check's leaves are dealt out over. Only those that fit in none get a later one.
const fullRounds = 4

// leavesOf lists what some checks set in a kind. No two leaves of a round could hide each other.
func leavesOf(kind fixtures.Kind, checks []*fixtures.Check) (leaves []*leaf) {
	byID := map[string]*leaf{}
	for _, check := range checks {
		fixture := fixtures.Build(kind, standIn, standIn, []*fixtures.Check{check})
		for _, value := range fixture.Parts[0].Values {
			l := newLeaf(kind, fixture.Object.Object, value)
			if byID[l.ID] == nil {
				byID[l.ID], leaves = l, append(leaves, l)
			}
			if l = byID[l.ID]; !slices.Contains(l.checks, check) {
				l.checks = append(l.checks, check)
			}
		}
	}
	for _, l := range leaves {
		for _, other := range leaves {
			isSame := len(other.path) == len(l.path) && other.path.HasPrefix(l.path) && reflect.DeepEqual(other.Value, l.Value)
			if other != l && (isSame || l.path.HasPrefix(scaling) && other.path.HasPrefix(scaling)) {
				l.twins = append(l.twins, other.checks...)
			}
		}
	}
	slices.SortStableFunc(leaves, func(a, b *leaf) int { return cmp.Compare(len(a.reach), len(b.reach)) })
	rounds, dealt := map[int][]*leaf{}, map[*fixtures.Check]int{}
	for _, l := range leaves {
		for try := 0; ; try++ {
			if l.round = try; try < fullRounds {
				l.round = (dealt[l.checks[0]] + try) % fullRounds
			}
			if !slices.ContainsFunc(rounds[l.round], func(other *leaf) bool { return other.reach.Overlaps(l.reach) }) {
				break
			}
		}
		rounds[l.round] = append(rounds[l.round], l)
		dealt[l.checks[0]]++
	}
	return leaves
}

func newLeaf(kind fixtures.Kind, object map[string]any, value fieldpath.Match) *leaf {
	l := &leaf{kind: kind, path: withoutIndexes(value.Path), Value: value.Value}
	if strings.Contains(fmt.Sprint(l.Value), standIn) {
		l.Value = nil
	}
	// A container's status has no key in the schema, but so many other values that its name is enough.
	isContainerStatus := func(depth int) bool { return depth == 2 && strings.HasSuffix(value.Path[1].Name, "ontainerStatuses") }
	for depth, at := range value.Path {
		next := step{Field: at.Name, Keys: map[string]string{}}
		for _, key := range at.Keys {
			next.Keys[key.Name] = key.Value
		}
		if at.Kind == fieldpath.IndexStep {
			// An item without keys is known by its strings.
			item, _ := fieldpath.Get(object, value.Path[:depth+1]).(map[string]any)
			if list, _ := fieldpath.Get(object, value.Path[:depth]).([]any); slices.Contains([]string{"ipFamilies", "metrics"}, value.Path[depth-1].Name) {
				next.Items = len(list) // the control too has one of them
			}
			for name, field := range item {
				if text, isText := field.(string); isText && !strings.Contains(text, standIn) && (name == "name" || !isContainerStatus(depth)) {
					next.Keys[name] = text
				}
			}
		}
		l.Path = append(l.Path, next)
	}
	l.ID = fmt.Sprintf("%s %s = %v (%08x)", kind.Name, l.path, l.Value, crc32.ChecksumIEEE(fmt.Append(nil, l.Path)))

	above := value.Path
	if last := len(above) - 1; slices.ContainsFunc(above[last-1].Keys, func(key fieldpath.Key) bool { return key.Name == above[last].Name }) {
		above = above[:last]
	}
	l.reach = above
	for depth, at := range above {
		if at.Kind == fieldpath.IndexStep && (!isContainerStatus(depth) || len(above) == 4 && above[3].Name == "name") {
			l.reach = above[:depth]
			break
		}
	}
	l.reach = withoutIndexes(l.reach)
	count := func(path fieldpath.Path) int {
		return len(fieldpath.Leaves(fieldpath.Match{Path: path, Value: fieldpath.Get(object, path)}, kind.ListKeys))
	}
	for count(above[:len(above)-1]) == count(above) {
		above = above[:len(above)-1]
	}
	l.above = withoutIndexes(above)
	return l
}

func withoutIndexes(path fieldpath.Path) fieldpath.Path {
	path = slices.Clone(path)
	for i, at := range path {
		if at.Kind == fieldpath.IndexStep {
			path[i] = fieldpath.Step{Kind: fieldpath.AnyStep}
		}
	}
	return path
}
