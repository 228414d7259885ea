package binaries

import (
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/clusters"
)

// A defect is a server's bug that our fixtures run into.
type defect struct {
	what string
	// fixedIn is the first patch release without the bug.
	fixedIn int
	// avoidedBy is a feature gate with which the server never reaches the bug.
	avoidedBy string
}

// defects are listed by minor.
var defects = map[int]defect{
	32: {
		what:      "panics on a container that has postStart.sleep and no preStop.sleep",
		fixedIn:   3,
		avoidedBy: "PodLifecycleSleepActionAllowZero",
	},
}

// avoidsDefect says that a server with these feature gates is safe from its minor's defect.
func avoidsDefect(version clusters.Version, gates []string) bool {
	return slices.Contains(gates, defects[version.Minor].avoidedBy)
}

// defaultRunRequest asks for the API server of a run with --gates all, which has the gate that avoids each defect.
func defaultRunRequest(version clusters.Version) request {
	return request{program: apiServer, version: version, avoidsDefect: true}
}

// defectOf returns the defect for which a release is skipped, or "".
// A user who asks for an exact release still gets it.
func (r request) defectOf(release clusters.Version) string {
	defect := defects[release.Minor]
	affected := r.program == apiServer && release.Exact && release.Patch < defect.fixedIn
	if !affected || r.version.Exact || r.avoidsDefect {
		return ""
	}
	return fmt.Sprintf("%s, unless the gate %s is on", defect.what, defect.avoidedBy)
}
