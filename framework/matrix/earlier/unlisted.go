package earlier

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/framework/result"
)

// saveTime allows for the files that are saved along with report.json, or copied with it.
const saveTime = 5 * time.Second

// What releases without a list put in a cluster's folder, besides the evidence that results name.
var (
	clusterFile = regexp.MustCompile(`^((etcd|kube-apiserver|kind|worker|tool(-future|-swap|-swap-old|-old|-pods)?)\.log|` +
		`evidence/request-[0-9a-f]{12}\.json|kind/(kind-version\.txt|\w+-info\.txt|[^/]+-control-plane/.+))$`)
	clusterSubfolder = regexp.MustCompile(`^(evidence|kind|kind/[^/]+-control-plane(/.+)?)$`)
)

// wroteUnlisted is wrote for a folder without a list: report.json must account for the file, and be no older than it.
func (f folder) wroteUnlisted(name, fingerprint string) bool {
	top, inner, _ := strings.Cut(name, "/")
	ofCluster := slices.ContainsFunc(f.report.Clusters, func(cluster result.Cluster) bool { return cluster.Dir == top })
	switch {
	case fingerprint == ofSpecial:
		return false
	case fingerprint == ofFolder:
		return ofCluster && (inner == "" || clusterSubfolder.MatchString(inner))
	case name == result.FileName || f.rendersAs(name, fingerprint):
		return true
	case name == f.report.Profile.File:
		// A profile without secrets equals its copy. If no rendering lies beside report.json, take it for the user's original.
		return fingerprint == f.report.Profile.Digest && f.hasRenderings()
	case f.isNewerThanReport(name):
		return false
	case ofCluster:
		return clusterFile.MatchString(inner) || f.isEvidence(name)
	}
	return looksRendered(contentOf(f.path(name)), savedFormats[name])
}

func (f folder) hasRenderings() bool {
	for name := range savedFormats {
		if !isFile(f.path(name)) {
			return false
		}
	}
	return true
}

func (f folder) isNewerThanReport(name string) bool {
	file, fileErr := os.Lstat(f.path(name))
	saved, savedErr := os.Lstat(f.path(result.FileName))
	return fileErr != nil || savedErr != nil || file.ModTime().Sub(saved.ModTime()) > saveTime
}

func (f folder) isEvidence(name string) bool {
	return slices.ContainsFunc(f.report.Results, func(r result.Result) bool {
		return r.Diagnosis != nil && (r.Diagnosis.Manifest == name || r.Diagnosis.RequestFile == name)
	})
}
