package report

import (
	"html"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// narrow is a passing report on twelve clusters that leaves something of each sort out.
func narrow() *result.Report {
	shape := rt.Small(rt.Full().Versions...)
	shape.Kinds = []string{"Service"}
	r := rt.Report(shape)
	r.Profile.KindsLeftOut, r.Profile.OperationsLeftOut = []string{"Pod", "Job"}, []string{"UPDATE"}
	r.Tool.Artifacts[0].VendorsWord = true
	for i := range r.Clusters {
		r.Clusters[i].Situations = []result.Tried{{Name: result.Created, Wrote: true}, {Name: result.Existing}, {Name: result.Bystander}, {Name: result.Edited}}
		r.Clusters[i].SituationsNotApplicable = []result.Situation{result.Restarted, result.CoManaged, result.Debugged, result.OptInRemoved, result.Idle}
		r.Clusters[i].Unexercised = []string{"update or patch statefulsets"}
		if i < 2 {
			r.Clusters[i].Unexercised = append(r.Clusters[i].Unexercised, "create jobs")
		}
	}
	return r
}

func TestWhatClustersShareIsSaidOnce(t *testing.T) {
	NewWithT(t).Expect(verbose(narrow())).To(HavePrefix(`widget (controller), built with k8s.io/api v0.28.4
  not tried   kinds: Pod, Job
              webhook operations: UPDATE
              situations: a write that meets a conflict (conflict), a deletion (deleted)
  never seen  though the tool's own RBAC or webhook rules allow it:
              update or patch statefulsets
              on 1.23-1.24, create jobs
  situations  tried, and the tool made writes: created; tried, and it made none: existing,
              bystander, edited
  watch       the tool was observed for at least 35s after it first acted
  unverified  widget: never seen to run, and part of the tool only on the vendor's word

`))
}

func TestUntriedStatusAndNewerFieldsAreNamed(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.LeftAlone), rt.Set(rt.Plain, "Pod", result.NotApplicable, result.StatusManaged))
	r.Clusters[0].UncheckedFields = []string{"pod.spec.teleport"}
	NewWithT(t).Expect(verbose(r)).To(ContainSubstring(`  not tried   fields that are newer than this kubeskew: pod.spec.teleport
              status, which the cluster's own controllers write
              status, because the tool ignores objects that exist already: Pod
`))
}

func TestWhatAnAuditLogCannotShowIsNamed(t *testing.T) {
	r := rt.Report(rt.Small("1.30"))
	NewWithT(t).Expect(render(t, r, "terminal")).NotTo(ContainSubstring("--local"))
	r.Clusters[0].Installed = true
	NewWithT(t).Expect(render(t, r, "terminal")).To(ContainSubstring("(--local): a forced conflict"))
}

func TestEveryFormatStartsWithWhatWasNotTried(t *testing.T) {
	g, r := NewWithT(t), narrow()
	tops := map[string]string{"levels": Levels(r, r.Conformance())}
	for format, end := range map[string]string{"markdown": "| ---", "html": "</header>", "junit": "<testcase", "github": "\n"} {
		tops[format], _, _ = strings.Cut(html.UnescapeString(render(t, r, format)), end)
	}
	for format, top := range tops {
		for _, want := range []string{"kinds: Pod, Job", "operations: UPDATE", "a deletion (deleted)", "at least 35s", "made writes: created", "patch statefulsets", "vendor's word"} {
			g.Expect(top).To(ContainSubstring(want), format)
		}
	}
	const brief = "only Service tested, UPDATE not tried, 4 of 6 situations, some access unexercised"
	for _, format := range []string{"badge", "markdown", "html", "junit"} {
		g.Expect(render(t, r, format)).To(ContainSubstring("("+brief+")"), format)
	}
	g.Expect(strings.Count(tops["levels"], brief)).To(Equal(12))
}

func TestLimits(t *testing.T) {
	g := NewWithT(t)
	of := func(shape rt.Shape, edit func(*result.Report), edits ...func(*result.Result)) []string {
		r := rt.Report(shape, edits...)
		edit(r)
		return limits(r, r.Conformance()...)
	}
	two, three := rt.Small("1.30"), rt.Small("1.30")
	three.Kinds = []string{"Deployment", "Job", "Pod"}
	unselected := func(r *result.Result) {
		if r.Kind == "Pod" {
			r.Outcome, r.Reason = result.NotApplicable, result.NotSelected
		}
	}
	g.Expect(of(two, func(*result.Report) {})).To(BeEmpty())
	g.Expect(of(two, func(*result.Report) {}, unselected)).To(ConsistOf("only Deployment tested"))
	g.Expect(of(three, func(r *result.Report) { r.Profile.KindsLeftOut = []string{"CronJob"} })).To(ConsistOf("3 of 4 kinds"))
	g.Expect(of(two, rt.OfFirstRelease)).To(ConsistOf("1 of 11 situations"))
	g.Expect(of(two, func(r *result.Report) {
		r.Clusters[0].Situations, r.Clusters[0].SituationsNotApplicable = nil, result.Situations()
	})).To(BeEmpty())
	g.Expect(of(two, func(r *result.Report) { r.Expect([]string{"1.31"}, nil) })).To(BeEmpty(), "a cluster that never ran has a finding of its own")
}

func TestAClaimIsShownWithWhatTheReportLacksOfIt(t *testing.T) {
	r := rt.Report(rt.Small("1.23", "1.30"))
	r.Profile.K8s = []string{"1.28", "1.29", "1.30", "1.31"}
	for _, format := range []string{"terminal", "markdown", "html", "junit"} {
		NewWithT(t).Expect(inFull(t, r, format)).To(MatchRegexp(`Kubernetes 1.28-1.31, by the profile; this report lacks 1.28-1.29, ?1.31`), format)
	}
}

// everyFormat gives each rendering that people read, with its lines unwrapped.
func everyFormat(t *testing.T, r *result.Report) map[string]string {
	texts := map[string]string{"levels": Levels(r, r.Conformance())}
	for _, format := range []string{"terminal", "markdown", "html", "junit", "github", "badge"} {
		texts[format] = html.UnescapeString(inFull(t, r, format))
	}
	for format, text := range texts {
		texts[format] = strings.Join(strings.Fields(strings.ReplaceAll(text, "%0A", " ")), " ")
	}
	return texts
}

func TestEveryFormatNamesAnOwnedNewField(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Small("1.30"), rt.Set(rt.Sleep, "Pod", result.NotApplicable, result.Owned), rt.Set(rt.Field(0), "", result.NotApplicable, result.Owned))
	g.Expect(LevelsInBrief(r, r.Conformance())).To(Equal("partial on 1.30 (preStop.sleep owned or declined)"))
	for format, text := range everyFormat(t, r) {
		g.Expect(text).To(And(ContainSubstring("preStop.sleep"), Not(ContainSubstring("spec.field0"))), format)
	}
}

func TestEveryFormatStatesAShortWatch(t *testing.T) {
	g, r := NewWithT(t), rt.Report(rt.Small("1.30"))
	r.Options.Watch = "5s"
	for format, text := range everyFormat(t, r) {
		g.Expect(text).To(MatchRegexp("--watch was 5s|watched for only 5s"), format)
	}
	r.Clusters[0].WatchApplies = false
	g.Expect(verbose(r)).To(And(ContainSubstring("5s, which does not apply"), Not(ContainSubstring("not tried"))))
}

func TestWhatWasLeftOutOnPurposeIsNamed(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), rt.Set(rt.Field(0), "", result.NotApplicable, result.Policy))
	r.Options.Kinds, r.Clusters[0].UntriedUpdates = []string{"Deployment", "Pod"}, []string{"Service"}
	NewWithT(t).Expect(everyFormat(t, r)["terminal"]).To(And(
		ContainSubstring("never held one: Service"),
		ContainSubstring("on purpose: field-000"),
		ContainSubstring("as --kinds was Deployment, Pod"),
	))
}

func TestAnUntriedContainerIsNamedWithoutVerbose(t *testing.T) {
	r := rt.Report(rt.Small("1.30"))
	r.Clusters[0].UntriedContainers = []string{"server"}
	NewWithT(t).Expect(render(t, r, TerminalFormat)).To(MatchRegexp(`mainContainer:\s+"server"`))
}

func TestEverySituationHasWords(t *testing.T) {
	for _, situation := range result.Situations() {
		NewWithT(t).Expect(situationWords).To(HaveKey(situation))
	}
}

func TestTheLinesOfANoteCanBePasted(t *testing.T) {
	g, r := NewWithT(t), rt.Report(rt.Small("1.30"))
	owns := []string{`metadata.annotations["` + strings.Repeat("long key ", 20) + `"]`}
	for _, name := range strings.Fields("a b c d e f g h") {
		owns = append(owns, "metadata.labels."+name)
		r.Clusters[0].Notes = append(r.Clusters[0].Notes, "another note, "+name)
	}
	r.Clusters[0].Notes = append(r.Clusters[0].Notes, "add to owns:\n  - "+strings.Join(owns, "\n  - "))
	for _, format := range []string{"terminal", "markdown"} {
		_, after, _ := strings.Cut(inFull(t, r, format), "add to owns:\n")
		pasted, _, _ := strings.Cut(after, "another note")
		var read struct{ Owns []string }
		g.Expect(yaml.Unmarshal([]byte("owns:\n"+pasted), &read)).To(Succeed(), format)
		g.Expect(read.Owns).To(Equal(owns), format)
	}
	g.Expect(render(t, r, "html")).To(ContainSubstring("<div>  - metadata.labels.h</div>"))
}
