package result

import (
	"regexp"
	"slices"
	"strings"
)

// Accepted is one entry of a baseline: a fault that does not fail a run.
type Accepted struct {
	// Finding and Note are for people, and excuse nothing.
	Finding string `json:"finding" yaml:"finding"`
	Note    string `json:"note,omitempty" yaml:"note,omitempty"`

	// An entry without a Mechanism accepts any.
	Mechanism string   `json:"mechanism,omitempty" yaml:"mechanism,omitempty"`
	Reasons   []Reason `json:"reasons" yaml:"reasons,flow"`
	// Gated says that some of the fields were behind a feature gate, and failed under --strict.
	Gated bool    `json:"gated,omitempty" yaml:"gated,omitempty"`
	Where []Scope `json:"where" yaml:"where"`
	// Fields are all that may be damaged, as GenericPath writes them.
	Fields []string `json:"fields,omitempty" yaml:"fields,omitempty"`
}

// A Scope selects results by their kind, variant, case and check. K8s, Backends and Gates tell where
// the fault was seen, and bind only a failure that is about no field. An empty list stands for the
// default, such as the apiserver back end.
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

var (
	objectAxes = []axis{
		{func(s *Scope) *[]string { return &s.Variants }, func(i *Identity) string { return i.Variant }, ""},
		{func(s *Scope) *[]string { return &s.Cases }, func(i *Identity) string { return i.Case }, ""},
		{func(s *Scope) *[]string { return &s.Kinds }, func(i *Identity) string { return i.Kind }, ""},
	}
	clusterAxes = []axis{
		{func(s *Scope) *[]string { return &s.Backends }, func(i *Identity) string { return i.Backend }, "apiserver"},
		{func(s *Scope) *[]string { return &s.Gates }, func(i *Identity) string { return i.Gates }, "all"},
		{func(s *Scope) *[]string { return &s.K8s }, func(i *Identity) string { return i.K8s }, ""},
	}
	allAxes = slices.Concat(objectAxes, clusterAxes)
)

// spans says that a result is within the scope's lists on some axes.
func (s *Scope) spans(axes []axis, i *Identity) bool {
	return !slices.ContainsFunc(axes, func(a axis) bool {
		list := *a.list(s)
		return !slices.Contains(list, a.value(i)) && (len(list) > 0 || a.value(i) != a.fallback)
	})
}

// selects says that a result is one that the entry is about. Where the fault has not been seen,
// a check that the entry does not list may set the same fields, so there those count in its place.
func (a *Accepted) selects(one *Result) bool {
	listsCheck := func(s Scope) bool { return slices.Contains(s.Checks, one.Check) }
	if slices.ContainsFunc(a.Where, listsCheck) {
		axes := objectAxes
		if !one.isAboutAField() {
			axes = allAxes
		}
		return slices.ContainsFunc(a.Where, func(s Scope) bool { return listsCheck(s) && s.spans(axes, &one.Identity) })
	}
	spans := func(axes []axis) bool {
		return slices.ContainsFunc(a.Where, func(s Scope) bool { return s.spans(axes, &one.Identity) })
	}
	harmsRealField := IsOfTodaysFields(one.Check) && len(one.Paths) > 0
	return harmsRealField && spans(objectAxes) && !spans(clusterAxes)
}

// isAboutAField is false for a failure such as a crash at the start. Nothing shows
// that two of those, on different clusters, are the same fault.
func (r *Result) isAboutAField() bool {
	suite := SuiteOf(r.Check)
	return len(r.Paths) > 0 || suite == PreserveSuite || suite == FutureSuite
}

// excuses says that a failure is the entry's fault: the same fields of the same kind, damaged in the same way.
func (a *Accepted) excuses(one *Result) bool {
	isSameWay := (a.Mechanism == "" || a.Mechanism == one.Mechanism) && a.hasReasonOf(one)
	return isSameWay && a.selects(one) && a.hasFieldsOf(one)
}

// hasReasonOf takes lost and rejected as one: whether a write that lacks a field is refused depends on the version.
func (a *Accepted) hasReasonOf(one *Result) bool {
	isLoss := func(reason Reason) bool { return reason == Lost || reason == Rejected }
	if isLoss(one.Reason) && len(one.Paths) > 0 {
		return slices.ContainsFunc(a.Reasons, isLoss)
	}
	return slices.Contains(a.Reasons, one.Reason)
}

func (a *Accepted) hasFieldsOf(one *Result) bool {
	// Where future fields are planted differs between releases of kubeskew.
	if SuiteOf(one.Check) == FutureSuite {
		return true
	}
	fields := map[string]bool{}
	for _, field := range a.Fields {
		fields[comparablePath(field)] = true
	}
	isNew := func(path string) bool { return !isUnder(comparablePath(GenericPath(one.Kind, path)), fields) }
	return !slices.ContainsFunc(one.Paths, isNew)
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
	for i := range r.Results {
		one := &r.Results[i]
		one.Known = one.Outcome == Fail && slices.ContainsFunc(baseline, func(a Accepted) bool { return a.excuses(one) })
	}
	r.Finish()
}
