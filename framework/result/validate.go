package result

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
)

// A matrix has a cell for each check on each cluster, so their numbers are bounded.
const (
	maxClusters = 256
	// MaxChecks counts each object of --fixtures as one.
	MaxChecks = 4096
)

// validate refuses a report from which a wrong verdict could follow, or whose
// files lie outside its folder.
func (r *Report) validate() error {
	if r.SchemaVersion != SchemaVersion {
		return errors.New("not a kubeskew report: it has no schemaVersion")
	}
	if r.Rules < 0 {
		return fmt.Errorf("rules is %d, not a version of the rules", r.Rules)
	}
	if len(r.Clusters) > maxClusters || len(r.Checks) > MaxChecks {
		return fmt.Errorf("a report may have %d clusters and %d checks at most", maxClusters, MaxChecks)
	}
	if err := insideFolder(r.Profile.File); err != nil {
		return fmt.Errorf("profile.file: %w", err)
	}
	checks := map[string]bool{}
	for i, check := range r.Checks {
		if checks[check.ID] {
			return fmt.Errorf("checks[%d]: %q is listed twice", i, check.ID)
		}
		checks[check.ID] = true
	}
	targets, err := r.validateClusters()
	if err != nil {
		return err
	}
	seen := make(map[Identity]bool, len(r.Results))
	for i := range r.Results {
		result := &r.Results[i]
		switch {
		case !checks[result.Check]:
			err = fmt.Errorf("check %q is not under checks", result.Check)
		case !targets[result.Target()]:
			err = fmt.Errorf("%q is not under clusters", result.Target())
		case seen[result.Identity]:
			err = fmt.Errorf("a second result for %q, kind %q, on %s", result.Check, result.Kind, result.Target())
		case !slices.Contains([]Outcome{Pass, Fail, Warn, NotApplicable, Inconclusive}, result.Outcome):
			err = fmt.Errorf("unknown outcome %q", result.Outcome)
		case result.Diagnosis != nil:
			err = errors.Join(insideFolder(result.Diagnosis.Manifest), insideFolder(result.Diagnosis.RequestFile))
		}
		if err != nil {
			return fmt.Errorf("results[%d]: %w", i, err)
		}
		seen[result.Identity] = true
	}
	return nil
}

func (r *Report) validateClusters() (map[Target]bool, error) {
	version, word := regexp.MustCompile(`^1\.\d{1,3}(\.\d{1,3})?$`), regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)
	targets := map[Target]bool{}
	for i, cluster := range r.Clusters {
		err := insideFolder(cluster.Dir)
		switch {
		case !version.MatchString(cluster.K8s):
			err = fmt.Errorf("k8s is %q, not a version such as 1.30", cluster.K8s)
		case !word.MatchString(cluster.Backend) || !word.MatchString(cluster.Gates):
			err = fmt.Errorf("backend %q and gates %q must each be one word", cluster.Backend, cluster.Gates)
		case targets[cluster.Target()]:
			err = fmt.Errorf("%s is listed twice", cluster.Target())
		}
		if err != nil {
			return nil, fmt.Errorf("clusters[%d]: %w", i, err)
		}
		targets[cluster.Target()] = true
	}
	return targets, nil
}

func insideFolder(path string) error {
	if path != "" && (path == "." || !fs.ValidPath(path)) {
		return fmt.Errorf("%q is not a path inside the report's folder", path)
	}
	return nil
}
