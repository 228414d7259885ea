package result

import "slices"

const missingShard = "no report of this version and back end was among those merged"

// Expect makes a merged report inconclusive unless it has each version on each back end. An
// empty list defaults to what the report has.
func (r *Report) Expect(versions, backends []string) {
	if len(versions) == 0 && len(backends) == 0 {
		return
	}
	gates := "all"
	var versionsSeen, backendsSeen []string
	for _, cluster := range r.Clusters {
		versionsSeen, backendsSeen = append(versionsSeen, cluster.K8s), append(backendsSeen, cluster.Backend)
		gates = cluster.Gates
	}
	if len(versions) == 0 {
		versions = versionsSeen
	}
	if len(backends) == 0 {
		backends = backendsSeen
	}
	for _, backend := range backends {
		for _, version := range versions {
			r.markIfMissing(Target{version, backend, gates})
		}
	}
	r.Finish()
}

// markIfMissing adds inconclusive results for a target that the report lacks. A cluster that
// differs only in its gates counts as present.
func (r *Report) markIfMissing(target Target) {
	if slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return c.Backend == target.Backend && c.Is(target.K8s) }) {
		return
	}
	r.Clusters = append(r.Clusters, Cluster{K8s: target.K8s, Backend: target.Backend, Gates: target.Gates, Error: missingShard})
	ran := map[string]bool{}
	for i := range r.Results {
		ran[r.Results[i].Check] = true
	}
	for _, check := range r.Checks {
		if ran[check.ID] {
			identity := Identity{Check: check.ID, K8s: target.K8s, Backend: target.Backend, Gates: target.Gates}
			r.Results = append(r.Results, Result{Identity: identity, Outcome: Inconclusive, Reason: Missing})
		}
	}
}
