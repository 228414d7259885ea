package trial

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

const (
	// tries is how often we make a write, or run a one-shot tool, that met what may be a passing error.
	tries = 3
	// auditLag is how long after a response its audit event may come.
	auditLag = 500 * time.Millisecond
)

// ownWrite writes the subject's object as a user would, through the tool's webhooks and CRD.
func (s *Session) ownWrite(ctx context.Context, sub *subject, do func(dynamic.ResourceInterface) (*unstructured.Unstructured, error)) error {
	return s.throughAdmission(ctx, sub, func() (err error) {
		var stored *unstructured.Unstructured
		s.withSlot(func() { stored, err = do(s.api(sub.resource)) })
		if err == nil {
			sub.ours(stored, nil)
			sub.vars["fixture"] = stored.Object
		}
		return err
	})
}

// throughAdmission turns the failure of a write of ours into a refusal, where the record shows the tool's hand in it.
func (s *Session) throughAdmission(ctx context.Context, sub *subject, write func() error) error {
	for try := 1; ; try++ {
		earlier := len(sub.admissionsSince(0))
		err := write()
		if s.rig.build.Installed && len(s.rig.webhooks) > 0 {
			pause(ctx, auditLag)
			s.rig.auditLog.CatchUp()
		}
		calls := sub.admissionsSince(earlier)
		if failed := slices.IndexFunc(calls, func(a *record.Admission) bool { return a.Error != "" }); failed >= 0 {
			if err != nil && try < tries && !s.rig.dead() {
				pause(ctx, time.Duration(try)*100*time.Millisecond)
				continue
			}
			return s.webhookFailed(ctx, sub, calls[failed])
		}
		if err == nil {
			return nil
		}
		return sub.refusalOfOurs(err, calls)
	}
}

func (s *subject) admissionsSince(count int) []*record.Admission {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.admissions[count:]
}

// webhookFailed blames a fixture only for an error that is the tool's answer to it. A
// timeout may be a slow machine, and a dead tool fails every fixture alike.
func (s *Session) webhookFailed(ctx context.Context, sub *subject, call *record.Admission) error {
	pause(ctx, 100*time.Millisecond) // a crash shows in the connection before it does in the process
	if !call.Answered || s.rig.dead() {
		return inconclusive(result.NeverActed, "the webhook %s did not answer: %s", call.Webhook, call.Error)
	}
	return &Refusal{
		Reason: result.Blocked, Message: "the webhook " + call.Webhook + " failed: " + call.Error,
		Source: Source{Stage: sub.fixtureLog.stage, Admission: call},
	}
}

func (s *subject) refusalOfOurs(err error, calls []*record.Admission) error {
	status := statusOf(err)
	if status == nil {
		return err
	}
	refusal := &Refusal{Reason: result.Rejected, Message: status.Message, Source: Source{Stage: s.fixtureLog.stage}, status: status, log: s.fixtureLog}
	for _, call := range calls {
		if !call.Allowed {
			refusal.Reason, refusal.Admission = result.Blocked, call
			return refusal
		}
		if len(call.Patch) > 0 {
			refusal.Admission = call
		}
	}
	if len(s.checks) == 0 && s.Operation == plan.Update && refusal.Admission != nil && s.kind.Name == "Pod" {
		refusal.Message += "\nA Pod's spec cannot be updated. If the webhook is meant for new Pods only, set webhook.operations to [CREATE]."
	}
	invalid := status.Code == http.StatusUnprocessableEntity || status.Code == http.StatusBadRequest
	switch {
	case isPolicy(status):
		refusal.Blameless = true
	case invalid && (refusal.Admission != nil || s.toolType == profile.Operator):
	case refusal.Admission != nil && status.Code == http.StatusInternalServerError && !strings.Contains(status.Message, "etcd"):
		// The server could not apply the webhook's patch.
	default:
		return err
	}
	return refusal
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
