package result

import (
	"fmt"
	"slices"
	"strings"
)

// Level says whether a tool conforms on one cluster.
type Level string

// The levels, from best to worst.
const (
	Conformant    Level = "conformant"
	Partial       Level = "partial"
	NotConformant Level = "not-conformant"
)

// Conformance is the level on one cluster, and what stands beside it.
type Conformance struct {
	Cluster *Cluster
	Level   Level
	// Required lists the checks that must pass there.
	Required []string
	// Tested, Excluded and Warnings count results. Excluded are those of
	// required checks that did not apply.
	Tested, Excluded, Warnings int
	// Kinds have a result that passed or showed damage.
	Kinds []string
	// NewFieldsLeftOut are those of the required checks that the profile owns or declines, on any kind.
	NewFieldsLeftOut []string
	// Why says what keeps the level from being conformant.
	Why []string
	// WhyInFull has every check of each reason in Why that names only the first few.
	WhyInFull []string
}

// RequiredOn says whether conformance on a Kubernetes version needs the check to pass.
func (c Check) RequiredOn(k8s string) bool {
	minor := Minor(k8s)
	return c.RequiredFrom != "" && Minor(c.RequiredFrom) <= minor &&
		(c.RequiredUntil == "" || minor <= Minor(c.RequiredUntil))
}

// Conformance gives the level on each cluster. It uses only the report's own
// list of checks, so a later catalogue does not change it.
func (r *Report) Conformance() []Conformance {
	results := map[Target][]*Result{}
	for i := range r.Results {
		target := r.Results[i].Target()
		results[target] = append(results[target], &r.Results[i])
	}
	levels := make([]Conformance, len(r.Clusters))
	for i := range r.Clusters {
		levels[i] = r.conformanceOn(&r.Clusters[i], results[r.Clusters[i].Target()])
	}
	return levels
}

// Worst is the level that holds on all of the clusters.
func Worst(levels []Conformance) Level {
	has := func(level Level) bool {
		return slices.ContainsFunc(levels, func(c Conformance) bool { return c.Level == level })
	}
	switch {
	case has(NotConformant):
		return NotConformant
	case has(Partial), len(levels) == 0:
		return Partial
	}
	return Conformant
}

// tally sums up one check on one cluster.
type tally struct {
	results, passed, excluded, waived        int
	failed, inconclusive, withoutPass, owned bool
	// excusedOn has the kinds on which the profile owns or declines the field.
	excusedOn []string
}

func (t *tally) add(r *Result) {
	t.results++
	if r.Outcome == NotApplicable && (r.Reason == Owned || r.Reason == Excluded) && !r.optional() {
		t.excusedOn = append(t.excusedOn, r.Kind)
	}
	switch {
	case r.Outcome == Inconclusive:
		t.inconclusive = true
	case r.Outcome == NotApplicable && (r.Reason == Excluded || r.Reason == NotSelected || r.Reason == ServerLacksField):
		t.excluded++
	case r.Outcome == NotApplicable && r.Reason == Owned:
		t.excluded++
		t.owned = true
	case r.Outcome == NotApplicable && slices.Contains([]Reason{StatusManaged, LeftAlone, NotTaken, Policy}, r.Reason):
		t.waived++
	case r.optional():
	case r.Outcome == Pass:
		t.passed++
	case r.Outcome == Fail:
		t.failed = true
	default:
		t.withoutPass = true
	}
}

// excusedAmong says that the profile owns or declines the field on one of some kinds.
func (t *tally) excusedAmong(kinds []string) bool {
	return slices.ContainsFunc(t.excusedOn, func(kind string) bool { return slices.Contains(kinds, kind) })
}

// optional says that the field is not on the server by default, so that
// conformance does not depend on it, even under --strict.
func (r *Result) optional() bool { return r.Gated || SuiteOf(r.Check) == FutureSuite }

func (r *Report) conformanceOn(cluster *Cluster, results []*Result) Conformance {
	c := Conformance{Cluster: cluster, Level: Conformant}
	tallies := map[string]tally{}
	for _, result := range results {
		t := tallies[result.Check]
		t.add(result)
		tallies[result.Check] = t
		if result.Outcome == Pass || result.Damaged() {
			c.Tested++
			if result.Kind != "" && !slices.Contains(c.Kinds, result.Kind) {
				c.Kinds = append(c.Kinds, result.Kind)
			}
		}
		if result.Outcome == Warn || result.Outcome == Fail && result.optional() {
			c.Warnings++
		}
	}

	slices.Sort(c.Kinds)

	var failed, inconclusive, missing, owned, withoutPass []string
	for _, check := range r.Checks {
		t, required := tallies[check.ID], check.RequiredOn(cluster.K8s)
		if required {
			c.Required = append(c.Required, check.ID)
			c.Excluded += t.excluded
		}
		// A kind that was not tested at all is excluded for another reason than the field.
		fieldIsExcused := len(check.Fields) > 0 && t.excusedAmong(c.Kinds)
		if required && fieldIsExcused && check.NewField {
			c.NewFieldsLeftOut = union(c.NewFieldsLeftOut, check.Fields...)
		}
		switch {
		case t.failed:
			failed = append(failed, check.ID)
		case t.inconclusive:
			inconclusive = append(inconclusive, check.ID)
		case required && t.results < max(check.Instances, 1):
			missing = append(missing, check.ID)
		case required && t.withoutPass:
			withoutPass = append(withoutPass, check.ID)
		case fieldIsExcused:
			// An old field costs nothing, and a new one has been noted.
		case required && t.owned:
			owned = append(owned, check.ID)
		case required && t.passed+t.waived == 0:
			withoutPass = append(withoutPass, check.ID)
		}
	}

	c.explain("failed", failed)
	c.explain("inconclusive", inconclusive)
	c.explain("not run", missing)
	c.explain("not tested, as the profile owns or overwrites the field", owned)
	c.explain("no pass", withoutPass)
	if len(c.NewFieldsLeftOut) > 0 {
		c.Why = append(c.Why, "the profile owns, overwrites or declines a new field: "+strings.Join(c.NewFieldsLeftOut, ", "))
	}
	if r.LevelRules() != FirstRules {
		c.Why = append(c.Why, r.shortcuts(cluster)...)
	}
	if len(cluster.UncheckedFields) > 0 {
		c.Why = append(c.Why, "the server has fields that this kubeskew has no check for: use a newer one")
	}
	if cluster.Error != "" {
		c.Why = append(c.Why, "the run did not finish")
	}
	if len(c.Required) == 0 {
		c.Why = append(c.Why, "the report has none of the required checks")
	}
	if len(failed) > 0 {
		c.Level = NotConformant
	} else if len(c.Why) > 0 {
		c.Level = Partial
	}
	return c
}

// shortcuts lists the ways in which the run tested too little, each with its remedy.
func (r *Report) shortcuts(cluster *Cluster) (why []string) {
	why = r.rulesMismatch()
	if r.Options.SettledBriefly() {
		why = append(why, fmt.Sprintf("--settle was %s: run with %s or more", r.Options.Settle, DefaultSettle))
	}
	if r.WatchedBriefly(cluster) {
		why = append(why, fmt.Sprintf("--watch was %s: run with %s or more", r.Options.WatchTime(), DefaultWatch))
	}
	if len(r.Options.Kinds) > 0 {
		why = append(why, "--kinds left out some of the profile's kinds: run without it")
	}
	if leftOut := r.Profile.OperationsLeftOut; len(leftOut) > 0 {
		why = append(why, "the webhook was not tried on "+strings.Join(leftOut, " or ")+
			": add that to webhook.operations, or put the tool's own webhook configuration in setup to show that it is never called for that")
	}
	return why
}

func (c *Conformance) explain(what string, checks []string) {
	const named = 2
	switch {
	case len(checks) > named+1:
		c.Why = append(c.Why, fmt.Sprintf("%s: %s and %d more", what, strings.Join(checks[:named], ", "), len(checks)-named))
		c.WhyInFull = append(c.WhyInFull, what+": "+strings.Join(checks, ", "))
	case len(checks) > 0:
		c.Why = append(c.Why, what+": "+strings.Join(checks, ", "))
	}
}
