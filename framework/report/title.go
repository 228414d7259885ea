package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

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
	result.Looping:    "the tool never stops writing",
	result.Unasked:    "the tool acted on an object that did not opt in",
	result.RolledOut:  "the new build changed a pod template unasked",

	result.ServerLacksField: "this server does not have the field",
	result.Excluded:         "the profile leaves it out",
	result.Owned:            "the profile owns the field, or overwrites it",
	result.NotSelected:      "the webhook's own rules leave the object out",
	result.NoProxy:          "the check needs the proxy, and the tool runs in the cluster",
	result.NotTaken:         "the resource has no place for the field",
	result.StatusManaged:    "the cluster's own controllers write the status",
	result.LeftAlone:        "the tool does not act on objects that have a status",
	result.Policy:           "the tool denies or skips such an object on purpose",

	result.NoCluster:   "the cluster did not start, or was lost",
	result.NeverActed:  "the tool did not act on the fixture",
	result.NotStored:   "the server did not store a field that it should have",
	result.NoControl:   "the same action failed on the plain fixture",
	result.Disturbed:   "something else changed the fixture",
	result.Interrupted: "the run was interrupted",
	result.Missing:     "a shard was not among those merged",
	result.Harness:     "kubeskew could not carry out the check",
}

// label is the word that a heading starts with.
func (s status) label() string {
	if s == known {
		return "KNOWN FAILURE"
	}
	return strings.ToUpper(looks[s].Name)
}

// title says in one line what happened, and differs from those of the findings beside it.
func (f *finding) title() string {
	if f.distinction == "" {
		return f.headline()
	}
	return f.headline() + " [" + f.distinction + "]"
}

func (f *finding) headline() string {
	switch {
	case f.status == passed:
		return "passed"
	case f.class == "" && f.status == inconclusive:
		return "the run did not finish"
	case reasonMeanings[f.class] == "":
		return display.Line(string(f.class))
	}
	reasons, suites := f.reasons(), f.distinct(func(r *result.Result) string { return result.SuiteOf(r.Check) })
	only := func(suite string) bool { return f.status.damaged() && slices.Equal(suites, []string{suite}) }
	var meanings []string
	for _, reason := range reasons {
		switch {
		case reason == result.Lost && only(result.FutureSuite):
			meanings = append(meanings, "the tool would drop fields that a later Kubernetes adds")
		case reason == result.Rejected && f.mechanism == "setup-refused":
			meanings = append(meanings, "the server refused what the tool needs installed")
		default:
			meanings = append(meanings, reasonMeanings[reason])
		}
	}
	text := listing("", reasons) + ": " + strings.Join(meanings, "; ")
	switch {
	case only(result.FutureSuite) && reasons[0] != result.Lost:
		text += ", given a field from a later Kubernetes"
	case only(result.PreserveSuite) && f.status == warned && f.class != result.Unasked:
		text += " (behind a feature gate)"
	case slices.Equal(suites, []string{result.PreserveSuite, result.FutureSuite}) && f.status == warned:
		text += " (behind a feature gate, or from a later Kubernetes)"
	}
	return text
}

func (f *finding) reasons() []result.Reason {
	var reasons set[result.Reason]
	for _, r := range f.results {
		reasons.add(r.Reason)
	}
	return slices.Sorted(slices.Values(reasons.items))
}

// distinguish gives findings with the same heading the first thing that tells them all apart.
func distinguish(findings []*finding) {
	alike := map[string][]*finding{}
	for _, f := range findings {
		heading := f.status.label() + f.headline()
		alike[heading] = append(alike[heading], f)
	}
	brief := func(items []string) string { return strings.Join(display.FirstOf(items, 2), ", ") }
	for _, same := range alike {
		if len(same) == 1 {
			continue
		}
		for _, tell := range []func(*finding) string{
			func(f *finding) string { return cmp.Or(f.mechanism, string(f.whose)) },
			func(f *finding) string { return brief(f.kinds()) },
			func(f *finding) string { return brief(f.checks()) },
			func(f *finding) string { return brief(f.fields()) },
			func(f *finding) string { return fmt.Sprintf("%d of %d", slices.Index(same, f)+1, len(same)) },
		} {
			var told set[string]
			for _, f := range same {
				f.distinction = display.Line(display.Clip(tell(f), 80))
				told.add(f.distinction)
			}
			if len(told.items) == len(same) {
				break
			}
		}
	}
}
