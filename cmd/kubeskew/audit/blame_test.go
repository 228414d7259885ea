//go:build e2e

package audit

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/result"
)

// TestBlame has a 1.30 server without ServiceAccount admission, as envtest starts it.
func TestBlame(t *testing.T) {
	w := newWorld(t, startWithFlag(t, clusters.Version{Minor: 30}, "--disable-admission-plugins=ServiceAccount"))
	for name, test := range map[string]func(*world, *testing.T, *WithT){
		"a fixture needs no admission plugin":         (*world).noServiceAccount,
		"a refusal of old fields needs proof":         (*world).refusedAsPodOnly,
		"a webhook that is at fault has been reached": (*world).partlyReached,
	} {
		t.Run(name, func(t *testing.T) { test(w, t, NewWithT(t)) })
	}
}

func (w *world) noServiceAccount(t *testing.T, g *WithT) {
	report := must(Run(t.Context(), w.namespace(t, "accounts", nil, testHook{name: "idle", does: allow})))
	g.Expect(report.blamed()).To(BeEmpty(), report.text())
	g.Expect(report.of("projected-volume", "Pod")).To(Equal("pass"))
}

// Only a Pod needs a service account for its token, so no other kind can show who made it invalid.
func (w *world) refusedAsPodOnly(t *testing.T, g *WithT) {
	report := must(Run(t.Context(), w.namespace(t, "unproven", nil, testHook{name: "faulty", does: drops("serviceAccountName", "serviceAccount")})))
	g.Expect(report.of("projected-volume", "Pod")).To(Equal("inconclusive faulty?"))

	o := w.namespace(t, "proven", nil, testHook{name: "faulty", does: drops("serviceAccountName", "serviceAccount"), label: "inject"})
	o.Labels = map[string]string{"inject": "yes"}
	g.Expect(run(t, o, result.Fail).of("projected-volume", "Pod")).To(Equal("fail rejected faulty"))

	report = run(t, w.namespace(t, "skew", nil, testHook{name: "faulty", does: drops("sleep")}), result.Fail)
	g.Expect(report.of("prestop-sleep", "Pod")).To(Equal("fail rejected faulty"))
}

func (w *world) partlyReached(t *testing.T, g *WithT) {
	restricted, both := map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}, []string{"pods", "deployments"}
	report := run(t, w.namespace(t, "restricted", restricted, testHook{name: "faulty", does: drops("appArmorProfile"), resources: both}), result.Fail)
	g.Expect(report.blamed()).To(ConsistOf("faulty"))
	g.Expect(report.coverage()).To(Equal(map[string]Coverage{"faulty": PartlyExercised}))
	g.Expect(report.text()).To(ContainSubstring("on CREATE of Deployment, but no fixture was accepted for Pod"))

	// Without metrics, only the damage shows that it answered.
	o := w.namespace(t, "lenient", nil, testHook{name: "faulty", does: drops("appArmorProfile"), failOpen: true})
	report = run(t, w.as(t, o, "no-metrics", may("create", "pods", "deployments"), listWebhooks), result.Fail)
	g.Expect(report.coverage()).To(Equal(map[string]Coverage{"faulty": PartlyExercised}))
}
