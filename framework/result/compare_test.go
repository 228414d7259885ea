package result_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func anotherPath(r *result.Result) {
	if r.Damaged() {
		r.Paths = append(r.Paths, "spec.another")
	}
}

func pathsBeneath(r *result.Result) {
	for i := range r.Paths {
		r.Paths[i] += ".seconds"
	}
}

func TestCompare(t *testing.T) {
	lost, warns := rt.Damage(rt.Sleep, result.Lost), rt.Set(rt.Sleep, "", result.Warn, result.Lost)
	silent := rt.Set(rt.Sleep, "", result.Inconclusive, result.NeverActed)
	type counts struct{ fixed, regressed, appeared, untold, still int }
	for name, c := range map[string]struct {
		old, new *result.Report
		want     counts
		verdict  result.Outcome
	}{
		"the same failure":     {on130(lost), on130(lost), counts{still: 2}, result.Pass},
		"fewer paths":          {on130(lost, anotherPath), on130(lost), counts{still: 2}, result.Pass},
		"a part of the loss":   {on130(lost), on130(lost, pathsBeneath), counts{still: 2}, result.Pass},
		"more than the part":   {on130(lost, pathsBeneath), on130(lost), counts{regressed: 2}, result.Fail},
		"fixed":                {on130(lost), on130(), counts{fixed: 2}, result.Pass},
		"regressed":            {on130(), on130(lost), counts{regressed: 2}, result.Fail},
		"another reason":       {on130(lost), on130(rt.Damage(rt.Sleep, result.Rejected)), counts{regressed: 2}, result.Fail},
		"another path":         {on130(lost), on130(lost, anotherPath), counts{regressed: 2}, result.Fail},
		"a warning now fails":  {on130(lost, warns), on130(lost), counts{regressed: 2}, result.Fail},
		"a new warning":        {on130(), on130(warns), counts{regressed: 2}, result.Pass},
		"nothing to compare":   {on130(silent), on130(lost), counts{appeared: 2}, result.Fail},
		"silence is no fix":    {on130(lost), on130(silent), counts{untold: 2}, result.Inconclusive},
		"exclusion is no fix":  {on130(lost), on130(rt.Set(rt.Sleep, "", result.NotApplicable, result.Excluded)), counts{untold: 2}, result.Inconclusive},
		"no version in common": {on130(), rt.Report(rt.Small("1.31")), counts{}, result.Inconclusive},
	} {
		d := result.Compare(c.old, c.new)
		got := counts{len(d.Fixed), len(d.Regressed), len(d.Appeared), len(d.Untold), d.StillDamaged}
		if got != c.want || d.Verdict() != c.verdict {
			t.Errorf("%s: %+v and %s, want %+v and %s", name, got, d.Verdict(), c.want, c.verdict)
		}
	}
}

func TestBaselineExcusesOnlyItsOwnFailures(t *testing.T) {
	g := NewWithT(t)
	lost := rt.Damage(rt.Sleep, result.Lost)
	baseline := on130(lost)

	same := on130(lost)
	same.ApplyBaseline(baseline)
	g.Expect(same.Verdict).To(Equal(result.Pass))
	g.Expect(same.Counts().Known).To(Equal(2))

	for name, r := range map[string]*result.Report{
		"another check":   on130(lost, rt.Damage(rt.Field(0), result.Lost)),
		"another reason":  on130(rt.Damage(rt.Sleep, result.Rejected)),
		"another path":    on130(lost, anotherPath),
		"another version": rt.Report(rt.Small("1.30", "1.31"), lost),
	} {
		r.ApplyBaseline(baseline)
		g.Expect(r.Verdict).To(Equal(result.Fail), name)
	}

	same.ApplyBaseline(on130())
	g.Expect(same.Verdict).To(Equal(result.Fail), "an earlier baseline no longer counts")
}

func in(situation result.Situation) func(*result.Result) {
	return func(r *result.Result) {
		if r.Damaged() {
			r.Situation = situation
		}
	}
}

func TestBaselineCoversAnySituation(t *testing.T) {
	lost := rt.Damage(rt.Sleep, result.Lost)
	old := on130(lost)
	rt.OfFirstRelease(old)
	for _, baseline := range []*result.Report{old, on130(lost, in(result.Created))} {
		r := on130(lost, in(result.Deleted))
		NewWithT(t).Expect(result.Compare(baseline, r).StillDamaged).To(Equal(2))
		r.ApplyBaseline(baseline)
		NewWithT(t).Expect(r.Verdict).To(Equal(result.Pass))
	}
}

func TestASituationThatWasNotTriedIsNoAnswer(t *testing.T) {
	g := NewWithT(t)
	damaged, narrow := on130(rt.Damage(rt.Sleep, result.Lost), in(result.Deleted)), on130()
	narrow.Clusters[0].Situations = []result.Tried{{Name: result.Created}}
	g.Expect(result.Compare(damaged, narrow)).To(And(HaveField("Fixed", BeEmpty()), HaveField("Untold", HaveLen(2))))
	g.Expect(result.Compare(narrow, damaged)).To(And(HaveField("Regressed", BeEmpty()), HaveField("Appeared", HaveLen(2))))
	g.Expect(result.Compare(damaged, on130()).Fixed).To(HaveLen(2))
}
