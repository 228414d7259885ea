package diagnosis

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/timeline"
)

// ReadInVain lists which of Pod and ReplicaSet the tool read, although there was none for want of the key controllers.
func (e *Explainer) ReadInVain() (kinds []string) {
	hasWorkload := slices.ContainsFunc(e.fixtures(), func(fixture *timeline.Fixture) bool { return fixture.Kind.HasPod })
	if e.job.Profile.Controllers || !hasWorkload {
		return nil
	}
	for _, kind := range []string{"Pod", "ReplicaSet"} {
		wasRead, existed := false, false
		for _, recorded := range e.judge.Timelines() {
			wasRead = wasRead || recorded.ToolRead(kind)
			existed = existed || slices.Contains(recorded.StoredKinds, kind)
		}
		if wasRead && !existed {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
