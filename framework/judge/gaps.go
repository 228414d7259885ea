package judge

import (
	"net/http"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// Gaps that diagnosis has more to say about.
const (
	FixtureRejected   RuleID = "fixture-rejected"
	RejectedOnControl RuleID = "rejected-on-control"
	ActedOutsideOwns  RuleID = "acted-outside-owns"
	DidNotAct         RuleID = "did-not-act"
)

// fixtureGaps are the reasons for which a fixture does not prove that the tool did its job.
var fixtureGaps = []rule[*trial]{
	// A write was rejected, and that is no violation.
	inconclusive("cluster-rule", result.NoControl, rejectedByClusterRule),
	inconclusive("batch-not-split", result.NeverActed, rejectedAsBatch),
	inconclusive(RejectedOnControl, result.NoControl, rejectedAtAll),

	// The tool had no fair chance.
	inconclusive("own-fixture-rejected", result.NotStored, ownFixtureRejected),
	inconclusive(FixtureRejected, result.NotStored, stepFailed(timeline.FixtureRejected)),
	inconclusive("step-forbidden", result.NoControl, stepFailed(timeline.ClusterRule)),
	inconclusive("webhook-unreachable", result.NeverActed, stepFailed(timeline.WebhookUnreachable)),
	inconclusive("tool-timed-out", result.NeverActed, stepFailed(timeline.ToolTimedOut)),
	inconclusive("server-busy", result.NeverActed, stepFailed(timeline.ServerBusy)),
	inconclusive("step-failed", result.Harness, stepFailed(timeline.ProfileStepFailed)),
	inconclusive("harness-failed", result.Harness, stepFailed(timeline.Unexplained)),

	// It did not do its job. All but the last only say more of why.
	inconclusive("no-webhook", result.NeverActed, notActed(webhookIs(record.NoWebhook))),
	inconclusive("selectors-exclude", result.NeverActed, notActed(webhookIs(record.Unselected))),
	inconclusive("exited-before-acting", result.NeverActed, notActed(toolCrashed)),
	inconclusive("waited-in-vain", result.NeverActed, notActed(stepIsWaiting)),
	inconclusive("deleted-before-acting", result.NeverActed, notActed(wasDeleted)),
	inconclusive("container-missing", result.NeverActed, notActed(childLacksContainer)),
	inconclusive("gave-up", result.NeverActed, notActed(lastWriteWasNotStored)),
	inconclusive("child-missing", result.NeverActed, notActed(lacksAChild)),
	inconclusive(ActedOutsideOwns, result.NeverActed, notActed(changedTheFixture)),
	inconclusive("nothing-deployed", result.NeverActed, notActed(func(t *trial) (string, bool) { return "", t.MissingAfterRun })),
	inconclusive("job-not-done", result.NeverActed, notActed(sawTheFixture)),
	inconclusive("webhook-not-called", result.NeverActed, notActed(shouldMeetWebhook)),
	inconclusive(DidNotAct, result.NeverActed, notActed(func(*trial) (string, bool) { return "", true })),

	// It was not watched to the end.
	inconclusive("deleted-by-another", result.Disturbed, deletedByAnother),
	inconclusive("not-recreated", result.NeverActed, notRecreated),
	inconclusive("exited-before-settling", result.NeverActed, notSettled(toolCrashed)),
	inconclusive("not-settled", result.NeverActed, notSettled(func(*trial) (string, bool) { return "", true })),
	inconclusive("revision-missed", result.Harness, func(t *trial) (string, bool) { return "", t.MissedRevision }),
}

// checkGaps are about one check in a fixture on which the tool did its job.
var checkGaps = []rule[evidence]{
	inconclusive("not-stored", result.NotStored, serverDroppedField),
	inconclusive("rejected-only-together", result.Disturbed, rejectedOnlyTogether),
	inconclusive("changed-by-another", result.Disturbed, changedByAnother),
	inconclusive("lost-in-exec-step", result.Disturbed, lostInExecStep),
	inconclusive("value-hidden", result.Missing, expectsHiddenValue),
	inconclusive("rollout-stalled", result.NeverActed, rolloutStalled),
	inconclusive("pods-missing", result.NeverActed, lacksPods),
	inconclusive("not-replayed", result.Harness, couldNotBeReplayed),
}

func rejectedAtAll(t *trial) (string, bool) {
	if open := t.openRejection(); open != nil {
		return open.Rejection.Message, true
	}
	return "", false
}

func rejectedByClusterRule(t *trial) (string, bool) {
	message, isRejected := rejectedAtAll(t)
	return message, isRejected && t.openRejection().Rejection.ByClusterRule
}

func rejectedAsBatch(t *trial) (string, bool) {
	message, isRejected := rejectedAtAll(t)
	return message, isRejected && len(t.Parts) > 1
}

func stepFailed(cause timeline.FailureCause) func(*trial) (string, bool) {
	return func(t *trial) (string, bool) {
		if failure := t.Failure(); failure != nil && failure.Cause == cause {
			return failure.Message, true
		}
		return "", false
	}
}

// isInvalid says that the server's validation would not take the fixture, even without the tool.
func (t *trial) isInvalid() (message string, isInvalid bool) {
	message, isRejected := stepFailed(timeline.FixtureRejected)(t)
	return message, isRejected && t.Failure().Status.Code == http.StatusUnprocessableEntity
}

func ownFixtureRejected(t *trial) (string, bool) {
	message, isInvalid := t.isInvalid()
	return message, isInvalid && (t.IsUsersOwn() || t.Kind.Sampled)
}

func notActed(because func(*trial) (string, bool)) func(*trial) (string, bool) {
	return func(t *trial) (string, bool) {
		if t.Acted {
			return "", false
		}
		return because(t)
	}
}

func notSettled(because func(*trial) (string, bool)) func(*trial) (string, bool) {
	return func(t *trial) (string, bool) {
		// Nothing more can happen to a fixture that the tool has deleted.
		if t.Settled || t.Deletion != nil && t.Deletion.By == timeline.Tool {
			return "", false
		}
		return because(t)
	}
}

func webhookIs(reach record.Reach) func(*trial) (string, bool) {
	return func(t *trial) (string, bool) { return "", t.Webhook == reach && t.WebhookCalls == 0 }
}

func toolCrashed(t *trial) (string, bool) {
	if crash := t.crash(); crash != nil {
		return crash.Cause, true
	}
	return "", false
}

func stepIsWaiting(t *trial) (string, bool) { return t.WaitingFor, t.WaitingFor != "" }

func wasDeleted(t *trial) (string, bool) { return "", t.Deletion != nil && t.Deletion.Phase == 0 }

func childLacksContainer(t *trial) (string, bool) {
	return t.MissingContainer.String(), t.MissingContainer != nil
}

func lastWriteWasNotStored(t *trial) (string, bool) {
	writes := t.ToolWrites()
	if len(writes) == 0 {
		return "", false
	}
	last := writes[len(writes)-1].Request
	if last == nil || last.Status == nil {
		return "", false
	}
	return last.Summary() + ": " + last.Status.Message, true
}

func lacksAChild(t *trial) (string, bool) {
	wroteAnything := slices.ContainsFunc(t.Writes, func(write *timeline.Write) bool { return write.Request != nil })
	if t.MissingChild == nil || !wroteAnything {
		return "", false
	}
	return t.MissingChild.String(), true
}

func changedTheFixture(t *trial) (string, bool) {
	return "", len(t.Profile.ActedWhen) == 0 && len(t.judge.AdditionsOutsideOwns(t.Fixture)) > 0
}

func sawTheFixture(t *trial) (string, bool) {
	isToolsAnswer := func(write *timeline.Write) bool { return write.Target.Role == timeline.TheFixture }
	return "", t.WebhookCalls > 0 || slices.ContainsFunc(t.ToolWrites(), isToolsAnswer)
}

func shouldMeetWebhook(t *trial) (string, bool) { return "", t.Webhook != 0 }

func deletedByAnother(t *trial) (string, bool) {
	return "", t.Deletion != nil && t.Deletion.By == timeline.Cluster && t.Deletion.Phase == 0
}

// notRecreated finds a tool that replaces the plain fixture, and only deletes this one.
func notRecreated(t *trial) (string, bool) {
	isLeftDeleted := t.Deletion != nil && t.Deletion.By == timeline.Tool && t.Deletion.Phase == 0
	return "", isLeftDeleted && t.control.Recreated
}

func serverDroppedField(e evidence) (string, bool) {
	var paths []string
	for _, check := range e.checksOfFields() {
		paths = append(paths, e.trial.byOthers().droppedByServer[check]...)
	}
	return strings.Join(paths, ", "), len(paths) > 0
}

// rejectedOnlyTogether finds a batch that was rejected, although none of the smaller ones was.
func rejectedOnlyTogether(e evidence) (string, bool) {
	isRejected := map[string]bool{}
	for _, t := range e.trials {
		isRejected[t.Name] = t.openRejection() != nil
	}
	for _, batch := range e.trials {
		if batch.timeline != e.trial.timeline || len(batch.SplitInto) == 0 || batch.partFor(e.check) == nil {
			continue
		}
		if isRejected[batch.Name] && !slices.ContainsFunc(batch.SplitInto, func(name string) bool { return isRejected[name] }) {
			return batch.openRejection().Rejection.Message, true
		}
	}
	return "", false
}

func changedByAnother(e evidence) (string, bool) {
	check := e.check
	if !e.isIn(result.PreserveSuite) {
		check = e.trial.plainCheck()
	}
	path, isChanged := e.trial.byOthers().changedByCluster[check]
	return path, isChanged
}

// lostInExecStep looks in every fixture with the check. The step may be the tool's own command line.
func lostInExecStep(e evidence) (string, bool) {
	for _, t := range e.trials {
		for _, check := range e.checksOfFields() {
			if step, isLost := t.byOthers().lostInExecStep[check]; isLost {
				return step, true
			}
		}
	}
	return "", false
}

func couldNotBeReplayed(e evidence) (string, bool) {
	return "", e.isIn(result.FutureSuite) && slices.ContainsFunc(e.trial.ToolWrites(), func(write *timeline.Write) bool {
		isListed := write.Target.Role != timeline.Copy && write.Target.Role != timeline.Other
		isAcceptedRequest := write.Request != nil && write.Stored != nil && write.Subresource() == ""
		return isListed && isAcceptedRequest && write.Requested() == nil
	})
}
