package result_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func TestConformance(t *testing.T) {
	gatedOnPod := func(r *result.Result) { r.Gated = r.Check == rt.Sleep && r.Kind == "Pod" }
	known := func(r *result.Result) { r.Known = r.Outcome == result.Fail }
	without := func(check, kind string) *result.Report {
		r := on130()
		r.Results = slices.DeleteFunc(r.Results, func(r result.Result) bool { return r.Check == check && (kind == "" || r.Kind == kind) })
		return r
	}
	unfinished, listless := on130(), on130()
	unfinished.Clusters[0].Error = "interrupted"
	for i := range listless.Checks {
		listless.Checks[i].RequiredFrom = ""
	}

	with := func(edit func(*result.Report)) *result.Report {
		r := on130()
		edit(r)
		return r
	}
	settling := func(settle string) *result.Report { return with(func(r *result.Report) { r.Options.Settle = settle }) }
	signedLongAgo := with(func(r *result.Report) { r.Rules, r.LenientLevels, r.Options.Settle = result.FirstRules, true, "1ms" })

	for name, c := range map[string]struct {
		report *result.Report
		want   result.Level
	}{
		"all pass":                      {on130(), result.Conformant},
		"the server lacks the field":    {rt.Report(rt.Small("1.29")), result.Conformant},
		"one kind is excluded":          {on130(rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.Excluded)), result.Conformant},
		"one kind is not selected":      {on130(rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.NotSelected)), result.Conformant},
		"one kind lags":                 {on130(rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.ServerLacksField)), result.Conformant},
		"a gated field warns":           {on130(gatedOnPod, rt.Set(rt.Sleep, "Pod", result.Warn, result.Lost)), result.Conformant},
		"the future fails under strict": {on130(rt.Damage(rt.Future, result.Lost)), result.Conformant},
		"a longer settle":               {settling("1m0s"), result.Conformant},
		"an optional check is owned":    {on130(rt.Set(rt.Future, "", result.NotApplicable, result.Owned)), result.Conformant},
		"signed under the first rules":  {signedLongAgo, result.Conformant},
		"controllers own the status":    {on130(rt.Set(rt.Sleep, "", result.NotApplicable, result.StatusManaged)), result.Conformant},
		"a status is left alone":        {on130(rt.Set(rt.Sleep, "", result.NotApplicable, result.LeftAlone)), result.Conformant},
		"one kind fails, one is waived": {on130(rt.Damage(rt.Sleep, result.Lost), rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.LeftAlone)), result.NotConformant},
		"the server has newer fields":   {with(func(r *result.Report) { r.Clusters[0].UncheckedFields = []string{"pod.spec.teleport"} }), result.Partial},
		"made under the first rules":    {with(rt.OfFirstRelease), result.Partial},
		"made under later rules":        {with(func(r *result.Report) { r.Rules++ }), result.Partial},
		"a shorter settle":              {settling("1.999s"), result.Partial},
		"an unreadable settle":          {settling("long"), result.Partial},
		"an operation is left out":      {with(func(r *result.Report) { r.Profile.OperationsLeftOut = []string{"UPDATE"} }), result.Partial},
		"owned on one kind":             {on130(rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.Owned)), result.Partial},
		"every kind is excluded":        {on130(rt.Set(rt.Sleep, "", result.NotApplicable, result.Excluded)), result.Partial},
		"only a gated one passes":       {on130(gatedOnPod, rt.Set(rt.Sleep, "Deployment", result.NotApplicable, result.Excluded)), result.Partial},
		"one kind needs the proxy":      {on130(rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.NoProxy)), result.Partial},
		"one is inconclusive":           {on130(rt.Set(rt.Sleep, "Pod", result.Inconclusive, result.NeverActed)), result.Partial},
		"a required check warns":        {on130(rt.Set(rt.Sleep, "Pod", result.Warn, result.Lost)), result.Partial},
		"a check was filtered out":      {without(rt.Starts, ""), result.Partial},
		"one result is missing":         {without(rt.Sleep, "Pod"), result.Partial},
		"the run did not finish":        {unfinished, result.Partial},
		"no check is required":          {listless, result.Partial},
		"a failure":                     {on130(rt.Damage(rt.Sleep, result.Lost)), result.NotConformant},
		"a failure of behaviour":        {on130(rt.Damage(rt.Starts, result.Crashed)), result.NotConformant},
		"a known failure":               {on130(rt.Damage(rt.Sleep, result.Lost), known), result.NotConformant},
	} {
		got := c.report.Conformance()[0]
		if got.Level != c.want || (len(got.Why) == 0) != (c.want == result.Conformant) {
			t.Errorf("%s: %s because %q, want %s", name, got.Level, got.Why, c.want)
		}
	}
}

func TestConformanceCounts(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Small("1.29", "1.30"), rt.Set(rt.Plain, "Pod", result.NotApplicable, result.Excluded), rt.Set(rt.Future, "", result.Warn, result.Lost))
	r.Checks[slices.IndexFunc(r.Checks, func(c result.Check) bool { return c.ID == rt.Field(1) })].RequiredUntil = "1.29"
	levels := r.Conformance()
	g.Expect(levels[0].Required).To(ConsistOf(rt.Plain, rt.Field(0), rt.Field(1), rt.Starts))
	g.Expect(levels[1].Required).To(ConsistOf(rt.Plain, rt.Sleep, rt.Field(0), rt.Starts))
	g.Expect([]int{levels[1].Tested, levels[1].Excluded, levels[1].Warnings}).To(Equal([]int{10, 1, 2}))
	g.Expect(result.Worst(nil)).To(Equal(result.Partial))
}
