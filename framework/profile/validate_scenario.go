package profile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

func (v *validator) scenarios() {
	merged := v.Scenarios()
	v.scenario(nil, v.Scenario, kindsMet(merged...))
	if len(v.Variants) == 0 {
		v.complete(place{"type"}, merged[0].Scenario)
	}
	for i, variant := range v.Variants {
		at := place{"variants"}.Item(i)
		if slices.ContainsFunc(v.Variants[:i], func(earlier Variant) bool { return earlier.Name == variant.Name }) {
			v.fault(at.Key("name"), "there is already a variant %q", variant.Name)
		}
		v.ownProcess(at, variant)
		v.scenario(at, variant.Scenario, kindsMet(merged[i]))
		v.complete(at, merged[i].Scenario)
	}
}

// scenario checks the keys of the base or of one variant, as written.
func (v *validator) scenario(at place, s Scenario, kinds []fixtures.Kind) {
	v.kinds(at.Key("kinds"), s.Kinds)
	v.overlay(at.Key("optIn"), s.OptIn, kinds)
	v.overlay(at.Key("optOut"), s.OptOut, kinds)
	for _, path := range slices.Sorted(maps.Keys(s.Set)) {
		v.field(at.Key("set").Key(path), path, kinds)
	}
	for i, path := range s.Owns {
		v.field(at.Key("owns").Item(i), path, kinds)
	}
	for i, condition := range s.ActedWhen {
		v.fixtureCondition(at.Key("actedWhen").Item(i), condition, kinds)
	}
	for i, expectation := range s.Expect {
		v.fixtureCondition(at.Key("expect").Item(i), expectation.Condition, kinds)
	}
	for i, child := range s.Children {
		v.oneOf(at.Key("children").Item(i).Key("kind"), "kind", child.Kind, kindNames(fixtures.Kinds()))
		v.kinds(at.Key("children").Item(i).Key("of"), child.Of)
		for k, path := range child.Owns {
			v.field(at.Key("children").Item(i).Key("owns").Item(k), path, kinds)
		}
		for k, path := range child.Takes {
			here := at.Key("children").Item(i).Key("takes").Item(k)
			v.part(here, v.path(here, path), kinds)
		}
	}
	for at, step := range s.steps(at) {
		v.step(at, step)
		v.partsInStep(at, step, kinds)
	}
	if name := v.sample(s.MainContainer, "x"); name != "" && validation.IsDNS1123Label(name) != nil {
		v.fault(at.Key("mainContainer"), "%.70q cannot name a container; use lower-case letters, digits and -", name)
	}
	v.unsupported(at.Key("unsupported"), s.Unsupported)
	v.fitsType(at, s, kinds)
}

func (v *validator) fitsType(at place, s Scenario, kinds []fixtures.Kind) {
	switch {
	case v.Type != Operator:
		v.refuse(at, "is for type: operator", map[string]bool{"resource": s.Resource != nil, "operations": s.Operations != nil})
	case s.Resource != nil:
		v.object(at.Key("resource"), s.Resource, false)
		v.parts(at.Key("resource"), s.Resource, kinds)
	}
	if v.Type == Deployer {
		v.refuse(at, "makes no sense for a deployer, which is run on each manifest", map[string]bool{
			"trigger": len(s.Trigger) > 0, "children": len(s.Children) > 0, "actedWhen": len(s.ActedWhen) > 0,
		})
	}
	if v.Type == Filter {
		v.refuse(at, "makes no sense for a filter, which never meets the cluster", map[string]bool{
			"trigger": len(s.Trigger) > 0, "children": len(s.Children) > 0,
		})
	}
	if v.Type != Filter && v.Type != Webhook {
		v.refuse(at, "is for webhooks and filters, which see every object", map[string]bool{"optOut": s.OptOut != nil})
	}
}

// complete checks that a scenario, laid over the base, can come to a verdict.
func (v *validator) complete(at place, s Scenario) {
	if v.Command == nil && v.Install == nil && !s.execs() && !v.RunsOnManifests() && v.Type != Webhook {
		v.fault(at, "nothing runs the tool; add a command, an install, or an exec step under trigger")
	}
	switch {
	case v.Type == Operator && s.Resource == nil:
		v.fault(at, `an operator needs resource: its custom resource, with "${pod}" where the pod goes`)
	case v.Type == Operator && len(s.Children) == 0:
		v.fault(at, "an operator needs children: the workload that it makes, such as [{kind: Deployment}]")
	}
	if !v.TriesOptOut(s) && slices.ContainsFunc(s.Expect, func(e Expectation) bool { return e.For == ForOptedOut }) {
		v.fault(at, "expect with for: %s would never be tested; that takes a webhook or filter with optIn, set or optOut", ForOptedOut)
	}
}

// overlay checks optIn or optOut.
func (v *validator) overlay(at place, object Object, kinds []fixtures.Kind) {
	v.metadata(at, object)
	pod, _ := object["pod"].(Object)
	v.metadata(at.Key("pod"), pod)
	v.fieldsFit(slices.Grow(at, yamlfile.MaxDepth), make(fieldpath.Path, 0, yamlfile.MaxDepth), object, kinds)
}

// fieldsFit walks an overlay. It extends at and path in place, to stay linear in a deep one.
func (v *validator) fieldsFit(at place, path fieldpath.Path, value any, kinds []fixtures.Kind) {
	before := v.found
	if v.fits(at, path, kinds); v.found > before {
		return
	}
	switch container := value.(type) {
	case Object:
		for _, key := range slices.Sorted(maps.Keys(container)) {
			v.fieldsFit(append(at, key), append(path, fieldpath.Field(v.sample(key, "*"))), container[key], kinds)
		}
	case []any:
		for i, item := range container {
			v.fieldsFit(append(at, strconv.Itoa(i)), append(path, fieldpath.Index(i)), item, kinds)
		}
	}
}

func (v *validator) field(at place, text string, kinds []fixtures.Kind) {
	v.fits(at, v.path(at, text), kinds)
}

func (v *validator) fits(at place, path fieldpath.Path, kinds []fixtures.Kind) {
	if len(path) == 0 || v.full() || path[0].Name != podKey && v.mayMeetOtherKinds() {
		return
	}
	if err := checkPath(path, kinds); err != nil {
		v.fault(at, "%v", err)
	}
}

func (v *validator) fixtureCondition(at place, c Condition, kinds []fixtures.Kind) {
	v.fits(at.Key("path"), v.condition(at, c), kinds)
}

// condition validates a condition, and returns its path if that is valid.
func (v *validator) condition(at place, c Condition) fieldpath.Path {
	v.regexp(at.Key("matches"), c.Matches)
	tests := map[string]bool{"equals": c.Equals != nil, "matches": c.Matches != ""}
	if c.Absent {
		v.refuse(at, "cannot hold for a value that is absent", tests)
	}
	if c.Path == "" {
		v.refuse(at, "needs a path", tests)
		return nil
	}
	return v.path(at.Key("path"), c.Path)
}

func (v *validator) step(at place, step Step) {
	switch {
	case step.Apply != nil:
		v.object(at.Key("apply"), step.Apply, true)
	case step.Patch != nil:
		v.stepTarget(at.Key("patch"), step.Patch.Target)
		v.target(at.Key("patch"), step.Patch.Target)
		v.metadata(at.Key("patch").Key("merge"), step.Patch.Merge)
		if (step.Patch.Merge["status"] != nil) != step.Patch.Status {
			v.fault(at.Key("patch"), "a patch of status needs both status: true and merge: {status: ...}; the server ignores one without the other")
		}
	case step.WaitFor != nil:
		v.stepTarget(at.Key("waitFor"), step.WaitFor.Target)
		v.waitFor(at.Key("waitFor"), *step.WaitFor)
	case step.HTTP != nil:
		v.url(at.Key("http").Key("url"), step.HTTP.URL)
	case step.Exec[0] == "":
		v.fault(at.Key("exec"), "exec must start with a program")
	}
}

func (v *validator) stepTarget(at place, target Target) {
	if target == (Target{}) && slices.Contains(at, "given") {
		v.fault(at, "the fixture does not exist yet during given; name another object, or move the step to trigger")
	}
}

func (v *validator) target(at place, target Target) {
	if target != (Target{}) && (target.APIVersion == "" || target.Kind == "" || target.Name == "") {
		v.fault(at, "name the object with all of apiVersion, kind and name, or with none of them for the fixture")
	}
}

func (v *validator) waitFor(at place, waitFor WaitFor) {
	v.target(at, waitFor.Target)
	v.condition(at, waitFor.Condition)
}

func (v *validator) unsupported(list place, entries []Unsupported) {
	for i, entry := range entries {
		at := list.Item(i)
		switch {
		case (entry.Check == "") == (entry.Field == ""):
			v.fault(at, "give either a check or a field")
		case entry.Field != "":
			v.field(at.Key("field"), entry.Field, fixtures.Kinds())
		default:
			v.check(at.Key("check"), entry.Check)
		}
		v.kinds(at.Key("kinds"), entry.Kinds)
	}
}

func (v *validator) check(at place, glob string) {
	control := fixtures.Plain().ID
	if fieldpath.Glob(glob, control) {
		v.fault(at, "%s is the control for every other check; to leave out a kind, use kinds", control)
		return
	}
	if suite := result.SuiteOf(glob); slices.Contains([]string{result.BehaviourSuite, result.FutureSuite, result.UpgradeSuite}, suite) {
		v.fault(at, "the %s checks cannot be declined; to accept a failure of one, use a baseline", suite)
		return
	}
	if strings.HasPrefix(glob, "preserve.own.") {
		return // only a run knows these
	}
	ids := []string{fixtures.PlainStatus().ID}
	if glob == ids[0] {
		return
	}
	for _, check := range fixtures.Checks() {
		if fieldpath.Glob(glob, check.ID) || v.full() {
			return
		}
		ids = append(ids, check.ID)
	}
	suite, _, _ := strings.Cut(control, ".")
	v.fault(at, "unknown check %.100q%s", glob, yamlfile.Suggest(suite+"."+strings.TrimPrefix(glob, suite+"."), ids))
}
