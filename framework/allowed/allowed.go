// Package allowed compares what a tool's own RBAC and webhook rules allow with what it was seen to do.
package allowed

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
)

// Seen is one thing that the tool did. It has a Verb or an Operation.
type Seen struct {
	Resource    schema.GroupResource
	Subresource string
	// Verb is that of a request by the tool: create, update, patch or delete.
	Verb string
	// Operation is that of a call to its webhook: CREATE or UPDATE.
	Operation string
}

// Relevant says whether a manifest holds RBAC or webhook rules that Unexercised reads.
func Relevant(object map[string]any) bool {
	p := permissionsIn(object)
	return len(p.rules)+len(p.webhooks) > 0
}

// Unexercised tells, in short phrases, which writes and webhook operations on
// the kinds of fixtures the manifests allow, and the tool was not seen to use.
func Unexercised(manifests []map[string]any, seen []Seen) []string {
	p := permissionsIn(manifests...)
	unused := map[string][]target{}
	for _, t := range targets() {
		for _, a := range actions {
			if t.subresource != "" && a.creates {
				continue
			}
			if verbs := a.allowedOn(t, p); len(verbs) > 0 && !a.seenOn(t, seen) {
				lead := a.phrase(verbs)
				unused[lead] = append(unused[lead], t)
			}
		}
	}
	var phrases []string
	for _, lead := range slices.Sorted(maps.Keys(unused)) {
		phrases = append(phrases, lead+" "+strings.Join(names(unused[lead]), ", "))
	}
	return phrases
}

// MayAdmit says whether the webhook rules in the manifests cover an operation on one of these kinds. With no rules, it is true.
func MayAdmit(manifests []map[string]any, operation string, kinds []string) bool {
	p := permissionsIn(manifests...)
	return len(p.webhooks) == 0 || slices.ContainsFunc(kinds, func(name string) bool {
		kind, known := fixtures.KindNamed(name)
		if !known {
			return p.nameOperation(operation) // only the server knows a custom kind's resource
		}
		return p.admitOperation(operation, target{resource: kind.GVR, clusterScoped: kind.ClusterScoped})
	})
}

// An action counts as exercised once any of its verbs was seen.
type action struct {
	verbs            []string
	webhook, creates bool
}

var actions = []action{
	{verbs: []string{"create"}, creates: true},
	// These count as one: generated roles grant both, even if the tool uses only one.
	{verbs: []string{"update", "patch"}},
	{verbs: []string{"CREATE"}, webhook: true, creates: true},
	{verbs: []string{"UPDATE"}, webhook: true},
}

func (a action) allowedOn(t target, p permissions) []string {
	allows := p.allowVerb
	if a.webhook {
		allows = p.admitOperation
	}
	return slices.DeleteFunc(slices.Clone(a.verbs), func(verb string) bool { return !allows(verb, t) })
}

func (a action) seenOn(t target, seen []Seen) bool {
	return slices.ContainsFunc(seen, func(s Seen) bool {
		return s.Resource == t.resource.GroupResource() && s.Subresource == t.subresource &&
			(slices.Contains(a.verbs, s.Verb) || slices.Contains(a.verbs, s.Operation))
	})
}

func (a action) phrase(verbs []string) string {
	if a.webhook {
		return "webhook: " + verbs[0] + " of"
	}
	return strings.Join(verbs, " or ")
}
