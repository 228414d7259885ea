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
	signedLongAgo := with(func(r *result.Report) { r.Rules, r.SignedUnder, r.Options.Settle = 1, 1, "1ms" })
	watching := func(watch string, applies bool) *result.Report {
		return with(func(r *result.Report) { r.Options.Watch, r.Clusters[0].WatchApplies = watch, applies })
	}
	skipped := func(check, kind string, reason result.Reason) func(*result.Result) {
		return rt.Set(check, kind, result.NotApplicable, reason)
	}
	ofRules2 := func(signedUnder result.Rules, edits ...func(*result.Result)) *result.Report {
		r := on130(edits...)
		r.Rules, r.SignedUnder, r.Options.Watch, r.Clusters[0].WatchApplies = 2, signedUnder, "", false
		for i := range r.Checks {
			r.Checks[i].Fields, r.Checks[i].NewField = nil, false
		}
		return r
	}
	oldField := rt.Field(0)
	optedOutUnselected := rt.Report(rt.Shape{Versions: []string{"1.30"}, Kinds: []string{"Pod"}, Cases: []string{"", "opt-out"}, Fields: 1},
		skipped(oldField, "", result.Owned), func(r *result.Result) {
			if r.Case == "opt-out" {
				r.Outcome, r.Reason = result.NotApplicable, result.NotSelected
			}
		})
	podsNotMade := func(r *result.Result) {
		if r.Kind == "Pod" {
			r.Outcome, r.Reason = result.NotApplicable, result.Excluded
		}
	}

	for name, c := range map[string]struct {
		report *result.Report
		want   result.Level
	}{
		"all pass":                      {on130(), result.Conformant},
		"the server lacks the field":    {rt.Report(rt.Small("1.29")), result.Conformant},
		"a whole kind is not made":      {on130(podsNotMade), result.Conformant},
		"an old field is owned":         {on130(skipped(oldField, "", result.Owned)), result.Conformant},
		"an old field is declined":      {on130(skipped(oldField, "", result.Excluded)), result.Conformant},
		"the tool has a policy":         {on130(skipped(oldField, "", result.Policy), skipped(rt.Sleep, "", result.Policy)), result.Conformant},
		"opt-outs are not selected":     {optedOutUnselected, result.Conformant},
		"no situation was staged":       {with(func(r *result.Report) { r.Clusters[0].Situations = nil }), result.Conformant},
		"too new for the server":        {rt.Report(rt.Small("1.29"), skipped(rt.Sleep, "", result.Excluded)), result.Conformant},
		"a longer watch":                {watching("2m0s", true), result.Conformant},
		"the watch does not apply":      {watching("0s", false), result.Conformant},
		"a shorter watch":               {watching("34s", true), result.Partial},
		"an unreadable watch":           {watching("long", true), result.Partial},
		"--kinds left one out":          {with(func(r *result.Report) { r.Options.Kinds = []string{"Pod"} }), result.Partial},
		"declined on one kind":          {on130(skipped(rt.Sleep, "Pod", result.Excluded)), result.Partial},
		"a behaviour check is skipped":  {on130(skipped(rt.Starts, "", result.Excluded)), result.Partial},
		"the control is owned":          {on130(skipped(rt.Plain, "Pod", result.Owned)), result.Partial},
		"owned, and warns elsewhere":    {on130(skipped(oldField, "Pod", result.Owned), rt.Set(oldField, "Deployment", result.Warn, result.Lost)), result.Partial},
		"rules 2, unsigned":             {ofRules2(0), result.Partial},
		"rules 2, signed":               {ofRules2(2), result.Conformant},
		"rules 2, declined on one kind": {ofRules2(2, skipped(rt.Sleep, "Pod", result.Excluded)), result.Conformant},
		"rules 2, an old field owned":   {ofRules2(2, skipped(oldField, "", result.Owned)), result.Partial},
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
		"only a gated one passes":       {on130(gatedOnPod, rt.Set(rt.Sleep, "Deployment", result.NotApplicable, result.NotSelected)), result.Partial},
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
