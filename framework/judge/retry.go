package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A retryResult says how much of a rejected write's purpose later writes achieved.
type retryResult struct{ storedSome, storedAll bool }

func wasRetriedInFull(r rejection) bool { return r.retry().storedAll }

func (r rejection) retry() (result retryResult) {
	if r.write.Request == nil {
		return result
	}
	purpose := purposeOf(r.write)
	for _, later := range r.others {
		if !r.isFollowedBy(later) {
			continue
		}
		if len(purpose) == 0 {
			// With no changes to look for, it is enough that the same sort of request succeeded.
			sameVerb := later.Request.Verb == r.write.Request.Verb || r.write.Before == nil
			if sameVerb && later.Subresource() == r.write.Subresource() {
				return retryResult{true, true}
			}
			continue
		}
		achieved := countAchieved(purpose, later)
		if achieved == len(purpose) {
			return retryResult{true, true}
		}
		result.storedSome = result.storedSome || achieved > 0
	}
	return result
}

// isFollowedBy says that the server accepted a later request for the same object, in the same phase.
func (r rejection) isFollowedBy(later *timeline.Write) bool {
	if later.Request == nil || !later.Request.Succeeded() || later.IsDryRun() {
		return false
	}
	rejected := r.write.Target
	// A rejected create with generateName has only the start of a name.
	isGenerated := r.write.Request.Name == "" && strings.HasPrefix(later.Target.Name, rejected.Name)
	isSameObject := later.Target.Resource == rejected.Resource && (later.Target.Name == rejected.Name || isGenerated)
	return isSameObject && later.Position > r.write.Position && later.Phase == r.write.Phase
}

var finalizers = fieldpath.Fields("metadata", "finalizers")

// purposeOf lists the changes that an update made on purpose.
// That leaves out removals, except of finalizers, and the zero values that typed structs add.
func purposeOf(write *timeline.Write) (purpose []diff.Change) {
	if write.Before == nil || write.Requested() == nil {
		return nil
	}
	listKeys := write.Target.Kind.ListKeys
	for _, whole := range diff.Objects(write.Before, write.Requested(), listKeys) {
		for _, leaf := range whole.Leaves(listKeys) {
			setsValue := (leaf.Type == diff.Added || leaf.Type == diff.Changed) && !timeline.IsZero(leaf.After)
			removesFinalizer := leaf.Type == diff.Removed && leaf.Path.HasPrefix(finalizers)
			// Protobuf has no kind and no apiVersion.
			if setsValue && len(leaf.Path) > 1 || removesFinalizer {
				purpose = append(purpose, leaf)
			}
		}
	}
	return purpose
}

// countAchieved takes a change as made if the old value is gone. The new one may be a timestamp that differs on each try.
func countAchieved(purpose []diff.Change, later *timeline.Write) (achieved int) {
	object := fieldpath.Finder{Object: later.Stored}
	// The write that removes the last finalizer is never stored.
	isFinalizer := func(change diff.Change) bool { return change.Path.HasPrefix(finalizers) }
	if later.Stored == nil || later.ChangedNothing() && slices.ContainsFunc(purpose, isFinalizer) {
		object.Object = later.Requested()
	}
	for _, change := range purpose {
		if object.Object != nil && !diff.Equal(object.Get(change.Path), change.Before) {
			achieved++
		}
	}
	return achieved
}
