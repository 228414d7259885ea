package certificate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Demand is what a customer asks of a valid certificate. Its zero value asks nothing.
type Demand struct {
	// Conformant lists versions that must be tested, and conformant wherever they were.
	Conformant []string
	// Kinds must be tested on those versions or, if there are none, on all.
	Kinds []string
	// Rules are the earliest under which the run may have been made.
	Rules result.Rules
}

// Meets fails unless the levels, which are the certificate's, meet the demand.
func (c Certificate) Meets(demand Demand, levels []result.Conformance) error {
	var faults []string
	if made := c.Report.Rules; made < demand.Rules {
		faults = append(faults, fmt.Sprintf("its run was made under rules %d", made))
	}
	var asked []result.Conformance
	for _, version := range demand.Conformant {
		on := slices.DeleteFunc(slices.Clone(levels), func(c result.Conformance) bool { return !c.Cluster.Is(version) })
		if level := result.Worst(on); len(on) == 0 {
			faults = append(faults, version+" was not tested")
		} else if level != result.Conformant {
			faults = append(faults, version+" is "+string(level))
		}
		asked = append(asked, on...)
	}
	if len(demand.Conformant) == 0 {
		asked = levels
	}
	for _, kind := range demand.Kinds {
		if versions := versionsWithout(asked, func(tested string) bool { return strings.EqualFold(tested, kind) }); versions != "" {
			faults = append(faults, kind+" was not tested on "+versions)
		}
	}
	// Old certificates did not have to test a workload, and stay valid.
	needsWorkload := len(demand.Conformant) > 0 && len(demand.Kinds) == 0 && c.Report.LevelRules() != result.FirstRules
	if needsWorkload && len(faults) == 0 {
		if versions := versionsWithout(asked, isWorkload); versions != "" {
			faults = append(faults, fmt.Sprintf("no workload was tested on %s: if that is what you want, add --kinds %s", versions, strings.Join(c.Report.Profile.Kinds, ",")))
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("the certificate is valid, but %s", strings.Join(faults, ", "))
	}
	return nil
}

// versionsWithout names the versions on which no such kind was tested.
func versionsWithout(levels []result.Conformance, wanted func(kind string) bool) string {
	var versions []string
	for _, level := range levels {
		if !slices.ContainsFunc(level.Kinds, wanted) {
			versions = append(versions, level.Cluster.K8s)
		}
	}
	return report.VersionRanges(versions)
}

func isWorkload(name string) bool {
	kind, known := fixtures.KindNamed(name)
	return known && kind.HasPod
}
