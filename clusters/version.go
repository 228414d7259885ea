package clusters

import "fmt"

// The minors of Kubernetes 1.x that kubeskew supports.
const (
	OldestMinor = 23
	NewestMinor = 37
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
