package result

import "slices"

// Situation is a point in an object's life at which the tool meets it.
type Situation string

// The situations.
const (
	Created   Situation = "created"
	Existing  Situation = "existing"
	Bystander Situation = "bystander"
	Edited    Situation = "edited"
	Conflict  Situation = "conflict"
	Deleted   Situation = "deleted"

	Restarted    Situation = "restarted"
	CoManaged    Situation = "co-managed"
	OptInRemoved Situation = "opt-in-removed"
	Debugged     Situation = "debugged"
	Idle         Situation = "idle"
)

// Situations lists them all.
func Situations() []Situation {
	return []Situation{Created, Existing, Bystander, Restarted, Edited, CoManaged, Debugged, Conflict, OptInRemoved, Deleted, Idle}
}

// Tried is a situation that was tried, and whether the tool wrote in it.
type Tried struct {
	Name  Situation `json:"name"`
	Wrote bool      `json:"wrote"`
}

// SituationsThatApply lists those that were staged on a cluster, or that could arise for the tool there.
func (r *Report) SituationsThatApply(cluster *Cluster) []Situation {
	return slices.DeleteFunc(Situations(), func(s Situation) bool {
		return slices.Contains(cluster.SituationsNotApplicable, s) && !r.tried(cluster.Target(), s)
	})
}

// SituationsLeftOut lists those that apply on a cluster, and were not staged.
func (r *Report) SituationsLeftOut(cluster *Cluster) []Situation {
	return slices.DeleteFunc(r.SituationsThatApply(cluster), func(s Situation) bool { return r.tried(cluster.Target(), s) })
}

func (r *Report) tried(target Target, situation Situation) bool {
	cluster := r.cluster(target)
	if cluster == nil {
		return false
	}
	listed := slices.ContainsFunc(cluster.Situations, func(t Tried) bool { return t.Name == situation })
	return listed || slices.Contains(cluster.unlistedSituations, situation)
}
