package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// longestSample is how much of a sample, as text, is copied for one field.
const longestSample = 120

// A resource is a custom resource that the repository defines.
type resource struct {
	crd.Version
	definition object
	// sample is the simplest that the repository has; it may be nil.
	sample map[string]any
	// samples counts them.
	samples int
}

// resources lists each once, however many copies of its CRD there are.
func (r *repository) resources() (all []resource) {
	for _, definition := range r.objects(func(o object) bool { return len(versionsOf(o)) > 0 }) {
		if !slices.ContainsFunc(all, func(other resource) bool { return other.definition.GetName() == definition.GetName() }) {
			all = append(all, r.resource(definition))
		}
	}
	return all
}

func (r *repository) resource(definition object) resource {
	version, _ := storedVersion(definition)
	isSample := func(o object) bool {
		return o.GroupVersionKind() == version.GroupVersionKind && o.Object["spec"] != nil
	}
	samples := append(r.objectsIn(true, isSample), r.objectsIn(false, isSample)...)
	found := resource{Version: version, definition: definition, samples: len(samples)}
	if sample, exists := best(samples, func(o object) []int {
		// A patch, or a test of validation, lacks what is required.
		spec, _ := o.Object["spec"].(map[string]any)
		lacks := slices.ContainsFunc(required(version.Schema.Field("spec")), func(name string) bool { return spec[name] == nil })
		return []int{one(!lacks), -len(fmt.Sprint(spec))}
	}); exists {
		found.sample = sample.Object
	}
	return found
}

// with makes a resource that has these values, by path, and what else its schema requires.
func (r resource) with(values []slot) profile.Object {
	made := profile.Object{}
	for _, value := range values {
		made = put(made, value.at, value.value).(profile.Object)
	}
	made["apiVersion"], made["kind"] = literal(r.GroupVersion().String()), literal(r.Kind)
	return complete(made, r.Schema, r.sample).(profile.Object)
}

// put makes the maps on the way, and lists of one item.
func put(parent any, at fieldpath.Path, value any) any {
	switch {
	case len(at) == 0:
		return value
	case at[0].Kind == fieldpath.AnyStep:
		items, _ := parent.([]any)
		return []any{put(append(items, nil)[0], at[1:], value)}
	}
	fields, isMap := parent.(profile.Object)
	if !isMap {
		fields = profile.Object{}
	}
	key := literal(at[0].Name).(string)
	if key == "*" {
		key = "main"
	}
	fields[key] = put(fields[key], at[1:], value)
	return fields
}

// required lists the required fields that have no default. Of oneOf or anyOf, it takes the first alternative.
func required(schema crd.Schema) []string {
	names := slices.Concat(valuesAt[string](schema, "required[*]"), valuesAt[string](schema, "*Of[0].required[*]"))
	return slices.DeleteFunc(names, func(name string) bool {
		return schema.Field(name)["default"] != nil || name == "metadata"
	})
}

// complete adds the required fields to a value, at every depth.
func complete(value any, schema crd.Schema, sample any) any {
	switch value := value.(type) {
	case []any:
		items, _ := sample.([]any)
		return []any{complete(value[0], schema.Items(), append(items, nil)[0])}
	case profile.Object:
		sampled, _ := sample.(map[string]any)
		for name, inner := range value {
			field := schema.Field(name)
			if field == nil {
				field = schema.Values()
			}
			value[name] = complete(inner, field, sampled[name])
		}
		for _, name := range required(schema) {
			if value[name] == nil {
				value[literal(name).(string)] = invent(name, schema.Field(name), sampled[name])
			}
		}
	}
	return value
}

// invent gives a required field the sample's value or, failing that, the plainest that its schema allows.
func invent(name string, schema crd.Schema, sample any) any {
	members := valuesAt[any](schema, "enum[*]")
	switch {
	case name == "selector" && schema.Field("matchLabels") != nil:
		return selector()
	case sample != nil && len(fmt.Sprint(sample)) <= longestSample:
		return literal(sample)
	case len(members) > 0:
		return literal(members[0])
	case schema["type"] == "object":
		return complete(profile.Object{}, schema, sample)
	case schema["type"] == "array":
		items, _ := sample.([]any)
		return []any{invent(name, schema.Items(), append(items, nil)[0])}
	case schema["type"] == "boolean":
		return false
	case schema["type"] == "integer" || schema["type"] == "number" || schema["x-kubernetes-int-or-string"] == true:
		return slices.Max(append(valuesAt[int64](schema, "minimum"), 1))
	}
	if pattern, err := regexp.Compile(strings.Join(valuesAt[string](schema, "pattern"), "")); err == nil && !pattern.MatchString("a-1") {
		if at := slices.IndexFunc(usualTexts, pattern.MatchString); at >= 0 {
			return usualTexts[at]
		}
	}
	return "${case}"
}

// usualTexts are tried where a pattern refuses a name.
var usualTexts = []string{"example", "1m", "1", "1Gi", "1.0.0", "v1.0.0", "/", "http://127.0.0.1"}

// selector picks a fixture's pods.
func selector() profile.Object {
	return profile.Object{"matchLabels": profile.Object{"app": "${case}"}}
}

// literal keeps what comes from the repository from being read as a variable.
func literal(value any) any {
	return fieldpath.MapNamesAndStrings(value, strings.NewReplacer("$", "$$").Replace)
}

var targetName = regexp.MustCompile(`(?i)^(\w*target|workload)(ref)?$`)

// target is where the resource names a workload to act on, with the kinds that it may name, if it says.
func (r resource) target() (values []slot, kinds []string) {
	spec := r.Schema.Field("spec")
	for _, name := range spec.Names() {
		reference := spec.Field(name)
		if !targetName.MatchString(name) || reference.Field("kind") == nil || reference.Field("name") == nil {
			continue
		}
		fields := profile.Object{"kind": "${kind}", "name": "${case}"}
		if reference.Field("apiVersion") != nil {
			fields["apiVersion"] = "${fixture.apiVersion}"
		}
		return []slot{
			{at: fieldpath.Fields("metadata", "name"), value: "${case}"}, {at: fieldpath.Fields("spec", name), value: fields},
		}, valuesAt[string](reference.Field("kind"), "enum[*]")
	}
	return nil, nil
}

// scalingStep changes the resource's size each time that it runs. It is nil if there is no size.
func (r resource) scalingStep() profile.Object {
	for _, name := range []string{"replicas", "size"} {
		if field := r.Schema.Field("spec").Field(name); field["type"] == "integer" {
			least := slices.Max(append(valuesAt[int64](field, "minimum"), 1))
			// A patch step cannot do sums.
			patch := fmt.Sprintf(`'{"spec": {%q: '$$((%d + ${attempt} %% 2))'}}'`, name, least)
			target := r.Plural + "." + r.Group + "/${case}"
			return profile.Object{"exec": []any{"sh", "-c", `kubectl patch "$$0" --type=merge -p ` + patch, target}}
		}
	}
	return nil
}

// likeness says how much the resource seems to be the tool's main one.
func (r resource) likeness(tool string) []int {
	return []int{one(!r.ClusterScoped), one(strings.Contains(tool, strings.ToLower(r.Kind))), r.samples}
}
