// Package access tells what a pod may do to workloads and Services, from the RBAC and the webhook configurations around it.
package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
)

// Class is the most harmful way in which an add-on can meet an object.
type Class string

// The classes, worst first.
const (
	Whole     Class = "writes-whole" // it may create or update
	Admission Class = "admission"    // the server calls its webhook
	Unknown   Class = "unknown"
	Patch     Class = "patches"
	None      Class = "cannot-write"
)

// Classes lists them, worst first.
func Classes() []Class { return []Class{Whole, Admission, Unknown, Patch, None} }

// A Grant is one way to meet objects of one kind.
type Grant struct {
	Class Class  `json:"class"`
	Kind  string `json:"kind"`
	// How is a verb, or a sort of webhook.
	How string `json:"how"`
	// Namespace is empty for all, or if the manifests do not tell.
	Namespace string `json:"namespace,omitempty"`
	// Name is set if the grant is for one object.
	Name string `json:"name,omitempty"`
}

// Access is all that is known of what some pods may do.
type Access struct {
	Grants []Grant `json:"grants,omitempty"`
	// Gaps say why there may be more.
	Gaps []string `json:"gaps,omitempty"`
	// Own says that a binding or a webhook names these pods in particular, which tells an add-on from an application.
	Own bool `json:"-"`
	// Groups are the API groups that its roles name.
	Groups []string `json:"-"`
}

// Unseen is the access of a program for which there are no manifests.
func Unseen(why string) Access { return Access{Gaps: []string{why}} }

// With joins two, for a program that runs in several pods.
func (a Access) With(other Access) Access {
	grants := slices.SortedFunc(slices.Values(slices.Concat(a.Grants, other.Grants)), func(a, b Grant) int {
		return cmp.Or(Compare(a.Class, b.Class), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.How, b.How), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return Access{slices.Compact(grants), union(a.Gaps, other.Gaps), a.Own || other.Own, union(a.Groups, other.Groups)}
}

func union(some, others []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(some, others))))
}

// Compare puts the worse class first.
func Compare(a, b Class) int {
	return cmp.Compare(slices.Index(Classes(), a), slices.Index(Classes(), b))
}

// On leaves only the grants on the kinds that matter.
func (a Access) On(matters func(fixtures.Kind) bool) Access {
	a.Grants = slices.DeleteFunc(slices.Clone(a.Grants), func(g Grant) bool { return !matters(kindNamed(g.Kind)) })
	return a
}

// Class is the worst that is known, or that cannot be ruled out.
func (a Access) Class() Class {
	worst := None
	if len(a.Gaps) > 0 {
		worst = Unknown
	}
	for _, g := range a.Grants {
		worst = slices.MinFunc([]Class{worst, g.Class}, Compare)
	}
	return worst
}

// Reaches says that the pods may meet an object, or a copy of it. An empty namespace stands for any.
func (a Access) Reaches(kind, namespace, name string) bool {
	return len(a.Gaps) > 0 || slices.ContainsFunc(a.Grants, func(g Grant) bool {
		return g.Kind == kind && mayBeSame(g.Namespace, namespace) && (g.Name == "" || g.Name == name)
	})
}

// MakesPodsFrom says that the pods may be the operator of an API group: they have rights in it, and may write a workload.
func (a Access) MakesPodsFrom(group, namespace string) bool {
	writesWorkload := slices.ContainsFunc(a.Grants, func(g Grant) bool {
		return g.Class != Admission && kindNamed(g.Kind).HasPod && mayBeSame(g.Namespace, namespace)
	})
	return writesWorkload && (slices.Contains(a.Groups, group) || slices.Contains(a.Groups, "*"))
}

// LessCreating drops the grants to create, which leaves what the pods may do to objects that others made.
func (a Access) LessCreating() Access {
	a.Grants = slices.DeleteFunc(slices.Clone(a.Grants), func(g Grant) bool { return g.How == "create" })
	return a
}

// mayBeSame allows for manifests that get their namespace when they are applied.
func mayBeSame(a, b string) bool {
	isOpen := func(namespace string) bool { return namespace == "" || strings.ContainsAny(namespace, "${") }
	return a == b || isOpen(a) || isOpen(b)
}

func kindNamed(name string) fixtures.Kind {
	kind, _ := fixtures.KindNamed(name) // grants are made from the known kinds
	return kind
}
