package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Filter is the value of --checks: globs on check IDs, separated by commas.
// A glob may leave out the suite's name or be only that, and ! in front excludes.
type Filter string

func (f Filter) terms() []string {
	return strings.FieldsFunc(string(f), func(r rune) bool { return r == ',' || r == ' ' })
}

// Selects says whether the filter lets a check run.
func (f Filter) Selects(id string) bool {
	included, includesSome := false, false
	for _, term := range f.terms() {
		glob, excludes := strings.CutPrefix(term, "!")
		if excludes && names(glob, id) {
			return false
		}
		if !excludes {
			includesSome, included = true, included || names(glob, id)
		}
	}
	return included || !includesSome
}

func names(glob, id string) bool {
	suite, name, _ := strings.Cut(id, ".")
	return glob == suite || fieldpath.Glob(glob, id) || fieldpath.Glob(glob, name)
}

// Validate refuses a term that names no check, since a typo must not narrow a run unseen.
func (f Filter) Validate(ids []string) error {
	for _, term := range f.terms() {
		glob := strings.TrimPrefix(term, "!")
		if !slices.ContainsFunc(ids, func(id string) bool { return names(glob, id) }) {
			return fmt.Errorf("%q names no check of this profile; %s", glob, adviceOn(glob))
		}
	}
	if !slices.ContainsFunc(ids, f.Selects) {
		return fmt.Errorf("%q leaves no check to run", f)
	}
	return nil
}

func adviceOn(glob string) string {
	if result.SuiteOf(glob) == result.RolloutSuite {
		return "rollout.completes needs `controllers: true` in the profile, and a kind that has Pods"
	}
	return "try a suite (preserve), an ID (preserve.prestop-sleep) or a glob ('*grpc*')"
}
