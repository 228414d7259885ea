package profile

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// A scope is a part of a profile, by what is known when it is expanded.
type scope int

const (
	literal     scope = iota // never expanded
	beforeRun                // before any cluster exists
	inInstall                // for a tool that kubeskew does not start
	perTool                  // once for each cluster
	filterInput              // for each run of a filter
	inSample                 // for each fixture, with no more than its name and namespace
	perFixture
	deployerInput // for each run of a deployer
	inResource
	inTrigger
)

type builtIn struct {
	scopes []scope
	where  string
}

func (b builtIn) alsoIn(more scope) builtIn {
	return builtIn{append(slices.Clip(b.scopes), more), b.where}
}

var (
	fixtureVariable = builtIn{[]scope{perFixture, deployerInput, inResource, inTrigger}, "only in the keys that describe one fixture, such as optIn, given and trigger; one tool serves all fixtures"}
	toolVariable    = builtIn{append([]scope{perTool, filterInput}, fixtureVariable.scopes...), "only once the tool's cluster is up, and not in install"}
	clusterVariable = builtIn{append([]scope{inInstall}, toolVariable.scopes...), "only once the cluster is up"}
	partVariable    = builtIn{[]scope{inResource, inTrigger}, "only in trigger, and in the resource of an operator"}
)

// builtIns are the variables that kubeskew gives values, by the part before any dot.
var builtIns = map[string]builtIn{
	"k8s": clusterVariable, "namespace": clusterVariable.alsoIn(inSample),
	"certDir": toolVariable, "kubeconfig": toolVariable, "port": toolVariable, "workDir": toolVariable,
	"case": fixtureVariable.alsoIn(inSample), "kind": fixtureVariable,
	"attempt": {[]scope{inTrigger}, "only in trigger"}, "fixture": partVariable, "pod": partVariable,
	"input": {[]scope{filterInput, deployerInput}, "only in the command and files of a filter, and in the command of a deployer"},
}

func isBuiltIn(name string) bool {
	root, _, _ := strings.Cut(name, ".")
	_, found := builtIns[root]
	return found
}

func (v *validator) scopeOf(at place) scope {
	if at[0] == "variants" {
		at = at[2:]
	}
	switch key := at[0]; {
	case slices.Contains([]string{"apiVersion", "name", "type", "kinds", "unsupported"}, key):
		return literal
	case key == "artifacts", key == "install" && at[1] == "images":
		return beforeRun
	case key == "install":
		return inInstall
	case v.Type == Filter && (key == "command" || key == "files"):
		return filterInput
	case v.Type == Deployer && key == "command":
		return deployerInput
	case slices.Contains([]string{"command", "env", "files", "ready", "setup", "stubs", "webhook"}, key):
		return perTool
	case key == "samples":
		return inSample
	case key == "resource":
		return inResource
	case key == "trigger":
		return inTrigger
	default:
		// This covers vars too: a variable that switches a mode, such as ${attempt}, may not be hidden inside another.
		return perFixture
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

func (v *validator) variables() {
	uses := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(v.Vars)) {
		switch at := (place{"vars", name}); {
		case isBuiltIn(name):
			v.fault(at, "${%s} is built in; choose another name", name)
		case !plainName.MatchString(name):
			v.fault(at, "%q cannot name a variable; use letters, digits, - and _", name)
		}
		uses[name] = slices.Compact(slices.Sorted(mentioned(v.Vars[name])))
	}
	type use struct {
		name string
		in   scope
	}
	checked := map[use]bool{}
	eachString(reflect.ValueOf(v.Profile), nil, func(at place, s string) {
		for _, found := range reference.FindAllString(s, -1) {
			in := v.scopeOf(at)
			name, ends := variableName(found)
			_, own := v.Vars[name]
			switch {
			case found == "$$" || v.full() || in == literal && at[len(at)-1] == "reason":
			case !ends:
				v.fault(at, "a ${ has no }; write $$ for a dollar sign")
			case in == literal:
				v.fault(at, "variables have no value in %s", at[0])
			case own && at[0] == "vars":
				v.fault(at, "the value of a variable may use only built-in ones, not ${%s}", name)
			case !own:
				v.builtInUse(at, name, in, "")
			case !checked[use{name, in}]:
				checked[use{name, in}] = true
				for _, inner := range uses[name] {
					if isBuiltIn(inner) {
						v.builtInUse(at, inner, in, ", which ${"+name+"} uses,")
					}
				}
			}
		}
	})
}

func (v *validator) builtInUse(at place, name string, in scope, through string) {
	root, rest, dotted := strings.Cut(name, ".")
	variable, known := builtIns[root]
	switch {
	case !known || dotted && !isPart(name) && (root != "port" || !plainName.MatchString(rest)):
		choices := append(slices.Concat(slices.Collect(maps.Keys(v.Vars)), slices.Collect(maps.Keys(builtIns))), "pod.spec")
		slices.Sort(choices)
		if nearest, found := yamlfile.Nearest(name, choices); found {
			v.fault(at, "unknown variable ${%s}; did you mean ${%s}?", name, nearest)
		} else {
			v.fault(at, "unknown variable ${%.60s}; declare it under vars, or write $${%.60[1]s} for the text itself", name)
		}
	case in == inSample && !slices.Contains(variable.scopes, in):
		v.fault(at, "${%s}%s has no value in samples, where only ${case} and ${namespace} do", name, through)
	case !slices.Contains(variable.scopes, in):
		v.fault(at, "${%s}%s has a value %s", name, through, variable.where)
	case isPart(name) && dotted:
		v.path(at, rest)
	}
}

// sample fills in a string's variables before the run: the profile's own by
// their values, and the rest by a stand-in.
func (v *validator) sample(s, standIn string) string {
	return reference.ReplaceAllStringFunc(s, func(found string) string {
		name, _ := variableName(found)
		switch value := v.Vars[name]; {
		case found == "$$":
			return "$"
		case value == "" || len(value) > longestSample || strings.Contains(value, "$"):
			return standIn
		default:
			return value
		}
	})
}

const longestSample = 200
