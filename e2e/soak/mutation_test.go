//go:build soak && linux

package soak

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A batch is the leaves of one run. Later rounds are for few checks, and so have small objects.
type batch struct {
	name  string
	minor int
}

func batchOf(minor int, l *leaf) batch {
	switch {
	case fixtures.InStatus(l.path):
		// The mutant spoils a status or the rest, never both.
		return batch{fmt.Sprint("status-1.", minor), minor}
	case minor != clusters.NewestMinor:
		return batch{fmt.Sprint("1.", minor), minor}
	case !l.kind.HasPod:
		return batch{"no-pod", minor}
	case l.round < fullRounds:
		return batch{l.kind.Name, minor}
	case l.round < 3*fullRounds:
		return batch{"later", minor}
	}
	return batch{"last", minor}
}

func batches() map[batch][]*leaf {
	all := map[batch][]*leaf{}
	for position, kind := range fixtures.Kinds() {
		byMinor := map[int][]*fixtures.Check{}
		for _, check := range fixtures.Checks() {
			if minor := newestWith(check, kind); minor != 0 {
				byMinor[minor] = append(byMinor[minor], check)
			}
		}
		for minor, checks := range byMinor {
			for _, l := range leavesOf(kind, checks) {
				// What is removed in one kind is altered in the next. A write of an indexed Job without completions gets no answer that names a field.
				l.Alter = position%2 == 0 || l.path[len(l.path)-1].Name == "completions"
				all[batchOf(minor, l)] = append(all[batchOf(minor, l)], l)
			}
		}
		// Harm to the base is harm to the control, so it has a run of its own.
		base := batch{"base", clusters.NewestMinor}
		for _, l := range leavesOf(kind, []*fixtures.Check{fixtures.Plain()}) {
			l.Alter = true
			all[base] = append(all[base], l)
		}
	}
	return all
}

// A tally is what became of the leaves.
type tally struct {
	leaves, exact, bystanders int
	reasons                   map[result.Reason]int
	// tried and caught go by the catalogue's kind and path, and excused by the reason.
	tried, caught map[string]bool
	excused       map[string][]string
}

func TestMutations(t *testing.T) {
	sum := &tally{reasons: map[result.Reason]int{}, tried: map[string]bool{}, caught: map[string]bool{}, excused: map[string][]string{}}
	all, ran := batches(), 0
	for b, leaves := range all {
		t.Run(b.name, func(t *testing.T) {
			ran++
			t.Logf("%d leaves", len(leaves))
			sum.add(t, leaves, mutate(t, b.minor, leaves))
		})
	}

	named := 0
	for count := range maps.Values(sum.reasons) {
		named += count
	}
	figure(t, "%d leaves; %d caught and named %v, %d of them exactly and the others by the item or parent that went with them", sum.leaves, named, sum.reasons, sum.exact)
	figure(t, "%d untouched checks in the same runs passed", sum.bystanders)
	for _, why := range slices.Sorted(maps.Keys(sum.excused)) {
		figure(t, "%d %s:\n  %s", len(sum.excused[why]), why, strings.Join(slices.Sorted(slices.Values(sum.excused[why])), "\n  "))
	}

	if ran < len(all) {
		return // -run chose some
	}
	var covered, leftOut int
	var missed []string
	for _, field := range catalogue.Fields() {
		switch {
		case !field.Leaf || field.Value != "":
		case sum.caught[field.Kind+" "+field.Path]:
			covered++
		case field.LeftOut != "":
			leftOut++
		default:
			missed = append(missed, field.Kind+" "+field.Path)
		}
	}
	figure(t, "of the catalogue's leaf paths, %d were caught, %d are left out of fixtures, and %d have only leaves listed above: %q", covered, leftOut, len(missed), missed)
	if untried := slices.DeleteFunc(missed, func(path string) bool { return sum.tried[path] }); len(untried) > 0 {
		t.Errorf("no mutation was tried of %d paths, such as %s", len(untried), untried[0])
	}
}

// mutate runs the mutant with a variant for each round.
func mutate(t *testing.T, minor int, leaves []*leaf) *harness.Outcome {
	dir, checks, rounds := t.TempDir(), map[string]bool{}, map[int]map[string][]*leaf{}
	for _, l := range leaves {
		if rounds[l.round] == nil {
			rounds[l.round] = map[string][]*leaf{}
		}
		rounds[l.round][l.kind.Name] = append(rounds[l.round][l.kind.Name], l)
		for _, check := range l.checks {
			checks[check.ID] = true
		}
	}
	base, err := os.ReadFile(specimens.Profile("agent"))
	must(t, err)
	profile := string(base) + "variants:\n"
	for round, byKind := range rounds {
		for kind, leaves := range byKind {
			text, err := json.Marshal(leaves)
			must(t, err)
			writeFile(t, filepath.Join(dir, fmt.Sprint(round, kind)), string(text))
		}
		profile += fmt.Sprintf("  - {name: '%d', kinds: [%s], optIn: {metadata: {annotations: {specimen.kubeskew.io/leaves: %q}}}}\n",
			round, strings.Join(slices.Collect(maps.Keys(byKind)), ", "), filepath.Join(dir, fmt.Sprint(round, "${kind}")))
	}
	return harness.Command(t, "run", writeFile(t, filepath.Join(dir, "mutant.yaml"), profile),
		"--set", "binary="+harness.SpecimenProgram(t, "v0.34"), "--set", "fault=mutate-leaves", "--strict", "--timeout", "2m",
		"--k8s", fmt.Sprint("1.", minor), "--checks", strings.Join(slices.Collect(maps.Keys(checks)), ","))
}

func (sum *tally) add(t *testing.T, leaves []*leaf, outcome *harness.Outcome) {
	outcome.WantExit(t, 1)
	outcome.Want(t)
	files, err := filepath.Glob(filepath.Join(outcome.Dir, outcome.Report.Clusters[0].Dir, "tool*.log"))
	must(t, err)
	var log []byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		log = append(log, text...)
	}
	type place struct{ check, kind, variant string }
	results, touched := map[place]result.Result{}, map[place]bool{}
	for _, r := range outcome.Report.Results {
		results[place{r.Check, r.Kind, r.Variant}] = r
	}
	for _, l := range leaves {
		var found []result.Result
		for _, check := range l.checks {
			at := place{check.ID, l.kind.Name, strconv.Itoa(l.round)}
			found, touched[at] = append(found, results[at]), true
		}
		for _, check := range l.twins {
			touched[place{check.ID, l.kind.Name, strconv.Itoa(l.round)}] = true
		}
		sum.judge(t, l, found, strings.Contains(string(log), "the server put back "+l.ID))
	}
	for at, r := range results {
		switch {
		case touched[at] || r.Outcome == result.NotApplicable:
		case r.Outcome == result.Pass:
			sum.bystanders++
		default:
			t.Errorf("%v was not mutated, but is %s: %s %q %.300s", at, r.Outcome, r.Reason, r.Paths, r.Message)
		}
	}
}

// judge looks for the leaf in the results of the checks that set it.
func (sum *tally) judge(t *testing.T, l *leaf, found []result.Result, putBack bool) {
	kind, path := l.kind.CatalogueKey(l.path)
	if field, known := l.kind.Field(l.path); known {
		kind, path = field.Kind, field.Path
	}
	sum.leaves++
	sum.tried[kind+" "+path] = true
	for _, r := range found {
		for _, text := range r.Paths {
			named := withoutIndexes(fieldpath.MustParse(text))
			if r.Outcome != result.Fail || !l.path.HasPrefix(named) || !named.HasPrefix(l.above) {
				continue
			}
			if len(named) == len(l.path) {
				sum.exact++
			}
			sum.reasons[r.Reason]++
			sum.caught[kind+" "+path] = true
			return
		}
	}
	switch r := found[0]; {
	case putBack:
		sum.excuse("cannot be mutated, since the server puts the value back", l)
	case r.Outcome == result.Fail && strings.Contains(l.path.String(), fixtures.Later+"]"):
		sum.excuse("in a later container fail their check, whose finding names the harm in a first one", l)
	case l.checks[0] == fixtures.Plain() && r.Outcome == result.Inconclusive && r.Reason == result.NoControl:
		sum.excuse("of the plain control cannot be changed, and a refused control is inconclusive", l)
	default:
		t.Errorf("not named: %s (alter: %t) in %s, which is %s: %s %q %.300s", l.ID, l.Alter, r.Check, r.Outcome, r.Reason, r.Paths, r.Message)
	}
}

func (sum *tally) excuse(why string, l *leaf) {
	sum.excused[why] = append(sum.excused[why], fmt.Sprint(l.kind.Name, " ", l.path))
}
