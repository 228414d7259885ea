//go:build soak && linux

package soak

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/result"
)

// recordedMinors are the newest server, and two for fields that were withdrawn. A check is tried on the first that has it.
var recordedMinors = []int{37, 30, 26}

// checksByMinor lists the checks of a kind.
func checksByMinor(kind fixtures.Kind) map[int][]string {
	byMinor := map[int][]string{}
	for _, check := range append(fixtures.Checks(), fixtures.Plain(), fixtures.PlainStatus()) {
		stores := func(minor int) bool { return check.On(kind, fixtures.Server{Minor: minor, Gated: true}).Stored }
		if at := slices.IndexFunc(recordedMinors, stores); at >= 0 {
			byMinor[recordedMinors[at]] = append(byMinor[recordedMinors[at]], check.ID)
		}
	}
	return byMinor
}

// runAgent runs the specimen that can act on any kind, with the checks that are tried on one server.
func runAgent(t *testing.T, profile []string, minor int, kinds []fixtures.Kind) *harness.Outcome {
	var names, checks []string
	for _, kind := range kinds {
		if ofKind := checksByMinor(kind)[minor]; ofKind != nil {
			names, checks = append(names, kind.Name), append(checks, ofKind...)
		}
	}
	slices.Sort(checks)
	return harness.Run(t, harness.Narrowed(t, profile, strings.Join(names, ", ")),
		"--k8s", fmt.Sprint("1.", minor), "--checks", strings.Join(slices.Compact(checks), ","), "--strict", "--timeout", "2m")
}

// recordMutations records a correct tool, and lists what another could have done to those fixtures, by kind.
func recordMutations(t *testing.T, minor int, kinds []fixtures.Kind) map[string][]mutation {
	outcome := runAgent(t, harness.Specimen(t, "agent", "v0.28", "patch"), minor, kinds)
	outcome.WantClean(t)
	byKind := map[string][]mutation{}
	for _, e := range excerptsOf(t, outcome) {
		for check, r := range e.resultsAfter(e.stored.Object.Object(), "") {
			if r.Outcome != result.Pass {
				t.Fatalf("%s has no mutation yet: %s", e.Name, summaryOf(check, r))
			}
		}
		byKind[e.kind.Name] = append(byKind[e.kind.Name], e.mutations(checksByMinor(e.kind)[minor])...)
	}
	return byKind
}

// A tally is what became of the mutations.
type tally struct {
	sync.Mutex
	removed, altered, namedExactly, othersPassed int
	// caught goes by the catalogue's kind and path.
	caught map[string]bool
}

func TestMutations(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // a replay makes little else than garbage
	sum := &tally{caught: map[string]bool{}}
	notRun := 0
	for _, minor := range recordedMinors {
		notRun++
		t.Run(fmt.Sprint("1.", minor), func(t *testing.T) {
			notRun--
			for kind, mutations := range recordMutations(t, minor, fixtures.Kinds()) {
				notRun++
				t.Run(kind, func(t *testing.T) {
					notRun--
					t.Parallel()
					for _, m := range mutations {
						sum.add(t, m, m.replay())
					}
				})
			}
		})
	}
	figure(t, "%d values removed and %d altered; %d findings name the value, and the rest its list item; %d other results are passes",
		sum.removed, sum.altered, sum.namedExactly, sum.othersPassed)
	if notRun == 0 { // -run may choose some
		sum.wantCatalogueCovered(t)
	}
}

func (sum *tally) add(t *testing.T, m mutation, results map[string]result.Result) {
	sum.Lock()
	defer sum.Unlock()
	if m.becomes == nil {
		sum.removed++
	} else {
		sum.altered++
	}
	isExact := true
	for _, check := range m.mustFail() {
		r := results[check]
		name := m.nameIn(r)
		if name == nil || !name.HasPrefix(m.widestName()) {
			t.Errorf("%s is not named: %s", m, summaryOf(check, r))
		}
		isExact = isExact && len(name) == len(m.path)
	}
	if isExact {
		sum.namedExactly++
	}
	for check, r := range results {
		if r.Outcome == result.Pass {
			sum.othersPassed++
		} else if !m.mayFail(check) {
			t.Errorf("%s is no matter for this: %s", m, summaryOf(check, r))
		}
	}
	if field, isListed := m.kind.Field(m.path); isListed {
		sum.caught[field.Kind+" "+field.Path] = true
	}
}

func summaryOf(check string, r result.Result) string {
	return fmt.Sprintf("%s is %s: %s %q %.200s", check, r.Outcome, r.Reason, r.Paths, r.Message)
}

// wantCatalogueCovered shows that the mutations were of all fields, and not just of those that the recordings had.
func (sum *tally) wantCatalogueCovered(t *testing.T) {
	var covered, leftOut int
	var onOtherServers []string
	for _, field := range catalogue.Fields() {
		isStored := func(minor int) bool { return field.StoredOn(minor, true) }
		switch name := field.Kind + " " + field.Path; {
		case !field.Leaf || field.Value != "" || field.Path == "pod.spec."+serviceAccountAlias:
		case sum.caught[name]:
			covered++
		case field.LeftOut != "":
			leftOut++
		case !slices.ContainsFunc(recordedMinors, isStored):
			onOtherServers = append(onOtherServers, name)
		default:
			t.Errorf("no mutation was tried of %s", name)
		}
	}
	figure(t, "of the catalogue's leaves, %d were tried, %d are left out of fixtures, and %d need another server: %q",
		covered, leftOut, len(onOtherServers), onOtherServers)
}
