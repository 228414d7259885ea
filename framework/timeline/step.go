package timeline

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// A StepFailure is why a step of kubeskew's failed, when it was not the tool that rejected it.
type StepFailure struct {
	Cause   FailureCause
	Message string
	// Status is the server's answer, if it gave one.
	Status *metav1.Status
}

// A FailureCause is one way in which a step fails.
type FailureCause int

// The causes.
const (
	// FixtureRejected means that the server would not store the fixture even without the tool.
	FixtureRejected FailureCause = iota + 1
	// ClusterRule means that RBAC, a quota or a policy of the cluster said no.
	ClusterRule
	// WebhookUnreachable means that a call to the tool's webhook timed out, or found nobody there.
	WebhookUnreachable
	// ToolTimedOut means that a tool which runs once did not exit in time.
	ToolTimedOut
	// ServerBusy means that a tool which runs once gave up after conflicts or errors of the server.
	ServerBusy
	// ProfileStepFailed means that the server rejected a step of the profile, or that its program failed.
	ProfileStepFailed
	// Unexplained is any other error.
	Unexplained
)

// A step is one of kubeskew's, and how it ended. At most one of rejection and failure is set.
type step struct {
	*record.Step
	at    int
	phase int
	// calls are those that the server made to the tool's webhooks meanwhile.
	calls []*record.Admission
	// rejection is set if the tool had a hand in the step's failure, through channel.
	rejection *Rejection
	channel   Channel
	failure   *StepFailure
}

func (l *Log) addStep(recorded *record.Step) {
	f := l.byName[recorded.Fixture]
	if f == nil {
		return
	}
	s := &step{Step: recorded, at: l.position, phase: f.phaseAt(recorded.Began)}
	s.calls = f.self.callsBetween(recorded.Began, l.position)
	f.explainEnd(s)
	f.events++
	f.steps = append(f.steps, s)

	if phase := &f.phases[s.phase]; phase.Failure == nil {
		phase.Failure = s.failure
	}
	if s.Action == record.Baseline && s.Error == "" {
		f.baseline = s
	}
	if s.Action == record.RunTool {
		l.timeline.Runs++
	}
	if s.Version != "" && !s.Opaque && l.stepsByVersion[s.Version] == nil {
		l.stepsByVersion[s.Version] = s
	}
}

// explainEnd sets a step's rejection or failure, if it has one.
func (f *fixtureLog) explainEnd(s *step) {
	// With failurePolicy Ignore, the step succeeds although the call failed.
	if at := slices.IndexFunc(s.calls, hasFailed); at >= 0 {
		s.explainFailedCall(s.calls[at])
		return
	}
	switch {
	case s.Error == "" || s.Action == record.Validate:
	case s.Action == record.RunTool:
		f.explainFailedRun(s)
	case s.Status != nil:
		f.explainServersAnswer(s)
	case s.Exited || s.Name != "":
		s.fail(ProfileStepFailed)
	default:
		s.fail(Unexplained)
	}
}

func (s *step) fail(cause FailureCause) {
	s.failure = &StepFailure{Cause: cause, Message: s.Error, Status: s.Status}
}

func (s *step) explainFailedCall(failed *record.Admission) {
	message := failed.Webhook + ": " + failed.Error
	// A timeout may be a slow machine, and a tool that is down fails every fixture alike.
	if !failed.Answered || s.ToolDown {
		s.failure = &StepFailure{Cause: WebhookUnreachable, Message: message}
		return
	}
	s.channel, s.rejection = WebhookAnswer, rejectionByWebhook(failed)
}

func (f *fixtureLog) explainFailedRun(s *step) {
	last := &record.Request{}
	if requests := f.toolRequests(); len(requests) > 0 && requests[len(requests)-1].at >= s.Began {
		last = requests[len(requests)-1].Request
	}
	switch {
	case mayBeRetried(last):
		s.fail(ServerBusy)
	case s.TimedOut:
		s.fail(ToolTimedOut)
	case s.Exited:
		s.channel = ExitCode
		s.rejection = &Rejection{Reason: result.Blocked, Message: s.Error}
		s.rejection.ByClusterRule = last.Status != nil && isClusterRule(last.Status)
	default:
		s.fail(Unexplained)
	}
}

func (f *fixtureLog) explainServersAnswer(s *step) {
	rejection := rejectionBy(s.Status, s.calls)
	isInvalid := isRejection(s.Status)
	wasPatched := slices.ContainsFunc(s.calls, (*record.Admission).Patches)
	// The server answers 500 if it cannot apply a webhook's patch, or decode what that left.
	isBadPatch := s.Status.Code == http.StatusInternalServerError && !strings.Contains(s.Status.Message, "etcd")
	isOwnersWrite := s.Action == record.Write || s.Action == record.Stage

	switch {
	// The server may give up on a call before the relay has put that on record.
	case isOwnersWrite && len(s.calls) == 0 && webhook.ParseRejection(s.Status).Cause == webhook.CallFailed:
		s.fail(WebhookUnreachable)
	case s.Action == record.Baseline:
		s.failure = &StepFailure{Cause: FixtureRejected, Message: s.Status.Message, Status: s.Status}
	case rejection.ByClusterRule && s.Action != record.Prepare:
		s.failure = &StepFailure{Cause: ClusterRule, Message: s.Status.Message, Status: s.Status}
	case s.Action == record.ApplyOutput && s.Status.Code < http.StatusInternalServerError:
		s.rejection, s.channel = rejection, FilterOutput
	case s.CarriesPart && isInvalid && !rejection.ByClusterRule:
		s.rejection, s.channel = rejection, CRDSchema
	case isOwnersWrite && rejection.Denied:
		s.rejection, s.channel = rejection, WebhookAnswer
	case isOwnersWrite && wasPatched && (isInvalid || isBadPatch):
		s.rejection, s.channel = rejection, WebhookAnswer
	case isOwnersWrite && isInvalid && f.Places != nil:
		s.rejection, s.channel = rejection, CRDSchema
	case isInvalid || s.Name != "" && s.Status.Code < http.StatusInternalServerError:
		s.fail(ProfileStepFailed)
	default:
		s.fail(Unexplained)
	}
}

// stepBehind finds the step of kubeskew's that made a revision, or returns nil.
func (l *Log) stepBehind(object *objectLog, stored *revision) *step {
	// A step that changed nothing is answered with someone else's revision, which may be older than the step.
	if s := l.stepsByVersion[stored.version]; s != nil && s.Began <= stored.at {
		return s
	}
	if !object.isFixture() {
		return nil
	}
	version := record.VersionNumber(stored.version)
	for _, s := range object.fixture.steps {
		// These make several revisions, and know only the last. An exec step that deleted the fixture knows none.
		makesSeveral := s.Opaque || s.Action == record.Baseline
		last := record.VersionNumber(s.Version)
		isWithin := version <= last || s.Opaque && last == 0
		if makesSeveral && s.Began <= stored.at && isWithin {
			return s
		}
	}
	return nil
}

func (s *step) actor() Actor {
	switch {
	case s.Opaque:
		return ExecStep
	case s.Asked != nil:
		return ProfileStep
	}
	return Owner
}

// StepName says which of the profile's steps caused a write.
func (w *Write) StepName() string { return cmp.Or(w.Step.Name, "an exec step") }
