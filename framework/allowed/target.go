package allowed

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
)

// A target is a resource of a fixture's kind, or one of its subresources.
type target struct {
	resource      schema.GroupVersionResource
	subresource   string
	clusterScoped bool
}

func targets() (all []target) {
	for _, kind := range fixtures.Kinds() {
		for _, subresource := range append([]string{"", "status"}, kind.Subresources...) {
			all = append(all, target{kind.GVR, subresource, kind.ClusterScoped})
		}
	}
	return all
}

func (t target) String() string {
	return strings.TrimSuffix(t.resource.Resource+"/"+t.subresource, "/")
}

// names sorts the resources before the subresources, and writes */status for the status of every kind.
func names(some []target) []string {
	having := func(list []target, subresource string) (n int) {
		for _, t := range list {
			if t.subresource == subresource {
				n++
			}
		}
		return n
	}
	var whole, parts []string
	for _, t := range some {
		switch n := having(some, t.subresource); {
		case t.subresource == "":
			whole = append(whole, t.String())
		case n > 1 && n == having(targets(), t.subresource):
			parts = append(parts, "*/"+t.subresource)
		default:
			parts = append(parts, t.String())
		}
	}
	slices.Sort(whole)
	slices.Sort(parts)
	return append(whole, slices.Compact(parts)...)
}
