package matrix

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/allowed"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

const profileCopy = "profile.yaml"

// SaveProfile copies the profile into the report's folder, and says what it leaves out.
func SaveProfile(p *plan.Plan, root string) (result.Profile, error) {
	about := result.Profile{Source: p.Profile.Source, File: profileCopy, Digest: digest.OfBytes(p.Profile.Raw)}
	for _, version := range p.Profile.K8s.Versions() {
		about.K8s = append(about.K8s, plan.Minor(version.Minor))
	}
	about.Kinds = p.KindNames()
	for _, variant := range p.Profile.Scenarios() {
		about.Owns = appendNew(about.Owns, variant.Owns...)
		for _, child := range variant.Children {
			about.Owns = appendNew(about.Owns, child.Owns...)
		}
		for _, condition := range variant.ActedWhen {
			about.Owns = appendNew(about.Owns, condition.Path)
		}
	}
	for _, kind := range fixtures.Workloads() {
		if !slices.Contains(about.Kinds, kind.Name) {
			about.KindsLeftOut = append(about.KindsLeftOut, kind.Name)
		}
	}
	about.KindsLeftOut = appendNew(about.KindsLeftOut, slices.DeleteFunc(p.WithAllKinds().KindNames(), p.RunsKind)...)
	about.Operations, about.OperationsLeftOut = webhookOperations(p, about.Kinds)
	about.KindsOutsideRules = kindsOutsideRules(p, slices.Concat(about.Kinds, about.KindsLeftOut))
	for _, variant := range slices.Insert(slices.Clone(p.Profile.Variants), 0, profile.Variant{Scenario: p.Profile.Scenario}) {
		for _, entry := range variant.Unsupported {
			what := cmp.Or(entry.Check, entry.Field)
			if len(entry.Kinds) > 0 {
				what += " on " + strings.Join(entry.Kinds, ", ")
			}
			if variant.Name != "" {
				what += " in " + variant.Name
			}
			about.Unsupported = append(about.Unsupported, result.Unsupported{What: what, Reason: entry.Reason})
		}
	}
	return about, os.WriteFile(filepath.Join(root, profileCopy), p.Profile.Raw, 0o644)
}

// webhookOperations lists the operations that were tried, and those left out although the
// webhook's configuration may match them.
func webhookOperations(p *plan.Plan, kinds []string) (tried, leftOut []string) {
	if tried = p.Profile.AdmissionOperations(); tried == nil {
		return nil, nil
	}
	for _, operation := range []string{"CREATE", "UPDATE"} {
		if !slices.Contains(tried, operation) && allowed.MayAdmit(p.Permissions, operation, kinds) {
			leftOut = append(leftOut, operation)
		}
	}
	return tried, leftOut
}

func kindsOutsideRules(p *plan.Plan, kinds []string) []string {
	if p.Profile.Type != profile.Webhook {
		return nil
	}
	return slices.DeleteFunc(kinds, func(kind string) bool {
		return allowed.MayAdmit(p.Permissions, "CREATE", []string{kind}) || allowed.MayAdmit(p.Permissions, "UPDATE", []string{kind})
	})
}

func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
