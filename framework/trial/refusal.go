package trial

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Refusal is a recorded no: the server's to the tool, or the tool's to us.
type Refusal struct {
	Reason  result.Reason
	Message string
	// Blameless marks one that says nothing of the tool, such as a missing permission.
	Blameless bool
	Source

	status *metav1.Status
	log    *history
	write  *write
	// output is what a filter wrote.
	output map[string]any
}

// Source is where, and by which request, something happened.
type Source struct {
	Stage Stage
	// Object is the child's kind, if it was in a child.
	Object    string
	Request   *record.Request
	Admission *record.Admission
}

func (a author) source(h *history) Source {
	source := Source{Stage: h.stage, Admission: a.admission}
	if h.stage == InChild {
		source.Object = h.kind.Name
	}
	if a.write != nil {
		source.Request = &a.write.Request
	}
	return source
}

// standingRefusal is the first refused write that the tool did not make good afterwards.
// Conflicts, 429s and 5xxs are not refusals: a tool is meant to retry them.
func (s *subject) standingRefusal(acted bool) *Refusal {
	if s.refusal != nil {
		return s.refusal
	}
	var refused []*write
	for _, w := range s.writes {
		sameObject := func(other *write) bool { return other.child == w.child && strings.HasPrefix(w.name, other.name) }
		switch {
		case w.Subresource != "":
		case succeeded(&w.Request) && acted:
			refused = slices.DeleteFunc(refused, func(earlier *write) bool { return sameObject(earlier) && s.makesGood(w, earlier) })
		case w.Status != nil && slices.Contains(refusalCodes, w.Code) && !slices.ContainsFunc(refused, sameObject):
			refused = append(refused, w)
		}
	}
	if len(refused) == 0 {
		return nil
	}
	return s.refusalOf(refused[0])
}

// makesGood says whether a write stored some of what a refused one was for. Noting the error on the object does not.
func (s *subject) makesGood(w, refused *write) bool {
	h := s.historyOf(w.child, w.name)
	if h == nil {
		return false
	}
	if refused.Verb == "create" {
		return w.Verb == "create"
	}
	at := h.indexOf(w.ResourceVersion)
	if at < 0 {
		return false
	}
	if refused.meant == nil {
		refused.meant = map[string]bool{}
		if wanted, err := replay.Request(h.before(at), &refused.Request); err == nil {
			for _, c := range s.compare(h, wanted) {
				refused.meant[c.key] = c.Type != diff.Removed
			}
		}
	}
	return slices.ContainsFunc(h.revisions[at].fresh, func(c change) bool { return refused.meant[c.key] })
}

var refusalCodes = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}

func (s *subject) refusalOf(w *write) *Refusal {
	log := s.historyOf(w.child, w.name)
	if log == nil {
		log = &history{stage: InChild, rule: w.child, kind: w.child.kind}
	}
	refusal := &Refusal{Reason: result.Rejected, Message: w.Status.Message, status: w.Status, log: log, write: w, Source: author{write: w}.source(log)}
	if denial := s.lastAdmission(func(a *record.Admission) bool { return !a.Allowed && a.Error == "" }); denial != nil && strings.Contains(refusal.Message, denial.Webhook) {
		refusal.Reason, refusal.Admission = result.Blocked, denial
	} else {
		refusal.Blameless = isPolicy(w.Status)
	}
	return refusal
}

// isPolicy tells a cluster's own rules from a fault in the object.
func isPolicy(status *metav1.Status) bool {
	return status.Code == http.StatusForbidden || strings.Contains(status.Message, "admission webhook") || strings.Contains(status.Message, "ValidatingAdmissionPolicy")
}

func (s *subject) lastAdmission(matches func(*record.Admission) bool) *record.Admission {
	for _, admission := range slices.Backward(s.admissions) {
		if matches(admission) {
			return admission
		}
	}
	return nil
}

func statusOf(err error) *metav1.Status {
	var failure apierrors.APIStatus
	if !errors.As(err, &failure) {
		return nil
	}
	status := failure.Status()
	return &status
}

// intent is the object that a refused write asked for, or nil if that is not on record.
func (s *subject) intent(refusal *Refusal) (object map[string]any) {
	switch {
	case refusal.log == nil || s.baseline == nil:
	case refusal.output != nil:
		object = refusal.output
	case refusal.write != nil:
		object, _ = replay.Request(refusal.log.latest(), refusal.Request)
	case refusal.Admission != nil && refusal.Reason == result.Rejected:
		object, _ = replay.Admission(s.baseline, refusal.Admission)
	}
	return object
}

// intendedChanges are those that a refused write would have made.
func (s *subject) intendedChanges(refusal *Refusal) []change {
	if object := s.intent(refusal); object != nil {
		return s.compare(refusal.log, object)
	}
	return nil
}

// partition divides a refused pack, to find the fields at fault. Those that the write
// lacked and the server complains of go alone, and the rest stay together.
func (s *subject) partition(refusal *Refusal) [][]*fixtures.Check {
	s.mu.Lock()
	defer s.mu.Unlock()

	var harmed, named []*fixtures.Check
	causes := causesOf(refusal.status)
	for _, c := range s.intendedChanges(refusal) {
		if c.Type == diff.Added {
			continue
		}
		for _, part := range s.partsAt(c.Path) {
			harmed = append(harmed, part.Check)
			if slices.ContainsFunc(causes, c.Path.Generic().Overlaps) {
				named = append(named, part.Check)
			}
		}
	}
	if len(named) == 0 {
		named = harmed
	}
	if len(named) == 0 {
		return slices.Collect(slices.Chunk(s.checks, (len(s.checks)+3)/4))
	}
	var alone, rest []*fixtures.Check
	for _, check := range s.checks {
		if slices.Contains(named, check) {
			alone = append(alone, check)
		} else {
			rest = append(rest, check)
		}
	}
	if len(rest) == 0 {
		return singly(alone)
	}
	return append(singly(alone), rest)
}

func causesOf(status *metav1.Status) (paths []fieldpath.Path) {
	if status == nil || status.Details == nil {
		return nil
	}
	for _, cause := range status.Details.Causes {
		if path, err := fieldpath.Parse(cause.Field); err == nil {
			paths = append(paths, path.Generic())
		}
	}
	return paths
}

// NeedsNoControl says that a filter mangled the stream, which is a fault on a plain fixture too.
func (r *Refusal) NeedsNoControl() bool {
	return r.Reason == result.Dropped || r.Reason == result.Duplicated || r.Reason == result.Unparsable
}
