package judge_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// captured reads a recording of a specimen built with k8s.io/api v0.28, on a real 1.30 with all gates.
// These files have format 1, which later releases must still read: add new ones, and keep these.
func captured(t *testing.T, name string) *story {
	s := newStory(t)
	s.job.Version.Minor, s.job.Library = 30, "v0.28.15"
	recording, err := record.Load(filepath.Join("testdata", name, record.FileName("main")))
	s.must(err)
	s.job.Profile, err = profile.Load(filepath.Join("testdata", name, "profile.yaml"), recording.Vars)
	s.must(err)
	s.recording, s.family = *recording, s.job.Families()[0]
	return s
}

// recordedChecks leaves out any that were added since, and the families that a webhook's rules leave out.
func (s *story) recordedChecks(family plan.Family) (ids []string) {
	for _, event := range s.recording.Events {
		if f := event.Fixture; f != nil && f.Family == family && f.Situation == "" && f.SplitFrom == "" && (f.Reach == 0 || f.Reach == record.Called) {
			for _, part := range f.Parts {
				ids = append(ids, part.Check)
			}
		}
	}
	return ids
}

func TestRealRecordingsOfTypedTools(t *testing.T) {
	// These are the fields that 1.30 stores and v0.28 lacks.
	lost := strings.Fields("apparmor-profile ephemeral-attributes-class claim-template-attributes-class")
	hooks := strings.Fields("prestop-sleep poststart-sleep sidecar-sleep")
	gated := strings.Fields("affinity-match-label-keys cluster-trust-bundle recursive-read-only job-managed-by job-success-policy service-traffic-distribution")

	for name, mechanism := range map[string]string{"filter-typed": "typed-put", "operator-typed": "copy-to-child", "webhook-typed-diff": "webhook-typed-diff"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, s := NewWithT(t), captured(t, name)
			heard, judged := s.hearing(), 0
			for _, s.family = range s.job.Families() {
				for _, id := range s.recordedChecks(s.family) {
					short, want := strings.TrimPrefix(id, "preserve."), []any{result.Pass, result.Reason(""), ""}
					reason := result.Lost
					// A hook needs a handler, though 1.30 does not validate a StatefulSet's pod. A Pod's spec cannot be updated.
					if slices.Contains(hooks, short) && s.family.Kind != "StatefulSet" || s.family.Kind == "Pod" && s.family.Operation == plan.Update {
						reason = result.Rejected
					}
					if slices.Contains(gated, short) {
						want = []any{result.Warn, reason, mechanism}
					} else if slices.Contains(lost, short) || slices.Contains(hooks, short) {
						want = []any{result.Fail, reason, mechanism}
					}
					found := heard.ask(id, s.family)
					g.Expect([]any{found.Outcome, found.Reason, found.Mechanism}).
						To(Equal(want), "%s on %v: %s", id, s.family, found.Message)
					judged++
				}
			}
			g.Expect(judged).To(BeNumerically(">", 100))
			for _, check := range []string{judge.StaysUp, judge.RemovedAPI, judge.WriteLoop, judge.NewFieldOldServer} {
				passes.expectOf(t, heard.ask(check, judge.WholeTool))
			}
		})
	}
}

func TestARealRecordingOfATypedPutAfterAConflict(t *testing.T) {
	s := captured(t, "controller-conflict-put")
	fails(result.Rejected).in(result.Conflict).expectOf(t, s.ask(appArmor))
	warns(result.Lost).in(result.Conflict).expectOf(t, s.ask("preserve.recursive-read-only"))
	passes.expectOf(t, s.ask(plain))
}

func TestARealRecordingOfAToolThatExitsAtStart(t *testing.T) {
	s := captured(t, "controller-exits-at-start")
	neverActed.saying("before it acted, the tool exited", "--fault").expectOf(t, s.ask(plain))
	NewWithT(t).Expect(s.ask(plain).Provisional).To(HaveField("Reason", result.Crashed))
	neverActed.under(judge.ExitedAtStart).expectOf(t, s.ask(sleep))
}
