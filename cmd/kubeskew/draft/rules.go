package draft

import (
	"maps"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

// allows reads a rule of a role or of a webhook, where * is anything.
func allows(rule map[string]any, key string, words ...string) bool {
	return slices.ContainsFunc(valuesAt[string](rule, key+"[*]"), func(word string) bool {
		return word == "*" || word == "*/*" || slices.Contains(words, word)
	})
}

func covers(rule map[string]any, group, resource string) bool {
	return allows(rule, "apiGroups", group) && allows(rule, "resources", resource)
}

// kindsIn lists the kinds of fixture that some rule covers. Workloads, if there are any, are enough for a first profile.
func kindsIn(rules []map[string]any) []string {
	var workloads, others []string
	for _, kind := range fixtures.Kinds() {
		switch {
		case !slices.ContainsFunc(rules, func(rule map[string]any) bool { return covers(rule, kind.GVR.Group, kind.GVR.Resource) }):
		case kind.HasPod:
			workloads = append(workloads, kind.Name)
		default:
			others = append(others, kind.Name)
		}
	}
	if len(workloads) == 0 {
		return others
	}
	return workloads
}

// mayWrite lists the kinds on which the repository's roles allow one of the verbs.
func (r *repository) mayWrite(verbs ...string) []string {
	var rules []map[string]any
	for _, role := range r.objects(func(o object) bool { return o.GetKind() == "Role" || o.GetKind() == "ClusterRole" }) {
		rules = append(rules, valuesAt[map[string]any](role.Object, "rules[*]")...)
	}
	return kindsIn(slices.DeleteFunc(rules, func(rule map[string]any) bool { return !allows(rule, "verbs", verbs...) }))
}

// A webhook is one entry of a configuration.
type webhook struct {
	configuration object
	fields        map[string]any
	// rules are those for CREATE or UPDATE.
	rules []map[string]any
}

func (w webhook) mutates() bool { return w.configuration.GetKind() == "MutatingWebhookConfiguration" }

func webhooksIn(configurations []object) (all []webhook) {
	for _, configuration := range configurations {
		for _, fields := range valuesAt[map[string]any](configuration.Object, "webhooks[*]") {
			rules := slices.DeleteFunc(valuesAt[map[string]any](fields, "rules[*]"), func(rule map[string]any) bool {
				return !allows(rule, "operations", "CREATE", "UPDATE")
			})
			if hooks.IsConfiguration(configuration) && len(rules) > 0 {
				all = append(all, webhook{configuration, fields, rules})
			}
		}
	}
	return all
}

// labelsFor gives labels that one of the webhook's selectors picks. It is empty if an object needs none.
func (w webhook) labelsFor(selector string) profile.Object {
	labels := profile.Object{}
	for _, wanted := range valuesAt[map[string]any](w.fields, selector+".matchLabels") {
		maps.Copy(labels, wanted)
	}
	for _, term := range valuesAt[map[string]any](w.fields, selector+".matchExpressions[*]") {
		if key, _ := term["key"].(string); term["operator"] == "In" || term["operator"] == "Exists" {
			labels[key] = append(valuesAt[string](term, "values[*]"), "true")[0]
		}
	}
	// The server sets this one itself.
	delete(labels, "kubernetes.io/metadata.name")
	return literal(labels).(profile.Object)
}
