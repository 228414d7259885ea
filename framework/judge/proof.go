package judge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

// acted says whether there is proof that the tool did its job on this very object.
func (f *fixture) acted() bool {
	histories := f.histories()
	if !f.triggered || f.baseline == nil || (f.Reach != 0 || f.Filtered) && len(f.self.revisions) == 0 {
		return false
	}
	if f.Deployed {
		return f.isDeployed()
	}
	if f.missingContainer() != nil {
		return false
	}
	if f.Family.OptedOut || f.Validated {
		return f.Filtered || f.called()
	}
	for _, rule := range f.childRules {
		if !slices.ContainsFunc(f.children, func(h *history) bool { return h.rule == rule && f.madeByTool(h) }) {
			return false
		}
	}
	proven := len(f.childRules) > 0 || f.changedWhatItOwns()
	if len(f.scenario.ActedWhen) == 0 {
		return proven
	}
	return slices.ContainsFunc(histories, func(h *history) bool {
		first := slices.IndexFunc(h.revisions, func(rev *revision) bool { return rev.conditionsMet })
		return first >= 0 && (proven || f.writeOf(h, first) != nil)
	})
}

func (f *fixture) called() bool {
	return slices.ContainsFunc(f.admissions, func(a *admission) bool {
		return a.Error == "" && a.Allowed && (a.Subresource == "" || f.WithStatus) && strings.EqualFold(a.Operation, f.Family.Operation)
	})
}

func (f *fixture) changedWhatItOwns() bool {
	for i, rev := range f.self.revisions {
		if slices.ContainsFunc(rev.fresh, func(c change) bool {
			return c.owned && !f.weAsked(c) && (!isEmpty(c.After) || !isEmpty(c.Before)) && f.authorsOf(f.self, i)(c).direct
		}) {
			return true
		}
	}
	return f.changedOwnedStatus()
}

func (f *fixture) changedOwnedStatus() bool {
	if !slices.ContainsFunc(f.owns, fixtures.InStatus) {
		return false
	}
	for i := 1; i < len(f.self.revisions); i++ {
		before, after := f.self.object(i-1), f.self.object(i)
		if f.writeOf(f.self, i) != nil && !f.predatesStatus(f.self, f.self.revisions[i]) && slices.ContainsFunc(diff.Status(before, after, f.kind.ListKeys), func(c diff.Change) bool {
			return len(f.ownedIn(before).Overlapping(c.Path))+len(f.ownedIn(after).Overlapping(c.Path)) > 0
		}) {
			return true
		}
	}
	return false
}

// madeByTool says whether the tool wrote a child; for an operator's update, the updated child.
func (f *fixture) madeByTool(h *history) bool {
	for i, rev := range h.revisions {
		if (!f.updatesResource() || !f.takesUpdate(h) || f.showsUpdate(rev)) && f.writeOf(h, i) != nil {
			return true
		}
	}
	return false
}

func (f *fixture) updatesResource() bool {
	return f.self.stage == inResource && f.Family.Operation == plan.Update
}

// takesUpdate says that a child should hold the value that the update changes. Before the update, any that holds a part may.
func (f *fixture) takesUpdate(h *history) bool {
	places := f.placesIn(h)
	return len(places) > 0 && (len(f.edits) == 0 || plan.Takes(places, f.edits[0].Path))
}

func (f *fixture) showsUpdate(rev *revision) bool {
	return slices.ContainsFunc(rev.fresh, func(c change) bool {
		text, _ := c.After.(string)
		return strings.Contains(text, fixtures.UpdateMark) || len(f.edits) > 0 && c.Path.HasPrefix(f.edits[0].Path) && diff.Equal(c.After, f.edits[0].To)
	})
}

// lastWriteMayBeRetried says that the tool's last write got a 409, 429 or 5xx. A tool should retry those, but may have given up.
func (f *fixture) lastWriteMayBeRetried() bool {
	if len(f.writes) == 0 {
		return false
	}
	last := f.writes[len(f.writes)-1]
	code := last.Code
	return code == http.StatusConflict || code == http.StatusTooManyRequests || code >= http.StatusInternalServerError && !isRefused(last.Request)
}

// missedRevision says that a watch had a gap, and that a write of the tool's fell into it.
func (f *fixture) missedRevision() bool {
	return f.evidence.gap && slices.ContainsFunc(f.writes, func(w *write) bool {
		_, seen := w.history.indexOf[w.ResourceVersion]
		return w.Succeeded() && !seen && f.turnAt(w.at) == nil
	})
}

const deletedForGood = "the fixture was deleted, and not made again"

// silence says why the fixture proves nothing: the tool did not do its job, or was not watched to the end. Otherwise it is "".
func (f *fixture) silence() string {
	j, crash := f.judge(), f.evidence.crash
	switch {
	case j.refusal != nil && len(f.Parts) > 1:
		return "a write was refused too late to find out for which field: " + j.refusal.message
	case j.refusal != nil:
		return ""
	case !j.acted:
		return f.inaction()
	case f.settled || f.isLost():
		return ""
	case crash != nil:
		return "the tool exited before the fixture had settled: " + crash.Cause
	}
	return "the time for this version ran out before the fixture had settled"
}

// inaction explains why the tool did not do its job.
func (f *fixture) inaction() string {
	switch additions := f.judge().additions; {
	case f.evidence.crash != nil:
		return "the tool exited before it acted: " + f.evidence.crash.Cause
	case f.waitingFor != "":
		return fmt.Sprintf("kubeskew waited in vain for %s", f.waitingFor)
	case f.isLost():
		return deletedForGood
	case f.missingContainer() != nil:
		return fmt.Sprintf("the child has no %s; give the name of the container that takes these parts as mainContainer", f.missingContainer())
	case f.Deployed && len(f.deployments) > 0:
		return "the tool exited with 0, and the object that it was given is not there, or is not of its making"
	case len(f.refused) > 0:
		return "the server refused a write of the tool's: " + refusalText(f.refused[0].Request)
	case f.lastWriteMayBeRetried():
		return "the tool's last write met a conflict or an error of the server; see its requests, and the server's log"
	case len(f.childRules) > 0 && len(f.writes)+len(f.children) > 0:
		return "the tool did not write every child that the profile names"
	case len(additions) > 0 && len(f.scenario.ActedWhen) == 0:
		return "the tool changed nothing under owns, but did act outside it\n" + ownsAdvice(patterns(f.kind, additions))
	case len(f.writes) > 0:
		return "the tool wrote, but its job was not done: no change under owns, or actedWhen never held"
	case f.Reach != 0 && len(f.admissions) == 0:
		return "the webhook was never seen to be called"
	case f.Reach != 0 || f.Filtered:
		return "the tool saw the fixture, and changed nothing under owns"
	case f.evidence.lastRefused != nil && f.isControl():
		return "the tool did not write to the fixture, and the server refused its write to another object: " + refusalText(f.evidence.lastRefused)
	}
	return fmt.Sprintf("the tool did not act within %s", f.evidence.job.Timeout)
}

// obstacle says why the tool had no fair chance at the fixture, or returns nil.
func (f *fixture) obstacle() *Finding {
	j := f.judge()
	if j.refusal != nil {
		return nil
	}
	if !j.acted && f.triggered && f.Reach == record.Perhaps && f.Family.OptedOut {
		return notSelected("the webhook's match conditions leave out an object that did not opt in")
	}
	return f.trouble
}

// fellShort says why the tool did not succeed on a control, or returns nil. Without that success, no field can be blamed.
func (f *fixture) fellShort() *Finding {
	switch obstacle, silence := f.obstacle(), f.silence(); {
	case obstacle != nil:
		return obstacle
	case f.judge().refusal != nil:
		return f.judge().refusal.blamesNoField()
	case silence != "":
		return neverActed("%s", silence)
	}
	return nil
}
