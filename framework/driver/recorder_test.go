package driver

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
)

func TestAFewWritesThatChangeNothingAreProgress(t *testing.T) {
	loaded, err := profile.Load("reloader", nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	job := &plan.Job{Plan: plan.Plan{Build: plan.Build{Profile: loaded}}, Version: clusters.Version{Minor: 34}}
	family := job.Families()[0]
	f := &Fixture{Fixture: record.Fixture{Name: "deployment-00001", Family: family}, job: job, kind: job.Kind(family.Kind)}
	NewWithT(t).Expect(f.build("test", nil)).To(Succeed())

	for name, c := range map[string]struct {
		request record.Request
		want    int
	}{
		"the same again": {record.Request{Code: http.StatusOK, ResourceVersion: "1"}, writesThatAdvance},
		"too late":       {record.Request{Code: http.StatusNotFound}, writesThatAdvance},
		"a heartbeat":    {record.Request{Code: http.StatusOK, ResourceVersion: "1", Subresource: "status"}, 0},
	} {
		r := newRecorder(job, "main", nil)
		r.Add(record.Event{Fixture: &f.Fixture})
		c.request.Verb, c.request.Resource, c.request.Name = "update", f.Resource, f.Name
		advances := 0
		for range 3 * writesThatAdvance {
			r.advanced = time.Time{}
			if r.Add(record.Event{Request: &c.request}); !r.advanced.IsZero() {
				advances++
			}
		}
		NewWithT(t).Expect(advances).To(Equal(c.want), name)
	}
}
