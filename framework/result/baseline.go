package result

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Accepted is one entry of a baseline: a finding that does not fail a run.
type Accepted struct {
	// Finding and Note are for people, and excuse nothing.
	Finding string `json:"finding" yaml:"finding"`
	Note    string `json:"note,omitempty" yaml:"note,omitempty"`

	Reasons []Reason `json:"reasons" yaml:"reasons,flow"`
	// Gated takes in fields behind a feature gate, which fail only under --strict.
	Gated bool    `json:"gated,omitempty" yaml:"gated,omitempty"`
	Where []Scope `json:"where" yaml:"where"`
	// Fields are all that may be damaged, as GenericPath writes them.
	Fields []string `json:"fields,omitempty" yaml:"fields,omitempty"`
}

// A Scope selects the results that match a value in each list. An empty list matches only
// the default, such as the apiserver back end.
type Scope struct {
	K8s      []string `json:"k8s" yaml:"k8s,flow"`
	Kinds    []string `json:"kinds,omitempty" yaml:"kinds,flow,omitempty"`
	Variants []string `json:"variants,omitempty" yaml:"variants,flow,omitempty"`
	Cases    []string `json:"cases,omitempty" yaml:"cases,flow,omitempty"`
	Backends []string `json:"backends,omitempty" yaml:"backends,flow,omitempty"`
	Gates    []string `json:"gates,omitempty" yaml:"gates,flow,omitempty"`
	Checks   []string `json:"checks" yaml:"checks"`
}

// An axis is one of a scope's lists, other than Checks.
type axis struct {
	list     func(*Scope) *[]string
	value    func(*Identity) string
	fallback string
}

// clusterAxes counts the first two axes, back end and gates. A scope that kubeskew writes has one
// value of each, since runs that differ in them may have tested different versions.
const clusterAxes = 2

var axes = []axis{
	{func(s *Scope) *[]string { return &s.Backends }, func(i *Identity) string { return i.Backend }, "apiserver"},
	{func(s *Scope) *[]string { return &s.Gates }, func(i *Identity) string { return i.Gates }, "all"},
	{func(s *Scope) *[]string { return &s.Variants }, func(i *Identity) string { return i.Variant }, ""},
	{func(s *Scope) *[]string { return &s.Cases }, func(i *Identity) string { return i.Case }, ""},
	{func(s *Scope) *[]string { return &s.Kinds }, func(i *Identity) string { return i.Kind }, ""},
	{func(s *Scope) *[]string { return &s.K8s }, func(i *Identity) string { return i.K8s }, ""},
}

// spans says that a result is within the scope, ignoring Checks.
func (s *Scope) spans(i *Identity) bool {
	return !slices.ContainsFunc(axes, func(a axis) bool {
		list := *a.list(s)
		return !slices.Contains(list, a.value(i)) && (len(list) > 0 || a.value(i) != a.fallback)
	})
}

var listItem = regexp.MustCompile(`\[(\w+=[^\]]*|\d+)\]([.\[])`)

// PodRelative writes a path as a profile does, so that it is the same in all kinds.
func PodRelative(kind, path string) string {
	for _, prefix := range []string{"spec.template.", "spec.jobTemplate.spec.template."} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			return "pod." + rest
		}
	}
	if kind == "Pod" && strings.HasPrefix(path, "spec.") {
		return "pod." + path
	}
	return path
}

// GenericPath is PodRelative with [*] for list items, as in containers[*].image. An item at
// the end of the path keeps its key.
func GenericPath(kind, path string) string {
	return listItem.ReplaceAllString(PodRelative(kind, path), "[*]$2")
}

// isUnder says that a path, or one above it, is in a set.
func isUnder(path string, set map[string]bool) bool {
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if set[path[:end]] {
			return true
		}
	}
	return false
}

// matchAccepted calls visit for each result within an entry's scopes, and says whether the entry excuses it.
func (r *Report) matchAccepted(visit func(entry int, one *Result, excused bool)) {
	byCheck := r.byCheck()
	for entry, accepted := range r.Baseline {
		fields := map[string]bool{}
		for _, field := range accepted.Fields {
			fields[field] = true
		}
		for _, scope := range accepted.Where {
			for _, check := range scope.Checks {
				for _, one := range byCheck[check] {
					if !scope.spans(&one.Identity) {
						continue
					}
					inFields := SuiteOf(check) == FutureSuite || !slices.ContainsFunc(one.Paths, func(path string) bool { return !isUnder(GenericPath(one.Kind, path), fields) })
					visit(entry, one, one.Outcome == Fail && slices.Contains(accepted.Reasons, one.Reason) && (accepted.Gated || !one.Gated) && inFields)
				}
			}
		}
	}
}

func (r *Report) byCheck() map[string][]*Result {
	index := map[string][]*Result{}
	for i := range r.Results {
		index[r.Results[i].Check] = append(index[r.Results[i].Check], &r.Results[i])
	}
	return index
}

// Accept marks as Known the failures that a baseline lists, and works the verdict out again.
func (r *Report) Accept(baseline []Accepted) {
	r.Baseline = baseline
	r.matchAccepted(func(_ int, one *Result, excused bool) { one.Known = one.Known || excused })
	r.Finish()
}

// Standing is what a run shows of one entry of its baseline.
type Standing struct {
	Accepted
	// Fixed are the checks that now pass wherever they ran, and Failing those that do not. Untried are the rest.
	Fixed, Failing, Untried []string
	// Absent are the entry's versions that the run lacks, on any of its back ends and gates.
	Absent []string
}

// Standings has one for each entry of the baseline.
func (r *Report) Standings() []Standing {
	counts := make([]map[string]*Counts, len(r.Baseline))
	for i := range counts {
		counts[i] = map[string]*Counts{}
	}
	r.matchAccepted(func(entry int, one *Result, _ bool) {
		counts[entry][one.Check] = cmp.Or(counts[entry][one.Check], &Counts{})
		counts[entry][one.Check].Add(one)
	})
	var all []Standing
	for entry, accepted := range r.Baseline {
		s := Standing{Accepted: accepted}
		var checks []string
		for _, scope := range accepted.Where {
			checks = append(checks, scope.Checks...)
			s.Absent = append(s.Absent, slices.DeleteFunc(slices.Clone(scope.K8s), func(k8s string) bool {
				ran := slices.DeleteFunc(slices.Clone(r.Clusters), func(c Cluster) bool {
					return !(&Scope{K8s: []string{k8s}, Backends: scope.Backends, Gates: scope.Gates}).spans(&Identity{K8s: c.K8s, Backend: c.Backend, Gates: c.Gates})
				})
				return len(ran) >= max(1, len(scope.Backends))*max(1, len(scope.Gates))
			})...)
		}
		for _, check := range slices.Compact(slices.Sorted(slices.Values(checks))) {
			switch c := cmp.Or(counts[entry][check], &Counts{}); {
			case c.Fail+c.Known > 0:
				s.Failing = append(s.Failing, check)
			case c.Pass > 0 && c.Inconclusive+c.Warn == 0:
				s.Fixed = append(s.Fixed, check)
			default:
				s.Untried = append(s.Untried, check)
			}
		}
		all = append(all, s)
	}
	return all
}
