package report

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// onTwoBackEnds has twelve versions on each, a baseline with one entry fixed and one not, and a new failure with its files.
func onTwoBackEnds(t *testing.T) *result.Report {
	g, shape := NewWithT(t), rt.Full()
	shape.Kinds, shape.Cases = []string{"Deployment", "Pod"}, []string{""}
	withMechanism := func(r *result.Result) {
		if r.Outcome == result.Fail && r.Check != rt.Sleep {
			r.Mechanism = map[string]string{rt.Field(0): "list-replace", rt.Field(1): "misplaced"}[r.Check]
		} else if r.Outcome == result.Fail {
			r.Diagnosis.RequestFile = "apiserver-1.30/evidence/request.json"
		}
	}
	onBoth := func(edits ...func(*result.Result)) *result.Report {
		edits = append(edits, withMechanism)
		merged, _, err := result.Merge([]*result.Report{rt.Report(shape, edits...), rt.FromImage(rt.Report(shape, edits...), rt.Digest("6"))})
		g.Expect(err).NotTo(HaveOccurred())
		return merged
	}
	old := rt.Damage(rt.Field(0), result.Lost)
	r := under(t, "baseline", onBoth(old, rt.Damage(rt.Field(1), result.Lost)), onBoth(old, rt.Damage(rt.Sleep, result.Rejected)))
	r.Folder, r.Profile.KindsLeftOut, r.Profile.Owns = t.TempDir(), []string{"CronJob"}, []string{"metadata.labels"}
	evidence := filepath.Join(r.Folder, "apiserver-1.30", "evidence")
	g.Expect(os.MkdirAll(evidence, 0o700)).To(Succeed())
	for name, text := range map[string]string{"request.json": `{"preStop": {}} <img src=x>`, "prestop-sleep.yaml": "name: kubeskew-repro"} {
		g.Expect(os.WriteFile(filepath.Join(evidence, name), []byte(text), 0o600)).To(Succeed())
	}
	return r
}

func TestEvidenceIsNotReadFromOutsideTheFolder(t *testing.T) {
	g, r, outside := NewWithT(t), onTwoBackEnds(t), filepath.Join(t.TempDir(), "private")
	request := filepath.Join(r.Folder, "apiserver-1.30", "evidence", "request.json")
	g.Expect([]error{os.WriteFile(outside, []byte("not for the page"), 0o600), os.Remove(request), os.Symlink(outside, request)}).To(HaveEach(Succeed()))
	g.Expect(render(t, r, "html")).To(And(ContainSubstring("kubeskew-repro"), Not(ContainSubstring("not for the page"))))
}
