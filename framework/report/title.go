package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

var reasonMeanings = map[result.Reason]string{
	result.Lost:       "the tool drops fields",
	result.Changed:    "the tool changes values that it does not own",
	result.Blocked:    "the tool refuses or fails",
	result.Crashed:    "the tool exits",
	result.Dropped:    "the tool's output lacks the object",
	result.Duplicated: "the tool's output has the object twice",
	result.Unparsable: "the tool's output is not a manifest",
	result.Unmet:      "an expectation of the profile does not hold",
	result.Removed:    "the tool uses an API version that Kubernetes removes",
	result.Looping:    "the tool never stops writing",
	result.Unasked:    "the tool acts on an object that did not opt in",
	result.RolledOut:  "the new build changes a pod template unasked",

	result.ServerLacksField: "this server does not have the field",
	result.Excluded:         "the profile leaves it out",
	result.Owned:            "the profile owns the field, or overwrites it",
	result.NotSelected:      "the webhook's own rules leave the object out",
	result.NoProxy:          "the check needs the proxy, and the tool runs in the cluster",
	result.NotTaken:         "the resource has no place for the field",
	result.StatusManaged:    "the cluster's own controllers write the status",
	result.LeftAlone:        "the tool ignores objects that were there before it started",
	result.Policy:           "the tool denies or skips such an object on purpose",

	result.NoCluster:   "the cluster did not start, or was lost",
	result.NeverActed:  "the tool did not do its job",
	result.NotStored:   "the server did not store a field that it should have",
	result.NoControl:   "the same action failed on a fixture with no new fields",
	result.Disturbed:   "something else changed the fixture",
	result.Interrupted: "the run was interrupted",
	result.Missing:     "a report or a recording is missing",
	result.Harness:     "kubeskew could not carry out the check",
}

// label is the word that a heading starts with.
func (s status) label() string {
	if s == known {
		return "KNOWN FAILURE"
	}
	return strings.ToUpper(looks[s].Name)
}

// title can serve as that of a bug report, and differs from those of the findings beside it.
// It is safe as Markdown: any text from a tool or a profile is between a pair of backticks.
func (f *finding) title() string {
	if f.distinction == "" {
		return f.headline()
	}
	return f.headline() + " (" + f.distinction + ")"
}

func (f *finding) headline() string {
	switch {
	case f.status == passed:
		return "passed"
	case f.class == "" && f.status == inconclusive:
		return "the run did not finish"
	case f.status == inconclusive && exitedAtStart(f.example()):
		return "the tool exits as it starts"
	case f.status == inconclusive && f.example().Provisional != nil:
		return "the server refuses what the tool needs installed"
	case !f.status.damaged():
		return meaningOf(f.class)
	}
	worst := f.worstPart()
	text := worst.whatHappens()
	if kinds := worst.kinds(); len(kinds) > 0 && f.mechanism != diagnosis.SetupRefused {
		text = nameSome(kinds, maxKindsInTitle, "kinds") + ": " + text
	}
	if f.status == warned && f.example().Gated {
		text += ", if a feature gate is on"
	}
	return text
}

func meaningOf(reason result.Reason) string {
	return cmp.Or(reasonMeanings[reason], inTitle(string(reason)))
}

const maxKindsInTitle = 3

// nameSome lists the first names, and counts the others.
func nameSome(names []string, most int, plural string) string {
	var shown []string
	for _, name := range names {
		shown = append(shown, inTitle(name))
	}
	if len(shown) <= most {
		return strings.Join(shown, ", ")
	}
	return fmt.Sprintf("%s and %d more %s", strings.Join(shown[:most-1], ", "), len(shown)-most+1, plural)
}

// plainName is text that is no markup, link or mention.
var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,62}$`)

// inTitle makes untrusted text fit for a title.
func inTitle(text string) string {
	if text == "" || plainName.MatchString(text) {
		return text
	}
	return quoted(text)
}

func quoted(text string) string {
	const longest = 80
	return "`" + strings.ReplaceAll(display.Line(display.Clip(text, longest)), "`", "'") + "`"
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
	const most = 2
	for _, same := range alike {
		if len(same) == 1 {
			continue
		}
		for _, tell := range []func(*finding) string{
			func(f *finding) string { return inTitle(cmp.Or(f.mechanism, string(f.whose))) },
			func(f *finding) string { return nameSome(f.kinds(), most, "kinds") },
			func(f *finding) string { return nameSome(f.checks(), most, "checks") },
			func(f *finding) string { return fmt.Sprintf("%d of %d", slices.Index(same, f)+1, len(same)) },
		} {
			var told set[string]
			for _, f := range same {
				f.distinction = tell(f)
				told.add(f.distinction)
			}
			if len(told.items) == len(same) {
				break
			}
		}
	}
}
