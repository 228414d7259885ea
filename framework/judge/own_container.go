package judge

import (
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// kubeskew tries an operator's own container unasked, so the profile cannot say what the tool owns there.
// Only two things are faults in it: skew, and a child that the server rejects.

func isToolsChoiceForOwnContainer(c change) bool {
	return c.trial.OwnContainer != "" && (!c.isSkew() || c.wasReplaced())
}

// wasReplaced says that the tool put a field of its own where this one was, such as another handler in a hook.
func (c change) wasReplaced() bool {
	parent := c.Whole.Path.Parent()
	given, _ := c.expected.Get(parent).(timeline.Object)
	stored, _ := c.after.Get(parent).(timeline.Object)
	return len(given) == 1 && len(stored) > 0
}

func isOwnContainerClosed(r rejection) bool {
	isInvalidChild := r.write.Target.Role == timeline.Child && !r.Denied
	return r.trial.OwnContainer != "" && (r.trial.IsPlain() || !isInvalidChild)
}
