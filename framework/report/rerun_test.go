package report

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func TestARerunIsAsShortAsItsFindingAllows(t *testing.T) {
	g, r := NewWithT(t), rt.Report(rt.Small("1.30"))
	r.Options.Watch, r.Options.Kinds = "1m30s", []string{"Deployment", "Pod"}
	rerun := func(check, kind string, situation result.Situation) string {
		return rerunCommand(r, r.Clusters[0], &result.Result{Identity: result.Identity{Check: check, Kind: kind}, Situation: situation})
	}
	g.Expect(rerun(rt.Sleep, "Pod", result.Edited)).To(ContainSubstring("--checks preserve.prestop-sleep --kinds Pod --watch 0s "))
	g.Expect(rerun(rt.Sleep, "Pod", result.Idle)).To(ContainSubstring("--kinds Pod --watch 1m30s "))
	g.Expect(rerun(rt.Starts, "", "")).To(ContainSubstring("--k8s 1.30 --kinds Deployment,Pod --watch 0s "))
}
