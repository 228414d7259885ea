package judge

import (
	"maps"
	"slices"

	"github.com/kubeskew/kubeskew/framework/allowed"
)

// Notes lists things that are worth knowing but are not faults.
func (e *Evidence) Notes() []string {
	var added []string
	found := e.untestedExpectations()
	for _, f := range e.fixtures {
		if j := f.judge(); e.broke == nil && j.acted && j.damage.of == nil {
			added = append(added, patterns(f.kind, j.additions)...)
		}
		for _, line := range f.childrenAdvice() {
			found = append(found, "the tool makes an object from each fixture; to have all of it judged, add to children: "+line)
		}
	}
	slices.Sort(added)
	for _, pattern := range forBothLists(slices.Compact(added)) {
		found = append(found, "the tool adds a value outside owns; if that is meant, add to owns: "+pattern)
	}
	for _, h := range e.unlisted {
		if h.kind.Name != "" && len(h.answered) > 0 && len(h.revisions) > 1 && e.writeOf(h, 0) == nil {
			found = append(found, "the tool changes the "+h.kind.Name+" "+spelledName().ReplaceAllString(h.name, "$${case}")+", which is no fixture; only the loss of a new field counts there")
		}
	}
	if len(e.falseStarts) == 1 && e.Acted() {
		found = append(found, "the tool exited at its first start, and worked at the second: "+e.falseStarts[0].Cause)
	}
	slices.Sort(found)
	return slices.Concat(slices.Compact(slices.Clone(e.notes)), slices.Compact(found))
}

// Unexercised tells what the tool's own roles and webhook rules allow, and it was not seen to do.
func Unexercised(recordings []*Evidence) []string {
	var seen []allowed.Seen
	for _, e := range recordings {
		seen = slices.AppendSeq(seen, maps.Keys(e.seen))
	}
	return allowed.Unexercised(recordings[0].job.Permissions, seen)
}
