package report

import (
	"cmp"
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
)

// A finding is one fault, however many fields, kinds and versions show it.
type finding struct {
	cause
	report *result.Report
	// results has the best example first. It is empty if no cluster got as far as a result.
	results  []*result.Result
	clusters set[result.Target]
	// echoesFailure says that a failure has the same cause, in fields that servers have by default.
	echoesFailure bool
	// distinction is set where another finding has the same headline.
	distinction string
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
	findings = joinThoseWithoutRemedy(findings)
	ranks := checkRanks(r.Checks)
	for _, f := range findings {
		asFailure := f.cause
		asFailure.status = failed
		f.echoesFailure = f.status == warned && (f.explained() || f.suite == result.PreserveSuite) && byCause[asFailure] != nil
		slices.SortStableFunc(f.results, func(a, b *result.Result) int {
			return cmp.Or(cmp.Compare(remoteness(a), remoteness(b)), cmp.Compare(ranks[a.Check], ranks[b.Check]), cmp.Compare(obscurity(a), obscurity(b)))
		})
	}
	slices.SortStableFunc(findings, func(a, b *finding) int {
		x, y := a.example(), b.example()
		return cmp.Or(worstFirst(a, b), cmp.Compare(ranks[x.Check], ranks[y.Check]), cmp.Compare(obscurity(x), obscurity(y)))
	})
	distinguish(findings)
	return findings
}

// joinThoseWithoutRemedy merges a finding that has no remedy into one with the same
// mechanism that has, so that the fault is shown once.
func joinThoseWithoutRemedy(findings []*finding) (kept []*finding) {
	for _, f := range findings {
		fuller := -1
		if f.explained() && f.remedy == "" {
			fuller = slices.IndexFunc(findings, func(other *finding) bool {
				return other.remedy != "" && other.status == f.status && other.class == f.class && other.mechanism == f.mechanism
			})
		}
		if fuller < 0 {
			kept = append(kept, f)
			continue
		}
		for _, one := range f.results {
			findings[fuller].add(one)
		}
	}
	return kept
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

// remoteness sorts damage in the preserve suite, which is to real fields, before that in the other suites.
func remoteness(r *result.Result) int {
	if r.Damaged() && result.SuiteOf(r.Check) != result.PreserveSuite {
		return 1
	}
	return 0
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
