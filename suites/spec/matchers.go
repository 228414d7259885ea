package spec

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Fixtures are those of one family in a recording.
type Fixtures struct {
	recording *judge.Evidence
	family    plan.Family
}

// FixturesOf picks a family's fixtures.
func FixturesOf(recording Recording, family plan.Family) Fixtures {
	return Fixtures{recording[slices.IndexFunc(recording, func(e *judge.Evidence) bool { return e.Serves(family) })], family}
}

// Keep expects that the tool did its job on Fixtures, that its writes were accepted, and that the check's fields are intact.
func Keep(check *fixtures.Check) types.GomegaMatcher {
	return &matcher{topic: judge.Keeps, check: check}
}

// KeepTheFieldPlantedAtTheTop expects that no write to Fixtures lacks the unknown field at the top of the pod's spec, or of the spec if they have no pod.
func KeepTheFieldPlantedAtTheTop() types.GomegaMatcher { return &matcher{topic: judge.KeepsPlantedTop} }

// KeepTheFieldPlantedInTheStatus expects the same of writes to the status.
func KeepTheFieldPlantedInTheStatus() types.GomegaMatcher {
	return &matcher{topic: judge.KeepsPlantedStatus}
}

// KeepTheFieldsPlantedInListItems expects the same of those in containers, variables, mounts and volumes.
func KeepTheFieldsPlantedInListItems() types.GomegaMatcher {
	return &matcher{topic: judge.KeepsPlantedItem}
}

// RollNothingOut expects that the second build changed no pod template of the first one's Fixtures.
func RollNothingOut() types.GomegaMatcher { return &matcher{topic: judge.RollsNothingOut} }

// StayUp expects of a recording that the tool did not exit.
func StayUp() types.GomegaMatcher { return &matcher{topic: judge.StaysUp} }

// UseLiveAPIs expects of a recording that the tool needs no API version that is gone, or going.
func UseLiveAPIs() types.GomegaMatcher { return &matcher{topic: judge.UsesLiveAPIs} }

// StopWriting expects of a recording that the tool is in no loop.
func StopWriting() types.GomegaMatcher { return &matcher{topic: judge.StopsWriting} }

// WriteOnlyFieldsOfTheServer expects of a recording that the tool set no field that the server refuses or drops.
func WriteOnlyFieldsOfTheServer() types.GomegaMatcher { return &matcher{topic: judge.WaitsForFields} }

// A matcher asks the judge one question. A pass and a warning match, and what is not applicable skips the spec.
type matcher struct {
	topic judge.Topic
	check *fixtures.Check
	found result.Result
	rule  string
}

// resultEntry names the report entry in which a matcher leaves its result. Ginkgo's own state cannot tell failed from inconclusive.
const resultEntry = "result"

var worseOutcomes = []result.Outcome{result.Pass, result.Warn, result.Inconclusive, result.Fail}

func (m *matcher) Match(actual any) (bool, error) {
	about, isFixtures := actual.(Fixtures)
	recording, _ := actual.(Recording)
	if isFixtures {
		recording = Recording{about.recording}
	}
	if len(recording) == 0 || isFixtures != m.topic.IsAboutFixtures() {
		return false, fmt.Errorf("this matcher is not for a %T: see its comment, which names Fixtures or a recording", actual)
	}
	spec, _ := describe(ginkgo.CurrentSpecReport())
	question := judge.Question{Topic: m.topic, Family: about.family, Check: m.check}
	if m.check == nil {
		question.Check = &fixtures.Check{ID: spec.ID}
	}
	var findings []judge.Finding
	for _, process := range recording {
		findings = append(findings, process.Judge(question))
	}
	finding := slices.MaxFunc(findings, func(a, b judge.Finding) int {
		return slices.Index(worseOutcomes, a.Outcome) - slices.Index(worseOutcomes, b.Outcome)
	})
	m.found, m.rule = current.withEvidence(spec.ID, question, finding), finding.Rule
	ginkgo.AddReportEntry(resultEntry, m.found, ginkgo.ReportEntryVisibilityNever)
	switch m.found.Outcome {
	case result.NotApplicable:
		ginkgo.Skip(m.found.Message)
	case result.Warn:
		ginkgo.AddReportEntry(m.FailureMessage(actual))
	}
	return m.found.Outcome == result.Pass || m.found.Outcome == result.Warn, nil
}

// FailureMessage is the finding.
func (m *matcher) FailureMessage(any) string {
	lines := []string{fmt.Sprintf("%s (%s): %s", m.found.Outcome, m.found.Reason, m.found.Message)}
	facts := []string{"situation", string(m.found.Situation), "rule", m.rule, "mechanism", m.found.Mechanism}
	if d := m.found.Diagnosis; d != nil {
		inFolder := func(file string) string {
			if file == "" {
				return ""
			}
			return filepath.Join(current.job.Root, file)
		}
		lines = append(lines, d.Diff...)
		facts = append(facts, "request", d.Request, "body", inFolder(d.RequestFile), "library needed", d.NeedsLibrary, "remedy", d.Remedy, "manifest", inFolder(d.Manifest))
	}
	for _, fact := range keyed(facts...) {
		lines = append(lines, strings.Replace(fact, ":", ": ", 1))
	}
	return strings.Join(lines, "\n")
}

func (m *matcher) NegatedFailureMessage(any) string { return "the judge found no fault" }
