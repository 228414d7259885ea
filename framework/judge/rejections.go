package judge

import (
	"iter"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A rejection is a rejected write, with all that an exemption may look at.
type rejection struct {
	*timeline.Rejection
	trial *trial
	write *timeline.Write
	// others are the writes that may have made up for it.
	others []*timeline.Write
}

// harmlessRejections leave the tool free to pass. A loss that the rejection hid still counts: see hiddenLosses.
var harmlessRejections = []exemption[rejection]{
	{"a later write stored all that this one meant to", wasRetriedInFull},
	{"the tool meets it on the plain fixture too, and does its job all the same", isRoutine},
	{"a rule of the cluster stopped a write that the job does not need", isOptionalAndForbidden},
}

// blamelessRejections keep the tool from passing, but are no fault of a field.
var blamelessRejections = []exemption[rejection]{
	{"a rule of the cluster said no", isByClusterRule},
	{"the plain fixture fares no better", failsOnControlToo},
	{"the batch was tried again in smaller ones", wasSplit},
	{"it is the tool's policy to refuse such an object", isPolicy},
	{"the tool does not let users change its own container so", isOwnContainerClosed},
	{"the field needs a value that the profile declines or leaves out", needsMissingValue},
}

// rejectedWrites fails the checks that a rejected write was rejected for.
func rejectedWrites(t *trial) (violations []Violation) {
	writes := t.ToolWrites()
	for _, write := range writes {
		if write.Rejection != nil {
			violations = append(violations, rejection{write.Rejection, t, write, writes}.violations()...)
		}
	}
	return violations
}

func rejectedUnrelatedWrites(j *Judge) (violations []Violation) {
	for control, write := range j.unrelatedWrites() {
		if write.Rejection != nil {
			violations = append(violations, rejection{write.Rejection, control, write, control.timeline.UnrelatedWrites}.violations()...)
		}
	}
	return violations
}

// unrelatedWrites pairs each write to an object of no fixture with each family's control.
func (j *Judge) unrelatedWrites() iter.Seq2[*trial, *timeline.Write] {
	return func(yield func(*trial, *timeline.Write) bool) {
		for _, control := range j.fieldTrials() {
			if !control.IsControl() || control.Family.OptedOut {
				continue
			}
			for _, write := range control.timeline.UnrelatedWrites {
				if !yield(control, write) {
					return
				}
			}
		}
	}
}

func (r rejection) violations() []Violation {
	switch {
	case isExempt(blamelessRejections, r):
		return nil
	case isExempt(harmlessRejections, r):
		return r.hiddenLosses()
	case r.isIsolated():
		return r.ofSoleCheck()
	case r.Conclusive && !r.trial.IsControl() && len(r.lackedFields()) == 0 && r.UnknownFields == nil:
		return nil // smaller batches tell which check it is for
	case r.Conclusive && len(r.lackedFields()) == 0:
		return r.ofWholeObject()
	}
	return r.lackedFields()
}

// isIsolated says that the rejected fixture has only one check, on which the tool had to act.
func (r rejection) isIsolated() bool {
	isOfThisFixture := slices.Contains(r.trial.Writes, r.write)
	hadToAct := r.trial.MustAct(r.write.Phase) || r.trial.OwnContainer != ""
	return isOfThisFixture && r.UnknownFields == nil && r.trial.soleCheck() != nil && hadToAct
}

// isSideWrite says that the write was a dry run, or went to a subresource or to an object that the profile does not list.
func (r rejection) isSideWrite() bool {
	role := r.write.Target.Role
	return r.write.IsDryRun() || r.write.Subresource() != "" || role == timeline.Copy || role == timeline.Controlled || role == timeline.Other
}

func (r rejection) violation(check string, clarity clarity) Violation {
	violation := r.trial.violation(check)
	violation.Reason, violation.Detail, violation.clarity = r.Reason, r.Message, clarity
	violation.Situation, violation.Write, violation.Target = r.write.Situation, r.write, r.write.Target
	return violation
}

// askedFor lists the damage that the write would have done.
func (r rejection) askedFor(clarity clarity) (violations []Violation) {
	for _, damage := range r.trial.damageBy(r.write) {
		violation := r.violation(damage.Check, clarity)
		violation.Change, violation.Gated = damage.Change, damage.Gated
		violations = append(violations, violation)
	}
	return violations
}

// ofSoleCheck fails the fixture's check, whatever the write held. The plain fixture was not rejected.
func (r rejection) ofSoleCheck() []Violation {
	check := r.trial.soleCheck().ID
	violations := slices.DeleteFunc(r.askedFor(isolated), func(v Violation) bool { return v.Check != check })
	if len(violations) == 0 {
		return []Violation{r.violation(check, isolated)}
	}
	return violations
}

// ofWholeObject fails the plain check, for what no field of the fixture explains.
func (r rejection) ofWholeObject() (violations []Violation) {
	if r.UnknownFields == nil {
		return []Violation{r.violation(r.trial.plainCheck(), inferred)}
	}
	for _, path := range r.UnknownFields {
		// A field that a later server has is a matter for behaviour.new-field-old-server.
		if field, isListed := r.write.Target.Kind.Field(path); !isListed || r.trial.judge.serverStores(field) {
			violation := r.violation(r.trial.plainCheck(), inferred)
			violation.Change = diff.Change{Type: diff.Added, Path: path, After: fieldpath.Get(r.write.Requested(), path)}
			violations = append(violations, violation)
		}
	}
	return violations
}

// lackedFields fails the checks whose new fields the write lacked.
func (r rejection) lackedFields() []Violation {
	if r.UnknownFields != nil {
		return nil // the same output was stored without strict validation, and is judged as that
	}
	return slices.DeleteFunc(r.askedFor(inferred), func(v Violation) bool {
		lacksNewField := v.Change.Type == diff.Removed && r.write.Target.ViewKind.NewerField(v.Change.Path) != nil
		// A dry run loses nothing, and nor does a resize. There only the fields that the server names count.
		cannotLose := r.write.IsDryRun() || r.write.Subresource() == "resize"
		return !lacksNewField || cannotLose && !r.Names(v.Change.Path)
	})
}

// hiddenLosses lists the new fields that a rejected write lacked, and that the server's error does not name.
// On an object without the named fields, that write would have succeeded and lost these without a word.
func (r rejection) hiddenLosses() []Violation {
	if len(r.Fields) == 0 || r.isSideWrite() || r.isIsolated() {
		return nil
	}
	if !r.retry().storedAll {
		return nil // it is routine, so the plain fixture meets it too, and no new field caused it
	}
	return slices.DeleteFunc(r.lackedFields(), func(v Violation) bool { return r.Names(v.Change.Path) })
}

// findOpenRejection is the first rejection that keeps the tool from passing on this fixture, or nil.
func (t *trial) findOpenRejection() *timeline.Write {
	writes := t.ToolWrites()
	for _, write := range writes {
		isOpen := write.Phase == 0 && write.Rejection != nil && write.Rejection.UnknownFields == nil
		if isOpen && !isExempt(harmlessRejections, rejection{write.Rejection, t, write, writes}) {
			return write
		}
	}
	return nil
}

func isRoutine(r rejection) bool {
	metOnControl := slices.ContainsFunc(r.trial.control.Writes, func(other *timeline.Write) bool {
		return timeline.SameRejection(r.write, other)
	})
	if !metOnControl || r.Conclusive {
		return false
	}
	if r.isSideWrite() {
		return r.trial.control.Acted
	}
	return r.trial.Acted && r.retry().storedSome
}

func isOptionalAndForbidden(r rejection) bool { return r.ByClusterRule && r.isSideWrite() }

func isByClusterRule(r rejection) bool { return r.ByClusterRule }

func failsOnControlToo(r rejection) bool {
	if r.Conclusive || r.trial.control.succeeded() {
		return false
	}
	// A sampled kind has no plain fixture. It is proof enough that the server misses a field which the write lacked.
	isMissed := func(v Violation) bool { return v.Change.Type == diff.Removed && r.Names(v.Change.Path) }
	return !r.trial.Kind.Sampled || !slices.ContainsFunc(r.askedFor(inferred), isMissed)
}

func wasSplit(r rejection) bool { return len(r.trial.SplitInto) > 0 && r.write.Phase == 0 }

// isPolicy: a tool may refuse an object that needs privilege or is paused, and its webhook may deny an old field.
// But a tool that calls a field unknown has no policy on it.
func isPolicy(r rejection) bool {
	check := r.trial.soleCheck()
	if check == nil || r.Reason != result.Blocked || complaint.IsAboutUnknownField(r.Message) {
		return false
	}
	isOldField := !check.IsNew() && !check.IsControl() && !r.trial.IsUsersOwn()
	return check.IsOpenToPolicy() || r.Denied && isOldField
}

func needsMissingValue(r rejection) bool {
	if !r.isIsolated() {
		return false
	}
	check := r.trial.soleCheck()
	lostItsField := slices.ContainsFunc(r.askedFor(inferred), func(v Violation) bool { return v.Check == check.ID })
	if lostItsField {
		return false
	}
	_, needsDeclined := r.trial.needsDeclinedValue()
	_, needsUntaken := r.trial.needsUntakenValue()
	// A schema checks each value on its own, so there a missing part is not the cause.
	return needsDeclined || needsUntaken && r.write.Target.Role != timeline.CustomResource
}

// rejectedStream finds a filter that copes with each manifest alone, but not with many at once.
func rejectedStream(t *trial) []Violation {
	stream := t.timeline.StreamRejection
	if stream == nil || !t.IsControl() || !t.succeeded() {
		return nil
	}
	failsAlone := func(other *trial) bool {
		open := other.openRejection()
		return other.timeline == t.timeline && open != nil && open.Rejection.Reason == stream.Reason
	}
	if slices.ContainsFunc(t.judge.trials, failsAlone) {
		return nil
	}
	violation := t.violation(t.plainCheck())
	violation.Reason, violation.Detail, violation.clarity = stream.Reason, stream.Message, isolated
	return []Violation{violation}
}
