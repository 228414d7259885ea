package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// A cause is what the results of one finding share.
type cause struct {
	status    status
	suite     string
	reason    result.Reason
	mechanism string
	// check and remedy are set where a check is about a fault, not about a field.
	check, remedy string
}

func causeOf(r *result.Result) cause {
	c := cause{status: statusOf(r), reason: r.Reason}
	if !r.Damaged() {
		return c
	}
	c.suite, c.mechanism = result.SuiteOf(r.Check), r.Mechanism
	if c.suite != result.PreserveSuite && c.suite != result.FutureSuite {
		c.check = r.Check
		if r.Diagnosis != nil {
			c.remedy = r.Diagnosis.Remedy
		}
	}
	return c
}

// A finding is one fault, however many fields, kinds and versions show it.
type finding struct {
	cause
	report *result.Report
	// results has the best example first. It is empty if no cluster got as far as a result.
	results  []*result.Result
	clusters set[result.Target]
	// echoesFailure says that a failure has the same cause, on servers that need no gate.
	echoesFailure bool
}

// findingsOf groups all that did not pass, the worst first.
func findingsOf(r *result.Report) []*finding {
	findings := group(r, r.Results)
	told := map[result.Target]bool{}
	for _, f := range findings {
		for _, target := range f.clusters.items {
			told[target] = told[target] || f.status == inconclusive
		}
	}
	unfinished := unfinishedOn(r)
	for _, cluster := range r.Clusters {
		if cluster.Error != "" && !told[cluster.Target()] {
			unfinished.clusters.add(cluster.Target())
		}
	}
	if len(unfinished.clusters.items) > 0 {
		findings = append(findings, unfinished)
		slices.SortStableFunc(findings, worstFirst)
	}
	return findings
}

// unfinishedOn is the finding for clusters whose error no result tells of.
func unfinishedOn(r *result.Report, targets ...result.Target) *finding {
	f := &finding{cause: cause{status: inconclusive}, report: r}
	for _, target := range targets {
		f.clusters.add(target)
	}
	return f
}

func worstFirst(a, b *finding) int { return cmp.Compare(b.status, a.status) }

// group makes findings of some of a report's results.
func group(r *result.Report, results []result.Result) []*finding {
	var findings []*finding
	byCause := map[cause]*finding{}
	for i := range results {
		one := &results[i]
		if one.Outcome == result.Pass || one.Outcome == result.NotApplicable {
			continue
		}
		c := causeOf(one)
		if byCause[c] == nil {
			byCause[c] = &finding{cause: c, report: r}
			findings = append(findings, byCause[c])
		}
		byCause[c].add(one)
	}
	ranks := checkRanks(r.Checks)
	for _, f := range findings {
		asFailure := f.cause
		asFailure.status = failed
		f.echoesFailure = f.status == warned && f.suite == result.PreserveSuite && byCause[asFailure] != nil
		slices.SortStableFunc(f.results, func(a, b *result.Result) int {
			if a.Check != b.Check {
				return cmp.Compare(ranks[a.Check], ranks[b.Check])
			}
			return cmp.Compare(obscurity(a), obscurity(b))
		})
	}
	slices.SortStableFunc(findings, func(a, b *finding) int {
		x, y := a.example(), b.example()
		return cmp.Or(worstFirst(a, b), cmp.Compare(ranks[x.Check], ranks[y.Check]), cmp.Compare(obscurity(x), obscurity(y)))
	})
	return findings
}

func (f *finding) add(one *result.Result) {
	f.results = append(f.results, one)
	f.clusters.add(one.Target())
}

// checkRanks orders checks as the report does, headline checks first.
func checkRanks(checks []result.Check) map[string]int {
	ranks := map[string]int{}
	for i, check := range checks {
		ranks[check.ID] = i
		if !check.Headline {
			ranks[check.ID] += len(checks)
		}
	}
	return ranks
}

// obscurity is low for a result that makes a good example.
func obscurity(r *result.Result) int {
	score := 0
	if r.Diagnosis == nil || r.Diagnosis.Manifest == "" {
		score += 3
	}
	if r.Kind != "Deployment" {
		score++
	}
	if hasImmutablePod(r.Kind) {
		score++
	}
	return score
}

// hasImmutablePod says that the server's refusal of a damaged object does not name the field.
func hasImmutablePod(kind string) bool { return kind == "Pod" || kind == "Job" }

var reasonMeanings = map[result.Reason]string{
	result.Lost:       "the tool dropped fields",
	result.Changed:    "the tool changed values that it does not own",
	result.Rejected:   "the server refused the tool's write",
	result.Blocked:    "the tool refused the object, or gave an error",
	result.Crashed:    "the tool exited",
	result.Dropped:    "something that was written did not arrive",
	result.Duplicated: "the tool wrote a document twice",
	result.Unparsable: "the tool's output is not a manifest",
	result.Unmet:      "an expectation of the profile does not hold",
	result.Removed:    "the tool uses an API version that Kubernetes removes",
	result.Looping:    "the tool repeats a futile write",
	result.RolledOut:  "the new build changed a pod template unasked",

	result.ServerLacksField: "this server does not have the field",
	result.Excluded:         "the profile leaves it out",
	result.NotSelected:      "the webhook's own rules leave the object out",
	result.NoProxy:          "the check needs the proxy, and the tool runs in the cluster",

	result.NoCluster:   "the cluster did not start, or was lost",
	result.NeverActed:  "the tool did not act on the fixture",
	result.NotStored:   "the server did not store a field that it should have",
	result.NoControl:   "the same action failed on the plain fixture",
	result.Disturbed:   "something else changed the fixture",
	result.Interrupted: "the run was interrupted",
	result.Missing:     "a shard was not among those merged",
	result.Harness:     "kubeskew could not carry out the check",
}

// label is the word that a finding's heading starts with.
func (c cause) label() string {
	if c.status == known {
		return "KNOWN FAILURE"
	}
	return strings.ToUpper(looks[c.status].Name)
}

// title says in one line what happened.
func (c cause) title() string {
	meaning := reasonMeanings[c.reason]
	switch {
	case c.status == passed:
		return "passed"
	case c.reason == "" && c.status == inconclusive:
		return "the run did not finish"
	case c.suite == result.FutureSuite && c.reason == result.Lost:
		meaning = "the tool would drop fields that a later Kubernetes adds"
	case c.suite == result.FutureSuite:
		meaning += ", given a field from a later Kubernetes"
	case c.suite == result.PreserveSuite && c.status == warned:
		meaning += " (behind a feature gate)"
	}
	if reasonMeanings[c.reason] == "" {
		return Line(string(c.reason))
	}
	return string(c.reason) + ": " + meaning
}
