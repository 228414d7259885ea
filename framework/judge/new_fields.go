package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// fieldsTooNew finds a field that the tool itself brings in, and that this version lacks as it ships.
// It makes no difference that kubeskew has turned the field's gate on.
func fieldsTooNew(t *trial) (violations []Violation) {
	if t.timeline.Auxiliary || t.IsUsersOwn() {
		return nil
	}
	for _, write := range t.ToolWrites() {
		// What the tool brings to every fixture shows on the plain one, and the rest shows if it is rejected.
		isAccepted := t.IsControl() && write.Stored != nil
		isRejected := write == t.openRejection() && !write.Rejection.ByClusterRule
		if isAccepted || isRejected {
			violations = append(violations, t.fieldsTooNewIn(write)...)
		}
	}
	return violations
}

func (t *trial) fieldsTooNewIn(write *timeline.Write) (violations []Violation) {
	kind := write.Target.Kind
	if kind.Name == "" || kind.Sampled || write.Requested() == nil {
		return nil
	}
	for _, added := range diff.Objects(write.Before, write.Requested(), kind.ListKeys) {
		if added.Type != diff.Added {
			continue
		}
		fieldpath.Walk(fieldpath.Match{Path: added.Path, Value: added.After}, kind.ListKeys, func(place fieldpath.Match) bool {
			field, isListed := catalogue.FieldAt(kind.CatalogueKey(place.Path))
			if !isListed || t.judge.shipsWith(field) {
				return true
			}
			// If the server stores a field that the catalogue knows no gate for, the catalogue is wrong.
			isStored := t.wasEverStored(write.Target, place.Path)
			isGated := field.StoredOn(t.judge.job.Version.Minor, true)
			isPassedOn := t.hasField(field) || t.hasInPart(write.Target, place.Path)
			if !isUnset(place.Value) && !isPassedOn && (isGated || !isStored) {
				violations = append(violations, t.tooNew(write, place))
			}
			return false
		})
	}
	return violations
}

func (t *trial) wasEverStored(target *timeline.Target, path fieldpath.Path) bool {
	return slices.ContainsFunc(t.Writes, func(write *timeline.Write) bool {
		hasIt := fieldpath.Get(write.Before, path) != nil || fieldpath.Get(write.Stored, path) != nil
		return write.Target == target && hasIt
	})
}

func (t *trial) tooNew(write *timeline.Write, place fieldpath.Match) Violation {
	violation := Violation{
		Check: NewFieldOldServer, Reason: result.Dropped, Situation: result.Created,
		Fixture: t.Fixture, Write: write, Target: write.Target,
		Change: diff.Change{Type: diff.Added, Path: place.Path.With(), After: place.Value},
	}
	if write.Rejection != nil {
		violation.Reason, violation.Detail, violation.clarity = result.Rejected, write.Rejection.Message, isolated
	}
	return violation
}

// isUnset says that a value has only zeros in it, as typed structs add.
func isUnset(value any) bool {
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: value}, fieldpath.NoKeys) {
		if !timeline.IsZero(leaf.Value) {
			return false
		}
	}
	return true
}

// hasField says that the fixture has a field itself, so that the tool only passes it on.
func (t *trial) hasField(field catalogue.Field) bool {
	path, applies := t.Kind.Resolve(fieldpath.MustParse(field.Path))
	return applies && len(fieldpath.Find(t.Baseline, path, fieldpath.NoKeys)) > 0
}

// hasInPart is hasField for a child of another kind, such as a CronJob's Job.
func (t *trial) hasInPart(target *timeline.Target, path fieldpath.Path) bool {
	return slices.ContainsFunc(target.Parts, func(part profile.Place) bool {
		inFixture, isInPart := path.Rebase(part.To, part.From)
		return isInPart && t.baseline.Get(inFixture) != nil
	})
}

// shipsWith says that this version stores a field with its default gates. Beyond the catalogue, a gated field may be on by now.
func (j *Judge) shipsWith(field catalogue.Field) bool {
	return field.StoredOn(j.job.Version.Minor, j.job.Server().IsUnmeasured())
}

// serverStores says that this cluster stores a field, with the gates that kubeskew turned on.
func (j *Judge) serverStores(field catalogue.Field) bool {
	return field.StoredOn(j.job.Version.Minor, j.job.Server().Gated)
}
