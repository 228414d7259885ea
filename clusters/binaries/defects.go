package binaries

import "github.com/kubeskew/kubeskew/clusters"

// defects lists, by minor, the server bugs that our fixtures run into, and the patch release that fixed each.
var defects = map[int]struct {
	mendedIn int
	what     string
}{
	32: {3, "panics on an update of a container that has postStart.sleep and no preStop.sleep, unless the gate PodLifecycleSleepActionAllowZero is on"},
}

// passedOver returns the defect for which a release is skipped, or "". A user who asks for an exact release still gets it.
func passedOver(release, asked clusters.Version) string {
	if defect := defects[release.Minor]; !asked.Exact && release.Exact && release.Patch < defect.mendedIn {
		return defect.what
	}
	return ""
}
