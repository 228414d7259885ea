package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Want is what some results must be. An empty field stands for anything.
type Want struct {
	// These choose the results, and are globs. The case - is the unnamed one.
	Check, K8s, Kind, Variant, Case string

	Outcome   result.Outcome
	Reason    result.Reason
	Mechanism string
	Situation result.Situation
	// Says lists what the message, and Names what the paths, must contain.
	Says, Names []string
}

// WantExit fails the test unless the command ended with this code.
func (o *Outcome) WantExit(t testing.TB, code int) {
	t.Helper()
	if o.Exit != code {
		t.Errorf("exit %d, want %d", o.Exit, code)
	}
}

// Want fails the test unless each want chooses some results, and all of them are as it says.
func (o *Outcome) Want(t testing.TB, wants ...Want) {
	t.Helper()
	if o.Report == nil {
		t.Fatalf("exit %d, and no report", o.Exit)
	}
	for _, want := range wants {
		chosen := slices.DeleteFunc(slices.Clone(o.Report.Results), func(r result.Result) bool { return !want.chooses(r) })
		if len(chosen) == 0 {
			t.Errorf("no result for %+v", want)
		}
		if wrong := slices.IndexFunc(chosen, func(r result.Result) bool { return !want.describes(r) }); wrong >= 0 {
			t.Errorf("want %+v\ngot %+v", want, chosen[wrong])
		}
	}
}

// WantClean fails the test unless the run passed with no finding at all.
func (o *Outcome) WantClean(t testing.TB) {
	t.Helper()
	o.WantExit(t, 0)
	o.Want(t)
	for _, r := range o.Report.Results {
		if r.Outcome != result.Pass && r.Outcome != result.NotApplicable {
			t.Fatalf("want no finding, got %+v", r)
		}
	}
}

func (w Want) chooses(r result.Result) bool {
	matches := func(glob, text string) bool { return glob == "" || fieldpath.Glob(glob, text) }
	return matches(w.Check, r.Check) && matches(w.K8s, r.K8s) && matches(w.Kind, r.Kind) && matches(w.Variant, r.Variant) && matches(w.Case, cmp.Or(r.Case, "-"))
}

func (w Want) describes(r result.Result) bool {
	lacks := func(text string) func(string) bool {
		return func(part string) bool { return !strings.Contains(text, part) }
	}
	return r.Outcome == w.Outcome && (w.Reason == "" || r.Reason == w.Reason) && (w.Mechanism == "" || r.Mechanism == w.Mechanism) &&
		(w.Situation == "" || r.Situation == w.Situation) &&
		!slices.ContainsFunc(w.Says, lacks(r.Message)) && !slices.ContainsFunc(w.Names, lacks(strings.Join(r.Paths, "\n")))
}

// WantOutput fails the test unless the command printed each of these.
func (o *Outcome) WantOutput(t testing.TB, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.Output, part) {
			t.Errorf("the output lacks %q", part)
		}
	}
}

// WantVerdictsOf fails the test unless another run came to the same verdicts, except the checks with these prefixes.
func (o *Outcome) WantVerdictsOf(t testing.TB, other *Outcome, except ...string) {
	t.Helper()
	o.WantExit(t, other.Exit)
	got, want := o.verdicts(t, except), other.verdicts(t, except)
	only := func(in, notIn []string) []string {
		return slices.DeleteFunc(slices.Clone(in), func(line string) bool { return slices.Contains(notIn, line) })
	}
	if !slices.Equal(got, want) {
		t.Errorf("verdicts differ; got\n%s\nwant\n%s", only(got, want), only(want, got))
	}
}

func (o *Outcome) verdicts(t testing.TB, except []string) (lines []string) {
	t.Helper()
	o.Want(t)
	for _, r := range o.Report.Results {
		if !slices.ContainsFunc(except, func(prefix string) bool { return strings.HasPrefix(r.Check, prefix) }) {
			lines = append(lines, fmt.Sprintln(r.Check, r.Kind, r.Variant, r.Case, r.Outcome, r.Reason, r.Mechanism, r.Paths))
		}
	}
	slices.Sort(lines)
	return lines
}
