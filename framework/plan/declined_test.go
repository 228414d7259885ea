package plan

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func declining(entries ...profile.Unsupported) *Plan {
	return &Plan{Build: Build{Profile: &profile.Loaded{Profile: profile.Profile{Scenario: profile.Scenario{Unsupported: entries}}}}}
}

func TestExclusion(t *testing.T) {
	type entries = []profile.Unsupported
	probe := func(name string) profile.Unsupported {
		return profile.Unsupported{Field: "pod.spec.containers[*]." + name + "Probe.grpc"}
	}
	for name, c := range map[string]struct {
		entries     entries
		check, kind string
		want        bool
	}{
		"by its ID":                   {entries{{Check: "preserve.grpc-probes"}}, "grpc-probes", "Pod", true},
		"by a glob":                   {entries{{Check: "preserve.grpc-*"}}, "grpc-probes", "Pod", true},
		"not by another's":            {entries{{Check: "preserve.grpc"}}, "grpc-probes", "Pod", false},
		"only on the kinds named":     {entries{{Check: "preserve.grpc-probes", Kinds: []string{"Job"}}}, "grpc-probes", "Pod", false},
		"by all of its fields":        {entries{probe("liveness"), probe("readiness"), probe("startup")}, "grpc-probes", "CronJob", true},
		"not by some of them":         {entries{probe("liveness")}, "grpc-probes", "CronJob", false},
		"by a field above":            {entries{{Field: "pod.spec.containers[*].lifecycle"}}, "prestop-sleep", "Deployment", true},
		"not by one beneath":          {entries{{Field: "pod.spec.containers[*].lifecycle.preStop.sleep.seconds"}}, "prestop-sleep", "Deployment", false},
		"a Job's field on a Job":      {entries{{Field: "spec.successPolicy"}}, "job-success-policy", "Job", true},
		"not on a CronJob":            {entries{{Field: "spec.successPolicy"}}, "job-success-policy", "CronJob", false},
		"which has a path of its own": {entries{{Field: "spec.jobTemplate.spec.successPolicy"}}, "job-success-policy", "CronJob", true},
	} {
		for i := range c.entries {
			c.entries[i].Reason = "why"
		}
		check, _ := fixtures.CheckNamed("preserve." + c.check)
		kind, _ := fixtures.KindNamed(c.kind)
		reason, excluded := declining(c.entries...).Exclusion(check, "", kind)
		NewWithT(t).Expect([]bool{excluded, reason == "why"}).To(HaveEach(c.want), name)
	}
}

func TestNoFieldExcludesTheControl(t *testing.T) {
	kind, _ := fixtures.KindNamed("Pod")
	_, excluded := declining(profile.Unsupported{Field: "pod.spec"}).Exclusion(fixtures.Plain(), "", kind)
	NewWithT(t).Expect(excluded).To(BeFalse())
}

func TestDeclinedFieldsAreGenericPathsOfOneKind(t *testing.T) {
	p := declining(
		profile.Unsupported{Check: "preserve.paused"},
		profile.Unsupported{Field: "pod.spec.containers[name=app].resizePolicy", Reason: "a"},
		profile.Unsupported{Field: "spec.trafficDistribution", Kinds: []string{"Service"}, Reason: "b"},
	)
	for name, want := range map[string]string{
		"Pod":        "spec.containers[*].resizePolicy: a",
		"Deployment": "spec.template.spec.containers[*].resizePolicy: a",
		"Service":    "spec.trafficDistribution: b",
	} {
		kind, _ := fixtures.KindNamed(name)
		var got []string
		for _, declined := range p.DeclinedFields("", kind) {
			got = append(got, declined.Path.String()+": "+declined.Reason)
		}
		NewWithT(t).Expect(got).To(ConsistOf(want), name)
	}
}
