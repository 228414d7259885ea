package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Evidence is what a session saw of one check in one family.
type Evidence struct {
	// Trouble says why the tool had no fair chance, if it had none.
	Trouble *Finding
	// Unstored are the check's paths that the server did not store, tool or no tool.
	Unstored []string
	// Fields are the paths that the check is about.
	Fields []string

	// Refusal met an object that carried this check and no other, and Intended is what that write would have hurt.
	Refusal  *Refusal
	Intended []Damage
	// ControlPassed says that the same action succeeded on the plain fixture.
	ControlPassed bool

	Damage []Damage
	// Silence says how the tool fell short of doing its job, if it did.
	Silence string
	// Disturbance says how someone else got in the way, if they did.
	Disturbance string
	Unmet       []Unmet
}

// finalists are the subjects that were not split.
func finalists(subjects []*subject) (leaves []*subject) {
	for _, sub := range subjects {
		if len(sub.pieces) == 0 {
			leaves = append(leaves, sub)
		}
		leaves = append(leaves, finalists(sub.pieces)...)
	}
	return leaves
}

// unexplained is a pack's refusal that none of its pieces met.
func (s *subject) unexplained() *Refusal {
	if len(s.pieces) == 0 || slices.ContainsFunc(s.pieces, func(piece *subject) bool { return piece.judge().refusal != nil }) {
		return nil
	}
	return s.judge().refusal
}

// Evidence gathers what is known of a check that the session ran.
func (s *Session) Evidence(id plan.Family, check *fixtures.Check) Evidence {
	if s.trouble != nil {
		return Evidence{Trouble: s.trouble}
	}
	family := s.families[id]
	control := s.evidenceOf(family.control, fixtures.Plain())
	passed := control.Trouble == nil && control.Refusal == nil && control.Silence == ""
	if check == fixtures.Plain() {
		s.addBaseEvidence(family, &control)
		return control
	}

	var together *Refusal
	sub := &subject{pieces: family.packs}
	for len(sub.pieces) > 0 {
		sub = sub.pieces[slices.IndexFunc(sub.pieces, func(piece *subject) bool { return slices.Contains(piece.checks, check) })]
		if refusal := sub.unexplained(); refusal != nil {
			together = refusal
		}
	}
	evidence := s.evidenceOf(sub, check)
	evidence.ControlPassed = passed
	switch {
	case passed && together != nil && evidence.Trouble == nil && evidence.Silence == "":
		evidence.Disturbance = "a write with this field among others was refused, though none was refused alone: " + together.Message
	case passed || len(evidence.Damage) > 0:
	case control.Trouble != nil:
		evidence.Trouble = control.Trouble
	case control.Refusal != nil:
		evidence.Trouble = ControlRefused(control.Refusal)
	default:
		evidence.Trouble = inconclusive(result.NeverActed, "%s", control.Silence)
	}
	return evidence
}

// ControlRefused is the finding for a refusal that no field can be blamed for.
func ControlRefused(refusal *Refusal) *Finding {
	if refusal.Reason == result.NotStored {
		return inconclusive(result.NotStored, "%s", refusal.Message)
	}
	if refusal.Blameless {
		return inconclusive(result.NoControl, "the cluster's own rules refused the write, which says nothing of the tool: %s", refusal.Message)
	}
	return inconclusive(result.NoControl, "the same action fails on a plain fixture, so no field can be blamed: %s", refusal.Message)
}

// addBaseEvidence adds what happened, in the packs, to the part that they share with the control.
func (s *Session) addBaseEvidence(family *family, control *Evidence) {
	refused := false
	for _, sub := range finalists(family.packs) {
		j := sub.judge()
		refused = refused || j.refusal != nil
		for _, damage := range j.damage[fixtures.Plain()] {
			control.Damage = appendDamage(control.Damage, damage)
		}
		if len(control.Unmet) == 0 {
			control.Unmet = j.unmet[fixtures.Plain()]
		}
	}
	// A filter that copes with each document alone, but not with a stream of them.
	if s.streamRefusal != nil && !refused && control.Refusal == nil && control.Silence == "" && !s.anyRefused() {
		control.Refusal, control.ControlPassed = s.streamRefusal, true
	}
}

func (s *Session) anyRefused() bool {
	return slices.ContainsFunc(s.tracker.all(), func(sub *subject) bool {
		refusal := sub.judge().refusal
		return refusal != nil && refusal.Reason == s.streamRefusal.Reason
	})
}

func (s *Session) evidenceOf(sub *subject, check *fixtures.Check) Evidence {
	j := sub.judge()
	evidence := Evidence{
		Unstored: slices.Compact(sub.unstored[check]), Refusal: j.refusal, Intended: j.intended[check],
		Damage: slices.Clone(j.damage[check]), Unmet: j.unmet[check],
	}
	if sub.trouble != errSilent && j.refusal == nil {
		evidence.Trouble = sub.trouble
	}
	for _, part := range sub.fixture.Parts {
		for _, field := range part.Fields {
			if part.Check == check {
				evidence.Fields = append(evidence.Fields, field.String())
			}
		}
	}
	switch {
	case j.refusal != nil && len(sub.checks) > 1:
		evidence.Refusal = nil
		evidence.Silence = "a write was refused too late to find out for which field: " + j.refusal.Message
	case j.refusal != nil:
	case !j.acted && sub.mayGoUncalled && sub.triggered:
		evidence.Trouble = notApplicable(result.NotSelected, "the webhook's match conditions leave out an object that did not opt in")
	case !j.acted:
		evidence.Silence = s.silence(sub, j)
	case j.gone:
		evidence.Disturbance = "the fixture was deleted, and not made again"
	case len(j.disturbed[check]) > 0:
		evidence.Disturbance = fmt.Sprintf("someone other than the tool changed %s", j.disturbed[check][0].Path)
	case !sub.settled && s.crash != nil:
		evidence.Silence = "the tool exited before the fixture had settled: " + s.crash.Cause
	case !sub.settled:
		evidence.Silence = "the time for this version ran out before the fixture had settled"
	}
	return evidence
}

// silence says what the tool did in place of its job.
func (s *Session) silence(sub *subject, j *judgement) string {
	switch {
	case s.crash != nil:
		return "the tool exited before it acted: " + s.crash.Cause
	case sub.waitingFor != nil:
		return fmt.Sprintf("the step that waits for %s never ended", strings.TrimSpace(sub.waitingFor.Kind+" "+sub.waitingFor.Path))
	case j.gone:
		return "the fixture was deleted, and not made again"
	case sub.lastWriteMayBeRetried():
		return "the tool's last write met a conflict or an error of the server; see its requests, and the server's log"
	case len(sub.children) > 0 && (j.touched || len(sub.childLogs) > 0):
		return "the tool did not write every child that the profile names"
	case len(j.additions) > 0 && len(sub.actedWhen) == 0:
		return "the tool changed nothing under owns, but did act outside it\n" + OwnsAdvice(sub.kind, j.additions)
	case j.touched:
		return "the tool wrote, but its job was not done: no change under owns, or actedWhen never held"
	case sub.toolType == profile.Webhook && len(sub.admissions) == 0:
		return "the webhook was never seen to be called"
	case sub.toolType == profile.Webhook || sub.toolType == profile.Filter:
		return "the tool saw the fixture, and changed nothing under owns"
	}
	return fmt.Sprintf("the tool did not act within %s", s.job.Timeout)
}
