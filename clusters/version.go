package clusters

import (
	"cmp"
	"fmt"
)

// The minors of Kubernetes 1.x that the catalogue was measured on. A newer one can be tested too.
const (
	OldestMinor = 23
	NewestMinor = 37
	// LastDefaultMinor is the newest minor that is tested by default. It is fixed, so that a new
	// release of kubeskew does not change what a user's CI tests.
	LastDefaultMinor = 34
)

// Version is a Kubernetes 1.x minor, or one patch release of it.
type Version struct {
	Minor int
	// Patch counts only when Exact is set.
	Patch int
	Exact bool
}

// String gives 1.30, or 1.30.3 for an exact version.
func (v Version) String() string {
	if v.Exact {
		return fmt.Sprintf("1.%d.%d", v.Minor, v.Patch)
	}
	return fmt.Sprintf("1.%d", v.Minor)
}

// IsUnmeasured says that v is newer than the catalogue, and than every pin.
func (v Version) IsUnmeasured() bool { return v.Minor > NewestMinor }

// AllVersions lists the minors of the catalogue, oldest first.
func AllVersions() []Version { return minors(OldestMinor, NewestMinor) }

// DefaultVersions lists the minors of a run that names none, oldest first.
func DefaultVersions() []Version { return minors(OldestMinor, LastDefaultMinor) }

func minors(first, last int) []Version {
	var versions []Version
	for minor := first; minor <= last; minor++ {
		versions = append(versions, Version{Minor: minor})
	}
	return versions
}

// Compare orders versions oldest first, a minor before its patch releases.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.patchRank(), other.patchRank()))
}

func (v Version) patchRank() int {
	if !v.Exact {
		return -1
	}
	return v.Patch
}

// Admits says whether a release is one that v asks for.
func (v Version) Admits(release Version) bool {
	return v.Minor == release.Minor && (!v.Exact || v == release)
}
