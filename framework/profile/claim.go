package profile

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
)

// A Claim is the Kubernetes versions that a tool says it supports, each item in the syntax of --k8s.
type Claim []string

// SetShorthand reads a Claim that is written as one string.
func (c *Claim) SetShorthand(text string) { *c = Claim{text} }

func (c Claim) String() string { return strings.Join(c, ",") }

// Versions is nil if there is no claim.
func (c Claim) Versions() []clusters.Version {
	versions, _ := clusters.ParseVersions(c.String()) // loading has checked them
	return versions
}

// Choose gives the versions of a run: those asked for, else those claimed, else the default ones.
func (c Claim) Choose(asked []clusters.Version) []clusters.Version {
	switch {
	case asked != nil:
		return asked
	case c != nil:
		return c.Versions()
	}
	return clusters.DefaultVersions()
}

// Covers says whether a minor is claimed. Where there is no claim, all are.
func (c Claim) Covers(version clusters.Version) bool {
	versions := c.Versions()
	return versions == nil || version.IsUnmeasured() && clusters.IsOpenEnded(c.String()) ||
		slices.ContainsFunc(versions, func(claimed clusters.Version) bool { return claimed.Minor == version.Minor })
}

func (v *validator) claim() {
	if v.K8s == nil {
		return
	}
	at := place{"k8s"}
	for i, item := range v.K8s {
		if _, err := clusters.ParseVersions(item); err != nil {
			v.fault(at.Item(i), "k8s: %v", err)
			return
		}
	}
	if _, err := clusters.ParseRunVersions(v.K8s.String()); err != nil {
		v.fault(at, "k8s: %v", err)
	}
}
