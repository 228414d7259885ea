package result

import (
	"cmp"
	"slices"
	"sort"
)

// Counts are numbers of results. Fail leaves out the failures that are Known.
type Counts struct {
	Pass, Fail, Known, Warn, NotApplicable, Inconclusive int
}

// Add counts one result.
func (c *Counts) Add(r *Result) {
	switch r.Outcome {
	case Pass:
		c.Pass++
	case Fail:
		if r.Known {
			c.Known++
		} else {
			c.Fail++
		}
	case Warn:
		c.Warn++
	case NotApplicable:
		c.NotApplicable++
	default:
		c.Inconclusive++
	}
}

// Counts counts all results.
func (r *Report) Counts() Counts {
	var counts Counts
	for i := range r.Results {
		counts.Add(&r.Results[i])
	}
	return counts
}

// Damaged says that the result is a failure or a warning.
func (r *Result) Damaged() bool { return r.Outcome == Fail || r.Outcome == Warn }

// Finish makes the report fit to save: it sorts it, bounds the
// text that came from the tool, advises on what is inconclusive, and works out the verdict.
func (r *Report) Finish() {
	r.SchemaVersion = SchemaVersion
	r.flagSilentClusters()
	r.sort()
	r.tidyText()
	for i := range r.Results {
		r.Results[i].advise()
	}
	r.Verdict = r.verdict()
}

func (r *Report) verdict() Outcome {
	counts := r.Counts()
	switch {
	case counts.Fail > 0:
		return Fail
	case counts.Inconclusive > 0, counts.Pass == 0, r.unfinished():
		return Inconclusive
	}
	return Pass
}

func (r *Report) unfinished() bool {
	return slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return c.Error != "" })
}

// flagSilentClusters keeps other clusters' passes from covering for one that gave no result.
func (r *Report) flagSilentClusters() {
	heard := map[Target]bool{}
	for i := range r.Results {
		heard[r.Results[i].Target()] = true
	}
	for i := range r.Clusters {
		if cluster := &r.Clusters[i]; cluster.Error == "" && !heard[cluster.Target()] {
			cluster.Error = "no check ran on this cluster"
		}
	}
}

func (r *Report) sort() {
	// Within a suite, checks keep the order in which the suite lists them.
	slices.SortStableFunc(r.Checks, func(a, b Check) int { return cmp.Compare(suiteRank(a.ID), suiteRank(b.ID)) })
	slices.SortStableFunc(r.Clusters, func(a, b Cluster) int { return a.Target().compare(b.Target()) })
	// By index: a result is too large to copy for each comparison.
	sort.Slice(r.Results, func(i, j int) bool { return r.Results[i].compare(&r.Results[j].Identity) < 0 })
}

func suiteRank(check string) int {
	order := []string{PreserveSuite, FutureSuite, BehaviourSuite, RolloutSuite, UpgradeSuite}
	if rank := slices.Index(order, SuiteOf(check)); rank >= 0 {
		return rank
	}
	return len(order)
}
