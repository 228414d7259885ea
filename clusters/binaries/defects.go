package binaries

import "github.com/kubeskew/kubeskew/clusters"

// defects are the releases that cannot serve our fixtures: those of a minor before a patch.
var defects = map[int]struct {
	mendedIn int
	what     string
}{
	32: {3, "panics on an update of a container that has postStart.sleep and no preStop.sleep, unless the gate PodLifecycleSleepActionAllowZero is on"},
}

// passedOver says why a release is not chosen for a version, or "" if it may be.
// Whoever names the very release gets it.
func passedOver(release, asked clusters.Version) string {
	if defect := defects[release.Minor]; !asked.Exact && release.Exact && release.Patch < defect.mendedIn {
		return defect.what
	}
	return ""
}
