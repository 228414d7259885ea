package certificate

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// Build is the tool that a customer holds.
type Build struct {
	name, digest string
	kinds        []string
}

// Binary is the build in a file.
func Binary(path string) (*Build, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	digest, err := digestOf(file)
	return &Build{path, digest, fileKinds}, err
}

// Image is the build with a digest, given alone or at the end of a reference.
func Image(reference string) (*Build, error) {
	digest := strings.ToLower(reference[strings.LastIndex(reference, "@")+1:])
	if !regexp.MustCompile(`^sha256:[0-9a-f]{64}$`).MatchString(digest) {
		return nil, fmt.Errorf("%q is not an image's digest: give sha256:HEX or NAME@sha256:HEX, as a tag can be moved", reference)
	}
	return &Build{"the image", digest, imageKinds}, nil
}

// LevelsOf gives the level on each cluster where the build was tested. In a
// merged report, a binary's results do not vouch for an image.
func (c Certificate) LevelsOf(build Build) ([]result.Conformance, error) {
	levels := slices.DeleteFunc(c.Report.Conformance(), func(level result.Conformance) bool {
		return !slices.ContainsFunc(c.Report.ArtifactsOn(level.Cluster), func(a result.Artifact) bool {
			return a.Digest == build.digest && slices.Contains(build.kinds, a.Kind)
		})
	})
	if len(levels) == 0 {
		return nil, fmt.Errorf("%s is not the build that was tested: its digest is %s, and the certificate is for\n  %s",
			build.name, build.digest, strings.Join(c.artifactLines(), "\n  "))
	}
	return levels, nil
}

// RequireConformant fails unless each of the versions was tested, and is conformant wherever it was.
func RequireConformant(levels []result.Conformance, versions []string) error {
	var faults []string
	for _, version := range versions {
		on := slices.DeleteFunc(slices.Clone(levels), func(c result.Conformance) bool { return !c.Cluster.Is(version) })
		if level := result.Worst(on); len(on) == 0 {
			faults = append(faults, version+" was not tested")
		} else if level != result.Conformant {
			faults = append(faults, version+" is "+string(level))
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("the certificate is valid, but %s", strings.Join(faults, ", "))
	}
	return nil
}
