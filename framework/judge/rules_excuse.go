package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

func overwritten(q *inquiry) *Finding {
	if q.group != nil && slices.Contains(q.group.control.overwritten, q.carried) {
		return notApplicable(result.Owned, "the profile's optIn or set overwrites the field")
	}
	return nil
}

// declinedAmong gives the profile's reason for declining any of these paths.
func (q *inquiry) declinedAmong(paths []fieldpath.Path) *Finding {
	for _, declined := range q.job.DeclinedFields(q.Family.Variant, q.kind) {
		if slices.ContainsFunc(paths, declined.Covers) {
			return notApplicable(result.Excluded, "the profile declines "+declined.Path.String()+": "+declined.Reason)
		}
	}
	return nil
}

// heldBackByDeclined excuses a check whose fixture also needs an unsupported field. The tool may refuse or skip such an object.
func heldBackByDeclined(q *inquiry) *Finding {
	f := q.fixture
	if len(f.declined) == 0 || q.carried == plain || len(f.Parts) > 1 || !q.isHeldBackUnharmed() {
		return nil
	}
	return q.declinedAmong(f.Parts[0].Values)
}

// isHeldBackUnharmed says that the fixture was refused or skipped where its control was not, and that nothing of the check was lost.
func (q *inquiry) isHeldBackUnharmed() bool {
	j := q.fixture.judge()
	return (!j.acted || j.refusal != nil) && len(j.intended.of[q.carried])+len(q.damage()) == 0 && q.group.control.fellShort() == nil
}

// excused makes a check not applicable if the tool was allowed to change its field. A pass would prove nothing.
func excused(q *inquiry) *Finding {
	f := q.fixture
	part := f.part(q.carried)
	if q.carried == plain || f.isOwn() {
		return nil
	}
	inFields := slices.DeleteFunc(slices.Clone(part.Values), func(value fieldpath.Path) bool { return !slices.ContainsFunc(part.Fields, value.HasPrefix) })
	if found := q.declinedAmong(inFields); found != nil || f.standsBy() {
		return found
	}
	owned := f.judge().owned
	voided := q.Check.Voided(part.Fields, inFields, func(field, value fieldpath.Path) bool {
		return slices.Max(append(owned.Above(value), 0)) >= len(field) || len(f.judge().excused.Overlapping(value)) > 0
	})
	if len(voided) == 0 {
		return nil
	}
	return notApplicable(result.Owned, "the profile owns or overwrites "+strings.Join(forBothLists(patterns(f.kind, voided)), ", ")+", so its loss would not count")
}

func ownFieldDropped(q *inquiry) *Finding {
	if paths := q.fixture.judge().unstored[q.carried]; len(paths) > 0 && q.carried != plain {
		return notApplicable(result.ServerLacksField, "the tool kept all that this server stores, but the server itself drops "+strings.Join(slices.Compact(slices.Clone(paths)), ", "))
	}
	return nil
}
