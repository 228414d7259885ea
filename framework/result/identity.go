package result

import (
	"cmp"
	"strconv"
	"strings"
)

// The suites, each the first part of its checks' IDs.
const (
	PreserveSuite  = "preserve"
	FutureSuite    = "future"
	BehaviourSuite = "behaviour"
	RolloutSuite   = "rollout"
	UpgradeSuite   = "upgrade"
)

// SuiteOf gives the suite of a check.
func SuiteOf(check string) string {
	suite, _, _ := strings.Cut(check, ".")
	return suite
}

// IsOfTodaysFields says that a check fails by the loss of a field that a real server stores.
func IsOfTodaysFields(check string) bool {
	return SuiteOf(check) == PreserveSuite || SuiteOf(check) == RolloutSuite
}

// Target tells the clusters of a report apart.
type Target struct {
	K8s, Backend, Gates string
}

// Target is the cluster that gave the result.
func (i Identity) Target() Target { return Target{i.K8s, i.Backend, i.Gates} }

// Target is what the cluster's results carry.
func (c Cluster) Target() Target { return Target{c.K8s, c.Backend, c.Gates} }

// cluster is nil if the report lacks the target.
func (r *Report) cluster(target Target) *Cluster {
	for i := range r.Clusters {
		if r.Clusters[i].Target() == target {
			return &r.Clusters[i]
		}
	}
	return nil
}

// Is says that the cluster ran a version: 1.30.3 is 1.30 too.
func (c Cluster) Is(version string) bool {
	return c.K8s == version || strings.HasPrefix(c.K8s, version+".") || c.ServerVersion == "v"+version
}

// APIServerOnly says that the cluster had no controllers and no nodes.
func (c Cluster) APIServerOnly() bool { return c.Backend == "apiserver" }

func (t Target) String() string {
	return t.K8s + " (" + t.Backend + ", gates " + t.Gates + ")"
}

func (t Target) compare(other Target) int {
	if t == other {
		return 0
	}
	return cmp.Or(
		strings.Compare(t.Backend, other.Backend),
		strings.Compare(t.Gates, other.Gates),
		CompareVersions(t.K8s, other.K8s),
	)
}

func (i *Identity) compare(other *Identity) int {
	if i.Check != other.Check {
		return strings.Compare(i.Check, other.Check)
	}
	if order := i.Target().compare(other.Target()); order != 0 {
		return order
	}
	return cmp.Or(
		strings.Compare(i.Kind, other.Kind),
		strings.Compare(i.Variant, other.Variant),
		strings.Compare(i.Case, other.Case),
	)
}

// Minor gives 30 for 1.30, 1.30.3 and v0.30, and 0 for anything else. It does
// not depend on the versions that this build supports: reports outlive those.
func Minor(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits, _, _ := strings.Cut(rest, ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

// CompareVersions orders Kubernetes versions, or library versions, by number.
func CompareVersions(a, b string) int {
	return cmp.Or(cmp.Compare(Minor(a), Minor(b)), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
