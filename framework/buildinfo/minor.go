package buildinfo

import (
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

// APIMinor is the newest Kubernetes minor of which the program's k8s.io/api has
// every field: 28 for v0.28.4, and 16 for anything older than the first tag.
// It is false if the version does not tell.
func (i Info) APIMinor() (int, bool) {
	if module.IsPseudoVersion(i.API) && strings.HasPrefix(i.API, "v0.0.0-") {
		committed, err := module.PseudoVersionTime(i.API)
		// The zero time marks a requirement that only a replace directive satisfies.
		return firstTaggedMinor - 1, err == nil && !committed.IsZero() && committed.Before(firstTagged)
	}
	// Forks that live in a copy of Kubernetes are tagged like it: v1.30.3-x.
	major, minorText, _ := strings.Cut(semver.MajorMinor(i.API), ".")
	minor, err := strconv.Atoi(minorText)
	if err != nil || (major != "v0" && major != "v1") || minor < oldestTaggedMinor {
		return 0, false
	}
	// Fields are still being added during the alphas and betas.
	if semver.Compare(i.API, semver.MajorMinor(i.API)+".0-rc") < 0 {
		minor--
	}
	return minor, true
}
