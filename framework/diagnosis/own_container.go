package diagnosis

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/timeline"
)

// UntriedContainers lists those of an operator's own for which it made no child, so that their fields were tried only on a sidecar.
func (e *Explainer) UntriedContainers() (names []string) {
	isRejected := func(write *timeline.Write) bool { return write.Rejection != nil }
	for _, recorded := range e.judge.Timelines() {
		for _, fixture := range recorded.Fixtures {
			// The rejection of a new field is an answer, and the judge has it.
			isAnswered := fixture.Acted || !fixture.IsPlain() && slices.ContainsFunc(fixture.Writes, isRejected)
			if fixture.OwnContainer != "" && !isAnswered && !slices.Contains(names, fixture.OwnContainer) {
				names = append(names, fixture.OwnContainer)
			}
		}
	}
	return names
}
