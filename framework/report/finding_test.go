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
	const dropped = "Deployment, Pod: `field-000` and `field-001` are dropped on 1.30-1.31"
	const wouldDrop = "Deployment, Pod: fields that a later Kubernetes adds would be dropped"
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
	on := func(k8s string, edit func(*result.Result)) func(*result.Result) {
		return damaged(func(r *result.Result) {
			if r.K8s == k8s {
				edit(r)
			}
		})
	}
	gated := func(r *result.Result) { r.Outcome, r.Gated = result.Warn, r.Check != rt.Future }
	stored := func(r *result.Result) { r.Reason = result.Lost }
	const sleepDropped = "Deployment, Pod: `prestop-sleep` is dropped on 1.30-1.31"
	sleepLost, refused := rt.Damage(rt.Sleep, result.Lost), rt.Damage(rt.Sleep, result.Rejected)
	sameFieldOtherMechanism := func(r *result.Result) {
		if r.Check == rt.Field(0) {
			r.Mechanism, r.Paths = "list-replace", []string{"pod.spec.prestop-sleep"}
		}
	}

	for name, c := range map[string]struct {
		edits edits
		want  []string
	}{
		"two situations":                {edits{lost, onPod(func(r *result.Result) { r.Situation = result.Deleted })}, []string{dropped}},
		"one has no remedy":             {edits{lost, onPod(func(r *result.Result) { r.Diagnosis = nil })}, []string{dropped}},
		"a field of a later Kubernetes": {edits{lost, rt.Damage(rt.Future, result.Lost)}, []string{dropped, wouldDrop}},
		"it fails on one version and warns on another": {edits{lost, on("1.30", gated)},
			[]string{"Deployment, Pod: `field-000` and `field-001` are dropped on 1.31"}},
		"it only warns": {edits{lost, rt.Damage(rt.Future, result.Lost), damaged(gated)},
			[]string{dropped + ", if a feature gate is on", wouldDrop}},
		"every version refuses": {edits{refused},
			[]string{"Deployment, Pod: `prestop-sleep` is dropped, so 1.30-1.31 refuse the update"}},
		"one version refuses": {edits{refused, on("1.31", stored)},
			[]string{"Deployment, Pod: `prestop-sleep` is dropped on 1.30-1.31, so 1.30 refuses the update"}},
		"one kind is refused": {edits{refused, onPod(stored)},
			[]string{"Deployment, Pod: `prestop-sleep` is dropped, so 1.30-1.31 refuse some updates"}},
		"lost here and refused there": {edits{lost, refused},
			[]string{"Deployment, Pod: `prestop-sleep` and 2 more fields are dropped, so 1.30-1.31 refuse the update"}},
		"only its Pods are refused": {edits{sleepLost, onPod(func(r *result.Result) { r.Check, r.Reason = "rollout.completes", result.Rejected })},
			[]string{sleepDropped + ", so a rollout fails"}},
		"refused with nothing lost": {edits{refused, damaged(func(r *result.Result) { r.Diagnosis.Diff = nil })},
			[]string{"Deployment, Pod: 1.30-1.31 refuse the update if the object has `prestop-sleep`"}},
		"an error here and an exit there": {
			edits{rt.Damage(rt.Sleep, result.Blocked), rt.Damage(rt.Starts, result.Crashed), damaged(func(r *result.Result) { r.Paths = nil })},
			[]string{"Deployment, Pod: the tool refuses or fails on 1.30-1.31 if the object has `lifecycle.preStop.sleep`"}},
		"no mechanism joins them": {edits{lost, refused, unknown},
			[]string{"Deployment, Pod: `prestop-sleep` is dropped, so 1.30-1.31 refuse the update", dropped}},
		"two mechanisms": {edits{sleepLost, rt.Damage(rt.Field(0), result.Lost), sameFieldOtherMechanism},
			[]string{sleepDropped + " (typed-put)", sleepDropped + " (list-replace)"}},
		"two remedies": {edits{sleepLost, onPod(func(r *result.Result) { r.Diagnosis.Remedy = "Another." })},
			[]string{"Deployment: `prestop-sleep` is dropped on 1.30-1.31", "Pod: `prestop-sleep` is dropped on 1.30-1.31"}},
		"setup is refused": {edits{rt.Damage(rt.Starts, result.Rejected), damaged(func(r *result.Result) { r.Mechanism = "setup-refused" })},
			[]string{"1.30-1.31 refuse what the tool needs installed"}},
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
	NewWithT(t).Expect(verbose(r)).To(And(ContainSubstring("the field is gone"), MatchRegexp(`in preserve.field-000: .*must\s+specify a handler type`)))
}

func TestEveryFormatTellsTheSituationAndTheNextStep(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost), rt.Set(rt.Plain, "", result.Inconclusive, result.NeverActed), func(r *result.Result) {
		if r.Whose, r.NextStep = result.ByTool, "Turn the knob."; r.Damaged() {
			r.Situation = map[string]result.Situation{"Pod": result.Deleted, "Deployment": result.Existing}[r.Kind]
		}
	})
	for _, format := range []string{"terminal", "markdown", "html", "junit", "github"} {
		text := strings.ReplaceAll(inFull(t, r, format), "</dt><dd><div>", " ")
		for _, want := range []string{"deleted: the object was deleted while", "existing: the object was there before", "Most likely the tool.", "Turn the knob."} {
			NewWithT(t).Expect(text).To(ContainSubstring(want), format)
		}
	}
}

func TestTheFieldsUnderATitleAreThoseThatItCounts(t *testing.T) {
	g, shape := NewWithT(t), rt.Small("1.30")
	shape.Fields = 5
	r := rt.Report(shape, rt.Damage("preserve.field", result.Lost),
		rt.Set(rt.Field(3), "", result.Warn, result.Lost), rt.Set(rt.Field(4), "", result.Warn, result.Lost))
	g.Expect(verbose(r)).To(And(
		ContainSubstring("`field-000` and 2 more fields are dropped"),
		ContainSubstring("  fields      field-000, field-001, field-002\n"),
		MatchRegexp(`  also warns  on 1.30\n +field-003, field-004\n`),
		Not(ContainSubstring("pod.spec.field-003")),
	))
	_, index, _ := strings.Cut(render(t, r, "html"), `<nav id="index"`)
	index, _, _ = strings.Cut(index, "</nav>")
	failing, warning, _ := strings.Cut(index, "<summary>warnings for 2 more</summary>")
	g.Expect(failing).To(And(ContainSubstring("field-002"), Not(ContainSubstring("field-003"))))
	g.Expect(warning).To(And(ContainSubstring("field-003"), ContainSubstring("field-004")))
}
