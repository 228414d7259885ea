package judge

import (
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A stage is the object in which something was seen.
type stage int

const (
	inFixture  stage = iota
	inChild          // an object that the tool made from the fixture
	inResource       // an operator's custom resource
	inOutput         // a filter's output
	inReadBack       // a filter's output, as the server stored it
)

// A history is every revision of one object.
type history struct {
	stage     stage
	rule      *childRule
	kind      fixtures.Kind
	name      string
	revisions []*revision
	indexOf   map[string]int // by resource version
	// answered has the tool's accepted writes, by the resource version that each was answered with.
	answered map[string][]*write
	gone     bool

	// digested counts the revisions whose changes are known, and standing are those of the last of them.
	digested int
	standing map[changeKey]any
}

// A revision is compared with the baseline, not with the one before it, so that
// all paths are the fixture's own. Its author answers for what is new in it.
type revision struct {
	version string
	text    record.JSON
	// at is its position in the recording.
	at int
	// fresh are the changes that the revision before did not have.
	fresh         []change
	conditionsMet bool
}

func (h *history) add(recorded *record.Revision, at int) {
	version := recorded.Meta.ResourceVersion
	h.gone = recorded.Object == nil || recorded.Meta.DeletionTimestamp != ""
	if _, seen := h.indexOf[version]; seen || recorded.Object == nil {
		return
	}
	if h.indexOf == nil {
		h.indexOf = map[string]int{}
	}
	h.indexOf[version] = len(h.revisions)
	h.revisions = append(h.revisions, &revision{version: version, text: recorded.Object, at: at})
}

// object decodes a revision. It is nil for -1, which stands for the time before the first.
func (h *history) object(index int) map[string]any {
	if index < 0 {
		return nil
	}
	return h.revisions[index].text.Object()
}

func (h *history) latest() map[string]any { return h.object(len(h.revisions) - 1) }

type changeKey struct {
	kind diff.Type
	path string
}

// digest works out the changes of the revisions that are new.
func (f *fixture) digest(h *history) {
	for ; h.digested < len(h.revisions); h.digested++ {
		rev, object, standing := h.revisions[h.digested], h.object(h.digested), map[changeKey]any{}
		rev.conditionsMet = f.meetsConditions(h, object)
		for _, c := range f.compare(h, object) {
			key := changeKey{c.Type, c.key}
			standing[key] = c.After
			if was, seen := h.standing[key]; !seen || !diff.Equal(was, c.After) {
				rev.fresh = append(rev.fresh, c)
			}
		}
		h.standing = standing
	}
}
