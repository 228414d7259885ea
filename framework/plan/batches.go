package plan

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
)

// Tries says whether a check needs a fixture: the server stores its field, and the profile gives that to the tool.
func (j *Job) Tries(check *fixtures.Check, family Family) bool {
	kind := j.Kind(family.Kind)
	_, isDeclined := j.Exclusion(check, family.Variant, kind)
	isStored := IsOwn(check.ID) || check.On(kind, j.Server()).Stored
	isOverwrittenByControllers := check.InStatus && j.Cluster.HasControllers
	return isStored && !isDeclined && !isOverwrittenByControllers && j.Fit(family, check).Taken
}

// Batches groups those of some checks that are tried, so that they share few fixtures.
// A user's own fixture goes alone, and so does a check that needs a part which the operator does not take.
func (j *Job) Batches(family Family, checks []*fixtures.Check) [][]*fixtures.Check {
	var shared []*fixtures.Check
	var alone [][]*fixtures.Check
	for _, check := range checks {
		switch {
		case !j.Tries(check, family):
		case IsOwn(check.ID) || j.Fit(family, check).Lacks != nil:
			alone = append(alone, []*fixtures.Check{check})
		default:
			shared = append(shared, check)
		}
	}
	return slices.Concat(j.WithPodsThatStart(fixtures.Pack(j.Kind(family.Kind), j.Server(), shared)), alone)
}
