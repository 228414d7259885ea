package buildinfo

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// firstTagged is when k8s.io/api got version tags, with Kubernetes 1.17.
var firstTagged = time.Date(2019, time.December, 9, 0, 0, 0, 0, time.UTC)

const (
	firstTaggedMinor = 17
	// Patch releases of the two minors before it were tagged later.
	oldestTaggedMinor = 15
)

// UsesAPI says whether the program is known to use k8s.io/api, at whatever version.
func (i Info) UsesAPI() bool { return i.API != "" || i.APIReplacement != "" }

// unfinished matches the versions at which fields are still being added.
var unfinished = regexp.MustCompile(`^v\d\.\d+\.0-(alpha|beta|0\.)`)

// APIMinor is the newest Kubernetes minor of which a version of k8s.io/api has
// every field: 28 for v0.28.4, and 16 for anything older than the first tag.
// It is false if the version does not tell.
func APIMinor(version string) (int, bool) {
	if module.IsPseudoVersion(version) && strings.HasPrefix(version, "v0.0.0-") {
		committed, err := module.PseudoVersionTime(version)
		// The zero time marks a requirement that only a replace directive satisfies.
		if err != nil || committed.IsZero() || !committed.Before(firstTagged) {
			return 0, false
		}
		return firstTaggedMinor - 1, true
	}
	// Forks that live in a copy of Kubernetes are tagged like it: v1.30.3-x.
	major, minorText, _ := strings.Cut(semver.MajorMinor(version), ".")
	minor, err := strconv.Atoi(minorText)
	if err != nil || (major != "v0" && major != "v1") || minor < oldestTaggedMinor {
		return 0, false
	}
	if unfinished.MatchString(version) {
		minor--
	}
	return minor, true
}
