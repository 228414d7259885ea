package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Verdict says whether a CRD takes every field of the parts that it embeds.
type Verdict string

// The verdicts, worst first.
const (
	Fail         Verdict = "fail"         // it prunes or refuses what the version stores as it ships
	Inconclusive Verdict = "inconclusive" // its schema could not be read
	Warn         Verdict = "warn"         // only what needs a feature gate
	Pass         Verdict = "pass"
)

// A CRD is one served version of a custom resource.
type CRD struct {
	Target  string  `json:"target"`
	Name    string  `json:"name"`
	Version string  `json:"version,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Why explains an inconclusive verdict.
	Why string `json:"why,omitempty"`
	// OldestAPI and NewestAPI bound the k8s.io/api that the schema seems to come from. Either may be open.
	OldestAPI string `json:"oldestAPI,omitempty"`
	NewestAPI string `json:"newestAPI,omitempty"`
	// EnoughAPI is the first k8s.io/api that has all of Fields.
	EnoughAPI string     `json:"enoughAPI,omitempty"`
	Parts     []Part     `json:"parts,omitempty"`
	Fields    []CRDField `json:"fields,omitempty"`
}

// A Part is a place in a custom resource that holds something of Kubernetes' own.
type Part struct {
	At string `json:"at"`
	// Kind is empty for a part of the pod, whose Path starts with "pod.".
	Kind string `json:"kind,omitempty"`
	Path string `json:"path"`
}

// A CRDField is lost, which is to say pruned, or has a Value that is refused.
type CRDField struct {
	// At is its place in the custom resource.
	At string `json:"at"`
	Field
	Value string `json:"value,omitempty"`
}

// judgeCRD gives a row for each served version.
func judgeCRD(target string, object *unstructured.Unstructured, minor int) (rows []CRD) {
	versions, err := crd.Versions(object)
	if err != nil {
		return []CRD{{Target: target, Name: object.GetName(), Verdict: Inconclusive, Why: err.Error()}}
	}
	for _, version := range versions {
		row, parts := CRD{Target: target, Name: object.GetName(), Version: version.Version, Verdict: Pass}, version.Parts()
		row.OldestAPI, row.NewestAPI = librariesOf(parts)
		enough := 0
		for _, part := range parts {
			row.Parts = append(row.Parts, Part{part.At.String(), part.Kind, part.Path})
			for _, gap := range part.Gaps {
				if gap.ExistsOn(minor) {
					row.add(gap, minor)
					enough = max(enough, firstLibraryWith(gap))
				}
			}
		}
		if enough > result.Minor(row.OldestAPI) {
			row.EnoughAPI = libraryName(enough)
		}
		slices.SortStableFunc(row.Fields, worseCRDField)
		rows = append(rows, row)
	}
	return rows
}

func (c *CRD) add(gap crd.Gap, minor int) {
	field := fieldOn(minor, gap.Field)
	if gap.Value != "" {
		field.Effect = Refused
	}
	c.Fields = append(c.Fields, CRDField{gap.At.String(), field, gap.Value})
	if field.condition() == "" {
		c.Verdict = Fail
	} else if c.Verdict == Pass {
		c.Verdict = Warn
	}
}

// firstLibraryWith gives the minor of k8s.io/api that closes a gap. For an enum value it uses the
// first server that accepts it, since the catalogue's library is that of the field.
func firstLibraryWith(gap crd.Gap) int {
	if gap.Value != "" {
		return cmp.Or(gap.GatedSince, gap.Since)
	}
	return result.Minor(gap.Library)
}

// librariesOf gives the range of k8s.io/api that could have generated all the parts. Both ends are empty if there is none.
func librariesOf(parts []crd.Part) (oldestAPI, newestAPI string) {
	oldest, newest := 0, 0
	for _, part := range parts {
		oldest = max(oldest, part.Oldest)
		if part.Newest != 0 && (newest == 0 || part.Newest < newest) {
			newest = part.Newest
		}
	}
	if newest != 0 && oldest > newest {
		return "", ""
	}
	if oldest > catalogue.OldestLibrary {
		oldestAPI = libraryName(oldest)
	}
	if newest != 0 {
		newestAPI = libraryName(newest)
	}
	return oldestAPI, newestAPI
}

func libraryName(minor int) string { return fmt.Sprintf("v0.%d", minor) }

// addCRDs passes over a copy that says nothing new, as a folder often has several.
func (t *targets) addCRDs(rows []CRD) {
	for _, row := range rows {
		if !slices.ContainsFunc(t.crds, func(other CRD) bool { return reflect.DeepEqual(row, other) }) {
			t.crds = append(t.crds, row)
		}
	}
}

func worseCRD(a, b CRD) int {
	order := []Verdict{Fail, Inconclusive, Warn, Pass}
	return cmp.Compare(slices.Index(order, a.Verdict), slices.Index(order, b.Verdict))
}
