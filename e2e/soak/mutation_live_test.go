//go:build soak && linux

package soak

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A real server may reject a mutation, or fill in a default. The results must still be those of the replay.
func TestMutationsLive(t *testing.T) {
	minor, dir := recordedMinors[0], t.TempDir()
	kinds := slices.DeleteFunc(fixtures.Kinds(), func(kind fixtures.Kind) bool {
		return kind.HasPod && kind.Name != "Pod" && kind.Name != "Deployment"
	})
	var sample []mutation
	for kind, mutations := range recordMutations(t, minor, kinds) {
		ofKind := sampleOf(mutations)
		writeFile(t, filepath.Join(dir, kind), leavesFile(t, ofKind))
		sample = append(sample, ofKind...)
	}
	outcome := runAgent(t, mutant(t, filepath.Join(dir, "${kind}")), minor, kinds)
	outcome.WantExit(t, 1)
	log, err := os.ReadFile(filepath.Join(outcome.Dir, outcome.Report.Clusters[0].Dir, "tool.log"))
	must(t, err)

	var putBack, passed int
	reasons := map[result.Reason]int{}
	for _, live := range outcome.Report.Results {
		at := slices.IndexFunc(sample, func(m mutation) bool { return m.kind.Name == live.Kind && m.check == live.Check })
		switch {
		case at >= 0 && live.Outcome == result.Pass && strings.Contains(string(log), "the server put back "+sample[at].String()):
			putBack++
		case at >= 0:
			if m := sample[at]; !m.isNamedAsInReplay(live) {
				t.Errorf("%s is not named as in the replay: %s", m, summaryOf(m.check, live))
			}
			reasons[live.Reason]++
		case live.Outcome == result.Pass:
			passed++
		case live.Outcome != result.NotApplicable:
			t.Errorf("nothing of a %s was harmed for this: %s", live.Kind, summaryOf(live.Check, live))
		}
	}
	figure(t, "%d mutations: the server undid %d, and the rest fail as in the replay %v; %d other results are passes",
		len(sample), putBack, reasons, passed)
}

// isNamedAsInReplay allows for a server that drops a parent which the mutation has left empty.
func (m mutation) isNamedAsInReplay(live result.Result) bool {
	name := m.nameIn(live)
	if name == nil {
		return false
	}
	named := fieldpath.Match{Path: name, Value: fieldpath.Get(m.stored.Object.Object(), name)}
	return name.HasPrefix(m.nameIn(m.replay()[m.check])) || len(fieldpath.Leaves(named, m.kind.ListKeys)) == 1
}

// sampleOf picks one mutation from every other check of a kind, removals and alterations in turn.
func sampleOf(all []mutation) (sample []mutation) {
	var checks []string
	for _, m := range all {
		if !slices.Contains(checks, m.check) {
			checks = append(checks, m.check)
		}
	}
	for pair := range slices.Chunk(checks, 2) {
		wantsRemoval := len(sample)%2 == 0
		at := slices.IndexFunc(all, func(m mutation) bool {
			return m.check == pair[0] && (m.becomes == nil) == wantsRemoval && m.canBeFoundLive(all)
		})
		if at >= 0 {
			sample = append(sample, all[at])
		}
	}
	return sample
}

// canBeFoundLive says that its path and value single it out, in another run and in whichever batch its check ends up.
func (m mutation) canBeFoundLive(all []mutation) bool {
	isControl := m.check == fixtures.Plain().ID || m.check == fixtures.PlainStatus().ID
	isOfThisRun := strings.Contains(fmt.Sprint(m.value), m.Name) || strings.Contains(fmt.Sprint(m.value), m.header.Namespace)
	if isControl || isOfThisRun || len(m.widestName()) < len(m.path) || m.path.Last().Kind != fieldpath.FieldStep {
		return false
	}
	isShared := slices.ContainsFunc(m.Parts, func(part record.Part) bool {
		return part.Check != m.check && slices.ContainsFunc(part.Values, m.path.Overlaps)
	})
	return !isShared && !slices.ContainsFunc(slices.CompactFunc(slices.Clone(all), sameFixture), func(other mutation) bool {
		return !sameFixture(m, other) && reflect.DeepEqual(fieldpath.Get(other.stored.Object.Object(), m.path), m.value)
	})
}

func sameFixture(a, b mutation) bool { return a.excerpt == b.excerpt }

// leavesFile is what the specimen's fault mutate-leaves reads.
func leavesFile(t *testing.T, mutations []mutation) string {
	type step struct {
		Field string
		Keys  map[string]string
	}
	type leaf struct {
		ID             string
		Path           []step
		Value, Becomes any
	}
	var leaves []leaf
	for _, m := range mutations {
		l := leaf{ID: m.String(), Value: m.value, Becomes: m.becomes}
		for _, at := range m.path {
			next := step{Field: at.Name, Keys: map[string]string{}}
			for _, key := range at.Keys {
				next.Keys[key.Name] = key.Value
			}
			l.Path = append(l.Path, next)
		}
		leaves = append(leaves, l)
	}
	text, err := json.Marshal(leaves)
	must(t, err)
	return string(text)
}

// mutant is the agent, with an annotation that names such a file.
func mutant(t *testing.T, leavesFile string) []string {
	specimen := harness.Specimen(t, "agent", "v0.28", "mutate-leaves")
	text, err := os.ReadFile(specimen[0])
	must(t, err)
	annotations := fmt.Sprintf("annotations: {specimen.kubeskew.io/leaves: %q, ", leavesFile)
	specimen[0] = writeFile(t, filepath.Join(t.TempDir(), "mutant.yaml"), strings.Replace(string(text), "annotations: {", annotations, 1))
	return specimen
}
