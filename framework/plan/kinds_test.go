package plan

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestNarrowLeavesOutKindsAndTheProcessesThatServeOnlyThem(t *testing.T) {
	g, job := NewWithT(t), &Job{}
	job.Profile = &profile.Loaded{Profile: profile.Profile{Type: profile.Controller, Variants: []profile.Variant{
		{Name: "batch", Env: map[string]string{"MODE": "batch"}, Scenario: profile.Scenario{Kinds: []string{"Job"}}},
		{Name: "apps", Scenario: profile.Scenario{Kinds: []string{"Deployment", "Pod"}}},
	}}}
	g.Expect(job.Narrow("Pod, Job,Deployment")).To(Succeed())
	g.Expect(job.Kinds).To(BeNil(), "nothing is left out")
	g.Expect(job.Processes()).To(HaveLen(2))

	g.Expect(job.Narrow("Pod")).To(Succeed())
	g.Expect(job.Families()).To(ConsistOf(Family{Variant: "apps", Kind: "Pod"}))
	g.Expect(job.Processes()).To(HaveLen(1))
	g.Expect(job.Processes()[0].Families()).To(Equal(job.Families()))
	g.Expect(job.WithAllKinds().KindNames()).To(Equal([]string{"Job", "Deployment", "Pod"}))
}
