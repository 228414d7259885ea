package audit

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Print writes the report for a terminal, worst first.
func (r *Report) Print(w io.Writer) {
	line := func(indent, format string, args ...any) {
		for text := range strings.SplitSeq(display.Printable(fmt.Sprintf(format, args...)), "\n") {
			fmt.Fprintln(w, indent+display.Defuse(text))
		}
	}
	heading := func(text string) { fmt.Fprintf(w, "\n%s\n", text) }
	line("", "Dry runs in the namespace %s, on Kubernetes %s", r.Namespace, r.ServerVersion)

	for _, section := range []struct {
		outcome result.Outcome
		title   string
	}{{result.Fail, "Fields that do not survive"}, {result.Warn, "Warnings"}, {result.Inconclusive, "Could not be told"}} {
		for i, group := range r.groups(section.outcome, sameFinding) {
			if i == 0 {
				heading(section.title)
			}
			first := group[0]
			line("  ", "%s in %s", first.Check, distinct(group, func(r Result) string { return r.Kind }))
			for _, detail := range first.details() {
				line("      ", "%s", detail)
			}
		}
	}
	for i, group := range r.groups(result.NotApplicable, func(r Result) string { return r.Message }) {
		if i == 0 {
			heading("Not tested")
		}
		line("  ", "%s: %s", distinct(group, func(r Result) string { return r.Check }), group[0].Message)
	}

	heading("Webhooks")
	for _, webhook := range r.Webhooks {
		line("  ", "%-16s  %s: %s", strings.ReplaceAll(string(webhook.Coverage), "-", " "), webhook.Name, webhook.Why)
	}
	if len(r.Webhooks) == 0 {
		line("  ", "None was found for workloads or Services.")
	}
	for _, list := range []struct {
		title string
		items []string
	}{{"Doubts", r.Doubts}, {"Blind spots", r.BlindSpots}} {
		if len(list.items) > 0 {
			heading(list.title)
		}
		for _, item := range list.items {
			line("  ", "%s", item)
		}
	}
	heading(fmt.Sprintf("Verdict: %s (%d passed, %d failed, %d warned, %d inconclusive, %d not applicable)", r.Verdict,
		r.count(result.Pass), r.count(result.Fail), r.count(result.Warn), r.count(result.Inconclusive), r.count(result.NotApplicable)))
}

// sameFinding is equal for the results that differ only in their kind.
func sameFinding(r Result) string {
	return fmt.Sprint([]any{r.Check, r.Reason, r.Webhook, r.Candidates, r.Message, r.AddedLabels})
}

func (r *Report) groups(outcome result.Outcome, key func(Result) string) (groups [][]Result) {
	places := map[string]int{}
	for _, one := range r.Results {
		if one.Outcome != outcome {
			continue
		}
		at, found := places[key(one)]
		if !found {
			at, groups = len(groups), append(groups, nil)
			places[key(one)] = at
		}
		groups[at] = append(groups[at], one)
	}
	return groups
}

func distinct(group []Result, of func(Result) string) string {
	var values []string
	for _, one := range group {
		values = append(values, of(one))
	}
	return strings.Join(slices.Compact(values), ", ")
}

func (r Result) details() []string {
	details := []string{r.Message}
	if r.Reason != "" {
		details[0] = string(r.Reason) + ": " + r.Message
	}
	details = append(details, r.Paths...)
	if len(r.AddedLabels) > 0 {
		details = append(details, "with the label "+labels.Set(r.AddedLabels).String())
	}
	if r.ServerSaid != "" {
		details = append(details, "the server said: "+r.ServerSaid)
	}
	if r.Webhook != "" {
		details = append(details, "at fault: "+r.Webhook)
	}
	if len(r.Candidates) > 0 {
		details = append(details, "candidates: "+strings.Join(r.Candidates, ", "))
	}
	return details
}
