package driver

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestAReproducerHasTheClassesThatItsObjectNames(t *testing.T) {
	g := NewWithT(t)
	loaded, err := profile.Load("reloader", nil)
	g.Expect(err).NotTo(HaveOccurred())
	for _, keep := range []bool{false, true} {
		job := &plan.Job{Plan: plan.Plan{Build: plan.Build{Profile: loaded}, Keep: keep, RunID: "id"}, Version: clusters.Version{Minor: 34}}
		family, needed := job.Families()[0], 0
		for _, check := range job.FieldChecks(family) {
			text, err := Reproducer(job, family, check, "", "", "file.yaml")
			g.Expect(err).NotTo(HaveOccurred())
			for key, kind := range map[string]string{"runtimeClassName:": "RuntimeClass", "priorityClassName:": "PriorityClass"} {
				names := strings.Contains(string(text), key)
				g.Expect(strings.Contains(string(text), "kind: "+kind)).To(Equal(names), "%s in %s", kind, check.ID)
				if names {
					needed++
				}
			}
		}
		g.Expect(needed).To(BeNumerically(">=", 2))
	}
}
