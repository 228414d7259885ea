package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// differ says how two reports did not test the same thing, if so.
func differ(a, b *Report) string {
	for _, pair := range []struct {
		what, a, b string
		// The value may be empty: it is read from a local binary, but not from an image.
		mayBeUnknown bool
	}{
		{"tools", a.Tool.Name, b.Tool.Name, false},
		{"tool builds", a.Tool.Version, b.Tool.Version, true},
		{"tool builds", a.Tool.Library, b.Tool.Library, true},
		{"profiles", a.Profile.Digest, b.Profile.Digest, false},
		{"catalogues", a.Suite.CatalogueDigest, b.Suite.CatalogueDigest, false},
		{"versions of kubeskew", a.Suite.Version, b.Suite.Version, false},
		{"rules", fmt.Sprint(a.Rules), fmt.Sprint(b.Rules), false},
		{"values of --checks", a.Options.Checks, b.Options.Checks, false},
		{"values of --kinds", strings.Join(a.Options.Kinds, ","), strings.Join(b.Options.Kinds, ","), false},
		{"values of --strict", fmt.Sprint(a.Options.Strict), fmt.Sprint(b.Options.Strict), false},
	} {
		if pair.a != pair.b && (!pair.mayBeUnknown || pair.a != "" && pair.b != "") {
			return fmt.Sprintf("they are from different %s (%q and %q)", pair.what, pair.a, pair.b)
		}
	}
	return differInArtifacts(a.Tool.Artifacts, b.Tool.Artifacts)
}

// differInArtifacts allows that one shard ran a local binary and the other an
// image, each with files of its own. What both have must be the same.
func differInArtifacts(a, b []Artifact) string {
	const format = "they are from different tool builds (%s %s and %s)"
	inA, inB := idsByKind(a), idsByKind(b)
	sameWay := (inA["image"] == "") == (inB["image"] == "")
	for _, kind := range slices.Sorted(maps.Keys(inA)) {
		isProgram := kind == "binary" || kind == "wrapper" || kind == "image"
		if (sameWay || isProgram) && inB[kind] != "" && inA[kind] != inB[kind] {
			return fmt.Sprintf(format, kind, inA[kind], inB[kind])
		}
	}
	for _, x := range a {
		for _, y := range b {
			if x.Kind == y.Kind && x.Name == y.Name && inA[x.Kind] != inB[y.Kind] && x.Digest != y.Digest {
				return fmt.Sprintf(format, x.Name, x.Digest, y.Digest)
			}
		}
	}
	return ""
}

// id is the digest, or the name of an image that is not pinned.
func (a Artifact) id() string { return cmp.Or(a.Digest, a.Name) }

func idsByKind(artifacts []Artifact) map[string]string {
	joined := map[string]string{}
	byID := func(a, b Artifact) int { return strings.Compare(a.id(), b.id()) }
	for _, artifact := range slices.SortedFunc(slices.Values(artifacts), byID) {
		joined[artifact.Kind] = strings.TrimSpace(joined[artifact.Kind] + " " + artifact.id())
	}
	return joined
}

// ArtifactsOn gives what made up the tool on one cluster.
func (r *Report) ArtifactsOn(cluster *Cluster) []Artifact {
	if cluster.Shard != nil {
		return cluster.Shard.Artifacts
	}
	return r.Tool.Artifacts
}

// OtherInputs tells, in a line each, how what a later report tested differs from what an earlier one did.
func OtherInputs(earlier, later *Report) (lines []string) {
	if earlier.Profile.Digest != later.Profile.Digest {
		lines = append(lines, "the profile")
	}
	if earlier.Suite.CatalogueDigest != later.Suite.CatalogueDigest {
		lines = append(lines, "kubeskew's catalogue of checks")
	}
	before, after := idsByKind(slices.Concat(earlier.Tool.Artifacts, earlier.Inputs)), idsByKind(slices.Concat(later.Tool.Artifacts, later.Inputs))
	for _, sort := range [][2]string{
		{"binary", "the tool's binary"}, {"image", "the tool's image"}, {"wrapper", "the program that starts the tool"}, {"manifests", "the manifests"},
		{"values", "the chart's values"}, {"file", "the files that the command names"}, {"samples", "the samples or --fixtures"},
	} {
		if before[sort[0]] != after[sort[0]] {
			lines = append(lines, sort[1])
		}
	}
	return lines
}
