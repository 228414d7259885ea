package certificate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Build is the tool that a customer holds.
type Build struct {
	name, digest string
	isImage      bool
}

// Binary is the build in a file.
func Binary(path string) (*Build, error) {
	sum, err := digest.OfFile(path)
	return &Build{name: path, digest: sum}, err
}

// Image is the build with a digest, given alone or at the end of a reference.
func Image(reference string) (*Build, error) {
	sum := strings.ToLower(reference[strings.LastIndex(reference, "@")+1:])
	if !regexp.MustCompile(`^sha256:[0-9a-f]{64}$`).MatchString(sum) {
		return nil, fmt.Errorf("%q is not an image's digest: give sha256:HEX or NAME@sha256:HEX, as a tag can be moved", reference)
	}
	return &Build{name: "the image", digest: sum, isImage: true}, nil
}

// programs gives the artifacts whose digests identify the tool: its binaries and images or,
// if there are none, a wrapper and its files.
func programs(artifacts []result.Artifact) []result.Artifact {
	if builds := pinned(artifacts, "binary", "image"); len(builds) > 0 {
		return builds
	}
	return pinned(artifacts, "wrapper", "file")
}

func pinned(artifacts []result.Artifact, kinds ...string) []result.Artifact {
	return slices.DeleteFunc(slices.Clone(artifacts), func(a result.Artifact) bool { return a.Digest == "" || !slices.Contains(kinds, a.Kind) })
}

// BindsOnlyAWrapper says that, on one of the clusters, the tool could change without any digest changing.
func (c Certificate) BindsOnlyAWrapper(levels []result.Conformance) bool {
	return slices.ContainsFunc(levels, func(level result.Conformance) bool {
		return len(pinned(c.Report.ArtifactsOn(level.Cluster), "binary", "image")) == 0
	})
}

// LevelsOf gives the level on each cluster where the build was tested. In a
// merged report, a binary's results do not vouch for an image.
func (c Certificate) LevelsOf(build Build) ([]result.Conformance, error) {
	levels := slices.DeleteFunc(c.Report.Conformance(), func(level result.Conformance) bool {
		return !slices.ContainsFunc(programs(c.Report.ArtifactsOn(level.Cluster)), build.is)
	})
	if len(levels) == 0 {
		return nil, fmt.Errorf("%s is not the build that was tested: its digest is %s, and the certificate is for\n  %s",
			build.name, build.digest, strings.Join(c.artifactLines(), "\n  "))
	}
	return levels, nil
}

func (b Build) is(a result.Artifact) bool {
	return a.Digest == b.digest && (a.Kind == "image") == b.isImage
}

// SawRun says that kubeskew itself started the build, on each of the clusters.
func (c Certificate) SawRun(build Build, levels []result.Conformance) bool {
	return !slices.ContainsFunc(levels, func(level result.Conformance) bool {
		return !slices.ContainsFunc(programs(c.Report.ArtifactsOn(level.Cluster)), func(a result.Artifact) bool {
			return build.is(a) && !a.VendorsWord
		})
	})
}
