package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func TestOneCauseIsOneFinding(t *testing.T) {
	type edits = []func(*result.Result)
	const dropped = "lost: the tool dropped fields"
	lost := rt.Damage("preserve.field", result.Lost)
	damaged := func(edit func(*result.Result)) func(*result.Result) {
		return func(r *result.Result) {
			if r.Damaged() {
				edit(r)
			}
		}
	}
	onPod := func(edit func(*result.Result)) func(*result.Result) {
		return damaged(func(r *result.Result) {
			if r.Kind == "Pod" {
				edit(r)
			}
		})
	}
	unknown := damaged(func(r *result.Result) { r.Mechanism = "unknown" })

	for name, c := range map[string]struct {
		edits edits
		want  []string
	}{
		"two situations":          {edits{lost, onPod(func(r *result.Result) { r.Situation = result.Deleted })}, []string{dropped}},
		"one has no remedy":       {edits{lost, onPod(func(r *result.Result) { r.Diagnosis = nil })}, []string{dropped}},
		"a field from the future": {edits{lost, rt.Damage(rt.Future, result.Lost)}, []string{dropped}},
		"lost here and refused there": {edits{lost, rt.Damage(rt.Sleep, result.Rejected)},
			[]string{"lost, rejected: the tool dropped fields; the server refused the tool's write"}},
		"an error here and an exit there": {edits{rt.Damage(rt.Sleep, result.Blocked), rt.Damage(rt.Starts, result.Crashed)},
			[]string{"blocked, crashed: the tool refused the object, or gave an error; the tool exited"}},
		"no mechanism joins them": {edits{lost, rt.Damage(rt.Sleep, result.Rejected), unknown}, []string{"rejected: the server refused the tool's write", dropped}},
		"gated and future fields only warn": {edits{lost, rt.Damage(rt.Future, result.Lost), damaged(func(r *result.Result) { r.Outcome = result.Warn })},
			[]string{dropped + " (behind a feature gate, or from a later Kubernetes)"}},
		"two mechanisms": {edits{lost, onPod(func(r *result.Result) { r.Mechanism = "list-replace" })},
			[]string{dropped + " [typed-put]", dropped + " [list-replace]"}},
		"two remedies": {edits{lost, onPod(func(r *result.Result) { r.Diagnosis.Remedy = "Another." })},
			[]string{dropped + " [Deployment]", dropped + " [Pod]"}},
		"two remedies on the same objects": {edits{rt.Damage(rt.Sleep, result.Lost), damaged(func(r *result.Result) { r.Diagnosis.Remedy = r.K8s })},
			[]string{dropped + " [1 of 2]", dropped + " [2 of 2]"}},
		"setup is refused": {edits{rt.Damage(rt.Starts, result.Rejected), damaged(func(r *result.Result) { r.Mechanism = "setup-refused" })},
			[]string{"rejected: the server refused what the tool needs installed"}},
	} {
		var titles []string
		for _, f := range findingsOf(rt.Report(rt.Small("1.30", "1.31"), c.edits...)) {
			titles = append(titles, f.title())
		}
		NewWithT(t).Expect(titles).To(Equal(c.want), name)
	}
}

func TestAJoinedFindingKeepsTheServersWords(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost), rt.Damage(rt.Field(0), result.Rejected), func(r *result.Result) {
		if r.Reason == result.Lost {
			r.Message = "the field is gone"
		}
	})
	NewWithT(t).Expect(render(t, r, "terminal")).To(And(ContainSubstring("the field is gone"), MatchRegexp(`in preserve.field-000: .*must\s+specify a handler type`)))
}

func TestEveryFormatTellsTheSituationAndTheNextStep(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost), rt.Set(rt.Plain, "", result.Inconclusive, result.NeverActed), func(r *result.Result) {
		if r.Whose, r.NextStep = result.ByTool, "Turn the knob."; r.Damaged() {
			r.Situation = map[string]result.Situation{"Pod": result.Deleted, "Deployment": result.Existing}[r.Kind]
		}
	})
	for _, format := range []string{"terminal", "markdown", "html", "junit", "github"} {
		text := strings.ReplaceAll(render(t, r, format), "</dt><dd><div>", " ")
		for _, want := range []string{"deleted: the object was deleted while", "existing: the object was there before", "whose doing tool", "Turn the knob."} {
			NewWithT(t).Expect(text).To(ContainSubstring(want), format)
		}
	}
}
