package judge

import (
	"sort"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A stage says what sort of object a history is about.
type stage int

const (
	inFixture  stage = iota
	inChild          // an object that the tool made from the fixture
	inResource       // an operator's custom resource
	inOutput         // a filter's output
	inReadBack       // a filter's output, as the server stored it
	inUnlisted       // an object that the profile does not speak of
)

// A history is every revision of one object.
type history struct {
	stage stage
	// fixture is nil for an unlisted object that is related to no fixture. An unlisted object's kind may be zero.
	fixture *fixture
	rule    *childRule
	kind    fixtures.Kind
	// storedAs differs from name if the object was created with generateName.
	name, storedAs string
	revisions      []*revision
	indexOf        map[string]int // by resource version
	// answered has the tool's accepted writes, by the resource version that each was answered with.
	answered map[string][]*write
	refused  []*write
	// gone is set once deletion begins, and removed once no finalizer holds the object any more.
	gone, removed, deletedByTool bool
	hasFinalizers                bool
	// goneAt is the position at which it went, if it is gone.
	goneAt int
	// newest is the last resource version that the watch showed, a deletion's too.
	newest uint64

	// digested counts the revisions that have been diffed. standing has the changes in the last of them.
	digested int
	standing map[changeKey]any
}

// A revision is one version of an object. It is compared with the baseline, not the previous revision, so that
// all paths are the fixture's. Whoever wrote it is blamed only for its fresh changes.
type revision struct {
	version string
	text    record.JSON
	// at is its position in the recording.
	at int
	// fresh are the changes that the revision before did not have.
	fresh                    []change
	conditionsMet, byProfile bool
}

func (h *history) add(recorded *record.Revision, at int) {
	version := recorded.Meta.ResourceVersion
	if !h.gone {
		h.goneAt = at
	}
	h.removed, h.hasFinalizers, h.newest = recorded.Object == nil, len(recorded.Meta.Finalizers) > 0, record.VersionNumber(version)
	h.storedAs, h.gone = recorded.Meta.Name, h.removed || recorded.Meta.DeletionTimestamp != ""
	if index, seen := h.indexOf[version]; seen {
		h.revisions[index].byProfile = h.revisions[index].byProfile || recorded.ByProfile
		return
	} else if recorded.Object == nil {
		return
	}
	if h.indexOf == nil {
		h.indexOf = map[string]int{}
	}
	h.indexOf[version] = len(h.revisions)
	h.revisions = append(h.revisions, &revision{version: version, text: recorded.Object, at: at, byProfile: recorded.ByProfile})
}

// object decodes a revision. It is nil for -1, which stands for the time before the first.
func (h *history) object(index int) map[string]any {
	if index < 0 {
		return nil
	}
	return h.revisions[index].text.Object()
}

func (h *history) latest() map[string]any { return h.object(len(h.revisions) - 1) }

// before is the index of the last revision that was recorded before a position.
func (h *history) before(position int) int {
	return sort.Search(len(h.revisions), func(i int) bool { return h.revisions[i].at >= position }) - 1
}

type changeKey struct {
	kind diff.Type
	path string
}

// digest works out the changes of the revisions that are new.
func (f *fixture) digest(h *history) {
	for ; h.digested < len(h.revisions); h.digested++ {
		rev, object, standing := h.revisions[h.digested], h.object(h.digested), map[changeKey]any{}
		if f.predatesStatus(h, rev) {
			continue
		}
		rev.conditionsMet = f.meetsConditions(h, object)
		for _, c := range f.compare(h, object, rev.at) {
			key := changeKey{c.Type, c.key}
			standing[key] = c.After
			if was, seen := h.standing[key]; !seen || !diff.Equal(was, c.After) {
				rev.fresh = append(rev.fresh, c)
			}
		}
		h.standing = standing
	}
}
