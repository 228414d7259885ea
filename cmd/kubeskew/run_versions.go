package main

import (
	"fmt"
	"io"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/report"
)

// versions is nil without --k8s.
func (f *runFlags) versions() ([]clusters.Version, error) {
	if !f.cmd.Flags().Changed("k8s") {
		return nil, nil
	}
	versions, err := clusters.ParseRunVersions(f.k8s)
	if err != nil {
		return nil, fmt.Errorf("--k8s: %w", err)
	}
	return versions, nil
}

// tellOfNewerVersions tells a user who named no versions that the default leaves out the newest.
func tellOfNewerVersions(w io.Writer) {
	fmt.Fprintf(w, "The default is Kubernetes 1.%d-1.%d. There are newer versions: --k8s all goes up to 1.%d, and --k8s latest is that one alone.\n",
		clusters.OldestMinor, clusters.LastDefaultMinor, clusters.NewestMinor)
}

func tellOfUnclaimed(w io.Writer, claim profile.Claim, versions []clusters.Version) {
	var unclaimed []string
	for _, version := range versions {
		if !claim.Covers(version) {
			unclaimed = append(unclaimed, clusters.Version{Minor: version.Minor}.String())
		}
	}
	if len(unclaimed) > 0 {
		fmt.Fprintf(w, "The profile claims Kubernetes %s; testing %s all the same.\n", display.Line(claim.String()), report.VersionRanges(unclaimed))
	}
}
