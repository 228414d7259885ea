package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An expectation is the true answer for a release on some servers.
type expectation struct {
	K8s      string              `json:"k8s"`
	Verdict  result.Outcome      `json:"verdict"`
	Findings map[string][]string `json:"findings"`
	Passes   []string            `json:"passes"`
	Says     []string            `json:"says"`
}

func shortName(check string) string { return strings.TrimPrefix(check, result.PreserveSuite+".") }

// findingsOf lists the checks that did not pass, by keys such as "fail typed-put" or "inconclusive never-acted in VARIANT".
func findingsOf(report *result.Report) map[string][]string {
	findings := map[string][]string{}
	for _, r := range report.Results {
		if r.Outcome == result.Pass || r.Outcome == result.NotApplicable {
			continue
		}
		key := string(r.Outcome) + " " + cmp.Or(r.Mechanism, string(r.Reason))
		if r.Variant != "" {
			key += " in " + r.Variant
		}
		if !slices.Contains(findings[key], shortName(r.Check)) {
			findings[key] = append(findings[key], shortName(r.Check))
		}
	}
	return findings
}

// differences counts a finding that nobody expected as much as one that is missing.
func (e expectation) differences(report *result.Report) (lines []string) {
	if report.Verdict != e.Verdict {
		lines = append(lines, fmt.Sprintf("the verdict is %s, not %s", report.Verdict, e.Verdict))
	}
	found := findingsOf(report)
	for _, key := range slices.Sorted(maps.Keys(found)) {
		extra := slices.DeleteFunc(slices.Clone(found[key]), func(check string) bool {
			return slices.ContainsFunc(e.Findings[key], func(glob string) bool { return fieldpath.Glob(glob, check) })
		})
		if len(extra) > 0 {
			lines = append(lines, fmt.Sprintf("not expected, %s: [%s]", key, strings.Join(extra, ", ")))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(e.Findings)) {
		for _, glob := range e.Findings[key] {
			if !slices.ContainsFunc(found[key], func(check string) bool { return fieldpath.Glob(glob, check) }) {
				lines = append(lines, fmt.Sprintf("missing, %s: %s", key, glob))
			}
		}
	}
	for _, check := range e.Passes {
		if !slices.ContainsFunc(report.Results, func(r result.Result) bool { return shortName(r.Check) == check && r.Outcome == result.Pass }) {
			lines = append(lines, "missing, pass: "+check)
		}
	}
	for _, words := range e.Says {
		if !says(report, words) {
			lines = append(lines, "the report does not say: "+words)
		}
	}
	return lines
}

func says(report *result.Report, words string) bool {
	has := func(text string) bool { return strings.Contains(text, words) }
	return slices.ContainsFunc(report.Results, func(r result.Result) bool { return has(r.Message) }) ||
		slices.ContainsFunc(report.Clusters, func(c result.Cluster) bool { return slices.ContainsFunc(c.Unexercised, has) })
}
