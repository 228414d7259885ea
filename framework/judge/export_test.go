package judge

import (
	"slices"
	"testing"
)

// ExemptionNames lists those of changes and of rejections.
func ExemptionNames() []string {
	return slices.Concat(namesOf(changeExemptions), namesOf(harmlessRejections), namesOf(blamelessRejections))
}

func namesOf[S any](exemptions []exemption[S]) (names []string) {
	for _, e := range exemptions {
		names = append(names, e.name)
	}
	return names
}

// DropExemption takes one away until the end of a test, which must not be parallel.
func DropExemption(t *testing.T, name string) {
	dropFrom(t, &changeExemptions, name)
	dropFrom(t, &harmlessRejections, name)
	dropFrom(t, &blamelessRejections, name)
}

func dropFrom[S any](t *testing.T, exemptions *[]exemption[S], name string) {
	all := *exemptions
	t.Cleanup(func() { *exemptions = all })
	*exemptions = slices.DeleteFunc(slices.Clone(all), func(e exemption[S]) bool { return e.name == name })
}
