package plan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var someIDs = []string{"preserve.plain", "preserve.prestop-sleep", "preserve.poststart-sleep", "future.pod-spec"}

func selected(filter Filter) []string {
	return slices.DeleteFunc(slices.Clone(someIDs), func(id string) bool { return !filter.Selects(id) })
}

func TestFilter(t *testing.T) {
	for filter, want := range map[Filter][]string{
		"":                       someIDs,
		"preserve":               someIDs[:3],
		"*sleep":                 someIDs[1:3],
		"plain, future.pod-spec": {someIDs[0], someIDs[3]},
		"!future":                someIDs[:3],
		"preserve,!plain":        someIDs[1:3],
	} {
		if got := selected(filter); !slices.Equal(got, want) || filter.Validate(someIDs) != nil {
			t.Errorf("%q selects %q, want %q", filter, got, want)
		}
	}
	for _, filter := range []Filter{"sleep", "plain,!typo", "!*", "!"} {
		if filter.Validate(someIDs) == nil {
			t.Errorf("%q was accepted", filter)
		}
	}
}

func TestAskingForRolloutsNamesTheKeyThatTheyNeed(t *testing.T) {
	for filter, isNamed := range map[Filter]bool{"rollout": true, "plain,rollout.completes": true, "sleep": false} {
		if err := filter.Validate(someIDs); err == nil || strings.Contains(err.Error(), "controllers: true") != isNamed {
			t.Errorf("%q gives %v", filter, err)
		}
	}
}

func TestOrderOfTermsDoesNotMatter(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	terms := []string{"preserve", "!future", "*sleep", "!plain", "pod-spec", "!*start*"}
	for range 200 {
		r.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		some := terms[:r.IntN(len(terms))]
		if a, b := selected(Filter(strings.Join(some, ","))), selected(Filter(strings.Join(slices.Sorted(slices.Values(some)), ","))); !slices.Equal(a, b) {
			t.Fatalf("%q: %q, but sorted %q", some, a, b)
		}
	}
}
