package timeline

import (
	"net/http"
	"slices"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func (f *fixtureLog) observe(fixture *Fixture) Observations {
	isNewObject := func(stored *revision) bool { return stored.followsRemoval }
	return Observations{
		Triggered:        f.hasMark(record.Triggered),
		Acted:            f.toolActed(fixture),
		Settled:          f.hasMark(record.Settled),
		WaitingFor:       f.waitingFor(0),
		MissingContainer: f.missingContainer(),
		MissingChild:     f.missingChild(fixture),
		MissingAfterRun:  len(f.runs()) > 0 && !f.wasDeployed(),
		Webhook:          f.Reach,
		WebhookCalls:     len(f.self.calls) + len(f.controlledCalls()),
		ShownPlanted:     f.Planted && f.wasShownPlanted(),
		MissedRevision:   f.log.hasGap && f.missedRevision(),
		Deletion:         f.deletion(),
		Recreated:        len(f.self.deletions) > 0 && slices.ContainsFunc(f.self.revisions, isNewObject),
		Rollout:          f.rollout(),
		NeverQuietAt:     f.lastMark(record.NeverQuiet).at,
		QuietWhenMuted:   f.hasMark(record.QuietWhenMuted),
	}
}

func (f *fixtureLog) deletion() *Deletion {
	if f.self.deletedAt == 0 {
		return nil
	}
	deletion := &Deletion{By: Cluster, Phase: f.phaseAt(f.self.deletedAt), Held: !f.self.removed}
	switch {
	case f.phases[deletion.Phase].Situation == result.Deleted:
		deletion.By = Owner
	case len(f.self.deletions) > 0:
		deletion.By = Tool
	case slices.ContainsFunc(f.steps, func(s *step) bool { return s.Deleted }):
		deletion.By = ExecStep
	}
	return deletion
}

func (f *fixtureLog) missedRevision() bool {
	for _, object := range append([]*objectLog{f.self}, f.children...) {
		for _, sent := range object.requests {
			_, isKnown := object.byVersion[sent.ResourceVersion]
			if sent.Succeeded() && !sent.DryRun && !isKnown && f.phaseAt(sent.at) == 0 {
				return true
			}
		}
	}
	return false
}

// wasShownPlanted looks for a way by which this very object reached the tool, and in which fields are planted.
func (f *fixtureLog) wasShownPlanted() bool {
	if f.Filtered || len(f.self.calls) > 0 || f.hasMark(record.Handed) {
		return true
	}
	if len(f.self.revisions) == 0 {
		return false
	}
	var wasListed, usedWebSocket bool
	for _, read := range f.log.reads[f.Resource.GroupResource()] {
		existed := read.at > f.phases[0].From
		switch {
		case read.Verb == "get" && read.Name == f.Name && existed:
			return true
		case read.Code == http.StatusSwitchingProtocols:
			usedWebSocket = usedWebSocket || read.Verb == "watch"
		case read.Verb == "watch" || read.Verb == "list" && existed:
			wasListed = wasListed || f.isCoveredBy(read.Request)
		}
	}
	// The answer to a patch has the planted fields too, and a later write may be made from it.
	wasAnswered := slices.ContainsFunc(f.self.requests, func(sent request) bool { return sent.Verb == "patch" && sent.Succeeded() })
	// Nothing is planted in a WebSocket, and a tool that has one may have taken the object from there.
	return (wasListed || wasAnswered) && !usedWebSocket
}
