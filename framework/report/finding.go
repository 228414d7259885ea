package report

import (
	"cmp"
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
)

// A finding is one fault, however many fields, kinds and versions show it.
// Its status is that of its worst result: one that fails may also hold warnings.
type finding struct {
	cause
	report *result.Report
	// results has the best example first. It is empty if no cluster got as far as a result.
	results  []*result.Result
	clusters set[result.Target]
	// sameCauseAs is set for a finding on a later Kubernetes, if the same fault already harms real fields.
	sameCauseAs *finding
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
	findings = join(findings, func(f, into *finding) bool { return f.status == into.status && f.isSameFault(into.cause) })
	// Warnings go with an accepted failure first, so that a new failure shows only what is new.
	for _, worse := range []status{known, failed} {
		findings = join(findings, func(f, into *finding) bool {
			return f.status == warned && into.status == worse && f.isSameFault(into.cause)
		})
	}
	sortFindings(findings, checkRanks(r.Checks))
	for i, f := range findings {
		f.sameCauseAs = realCounterpart(f, findings[:i])
	}
	distinguish(findings)
	return findings
}

// join moves the results of each finding into the first other one where they belong.
func join(findings []*finding, belongs func(f, into *finding) bool) (kept []*finding) {
	for _, f := range findings {
		at := slices.IndexFunc(findings, func(into *finding) bool { return into != f && belongs(f, into) })
		if at < 0 {
			kept = append(kept, f)
			continue
		}
		for _, one := range f.results {
			findings[at].add(one)
		}
	}
	return kept
}

// sortFindings puts the worst finding first, and in each finding the best example.
func sortFindings(findings []*finding, ranks map[string]int) {
	bestFirst := func(a, b *result.Result) int {
		return cmp.Or(
			cmp.Compare(statusOf(b), statusOf(a)),
			cmp.Compare(remoteness(a), remoteness(b)),
			cmp.Compare(ranks[a.Check], ranks[b.Check]),
			cmp.Compare(obscurity(a), obscurity(b)),
		)
	}
	for _, f := range findings {
		slices.SortStableFunc(f.results, bestFirst)
	}
	slices.SortStableFunc(findings, func(a, b *finding) int { return bestFirst(a.example(), b.example()) })
}

// realCounterpart is the finding whose cause and fix hold for f too, if f is on a later Kubernetes.
func realCounterpart(f *finding, others []*finding) *finding {
	if !f.future || !f.explained() {
		return nil
	}
	for _, other := range others {
		if !other.future && other.mechanism == f.mechanism && other.remedy == f.remedy {
			return other
		}
	}
	return nil
}

// withStatus gives the part of a finding that has one status, such as its failures without its warnings.
func (f *finding) withStatus(s status) *finding {
	part := &finding{cause: f.cause, report: f.report}
	part.status = s
	for _, one := range f.results {
		if statusOf(one) == s {
			part.add(one)
		}
	}
	return part
}

// worstPart is what a finding's title is about.
func (f *finding) worstPart() *finding {
	if !f.status.damaged() {
		return f
	}
	return f.withStatus(f.status)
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
