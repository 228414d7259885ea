//go:build e2e

package audit

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admission "k8s.io/api/admissionregistration/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditlog "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

var (
	everything   = []string{"*"}
	listWebhooks = may("list", "mutatingwebhookconfigurations", "validatingwebhookconfigurations")
)

// TestAudit has a 1.32 server. Of its gates ImageVolume is on, and PodLevelResources is off.
func TestAudit(t *testing.T) {
	w := newWorld(t, clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 32}, Gates: []string{"ImageVolume"}, Audit: true}))
	for name, test := range map[string]func(*world, *testing.T, *WithT){
		"one of three webhooks is faulty":        (*world).oneIsFaulty,
		"healthy webhooks pass":                  (*world).healthy,
		"a gate is told from a webhook":          (*world).gates,
		"a refusal is pinned on its field":       (*world).refusals,
		"webhooks out of reach rule out a pass":  (*world).outOfReach,
		"an opt-in without effect is no pass":    (*world).idleOptIn,
		"the cluster's rules are nobody's fault": (*world).rules,
		"a selector's labels are added":          (*world).selectors,
		"no pass without a webhook":              (*world).noWebhook,
		"bad usage":                              (*world).usage,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(w, t, NewWithT(t))
		})
	}
}

func (w *world) oneIsFaulty(t *testing.T, g *WithT) {
	o := w.namespace(t, "three", nil,
		testHook{name: "healthy", does: mark, label: "inject"},
		testHook{name: "faulty", does: drops("sleep", "appArmorProfile"), resources: []string{"pods", "deployments"}},
		testHook{name: "policy", does: allow, validating: true, resources: everything})
	o = w.as(t, o, "auditor", may("*", "*"))
	o.Labels = map[string]string{"inject": "yes", "app": "ours"}
	report := run(t, o, result.Fail)

	for _, kind := range []string{"Pod", "Deployment"} {
		g.Expect(report.of("prestop-sleep", kind)).To(Equal("fail rejected faulty"))
		g.Expect(report.of("apparmor-profile", kind)).To(Equal("fail lost faulty"))
		g.Expect(report.of("grpc-probes", kind)).To(Equal("pass"), "it shares a pack with the refused sleep")
	}
	g.Expect(report.of("prestop-sleep", "Job")).To(Equal("pass"))
	g.Expect(report.of("status-host-ips", "Pod")).To(Equal("no result"))
	g.Expect(report.NewerChecks).To(And(ContainElement("preserve.stop-signal"), Not(ContainElement(MatchRegexp(`\.(status|hpa)-`)))))
	g.Expect(report.blamed()).To(ConsistOf("faulty"))
	g.Expect(report.coverage()).To(Equal(map[string]Coverage{"healthy": Exercised, "faulty": Exercised, "policy": Exercised}))
	g.Expect(report.text()).To(And(ContainSubstring("must specify a handler type"), ContainSubstring("at fault: faulty.three.test"),
		ContainSubstring("Fields newer than 1.32"), ContainSubstring("Controllers")))

	// The user was free to write. Neither the server's storage nor its log shows that it did.
	for _, kind := range fixtures.WorkloadsAndService() {
		list := must(dynamic.NewForConfigOrDie(w.config).Resource(kind.GVR).Namespace(o.Namespace).List(t.Context(), metav1.ListOptions{}))
		g.Expect(list.Items).To(BeEmpty())
	}
	log := must(os.Open(w.info.AuditLog))
	defer log.Close()
	writes := 0
	for events := json.NewDecoder(log); ; {
		var event auditlog.Event
		if err := events.Decode(&event); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else {
			g.Expect(err).NotTo(HaveOccurred())
		}
		if user := event.ImpersonatedUser; user != nil && user.Username == "auditor" && event.Verb != "get" && event.Verb != "list" {
			writes++
			g.Expect(event.RequestURI).To(ContainSubstring("dryRun=All"))
			g.Expect(event.RequestURI).NotTo(MatchRegexp("nodes|claims|budgets|autoscalers|ingresses"))
		}
	}
	g.Expect(writes).To(BeNumerically(">", len(fixtures.WorkloadsAndService())))
}

func (w *world) healthy(t *testing.T, g *WithT) {
	o := w.namespace(t, "healthy", map[string]string{"pod-security.kubernetes.io/enforce": "baseline"},
		testHook{name: "injector", does: mark, label: "inject"},
		testHook{name: "lenient", does: allow, failOpen: true, resources: everything},
		testHook{name: "unasked", does: drops("sleep"), label: "other"})
	o.Labels = map[string]string{"inject": "yes", "other": "no"}
	report := run(t, o, result.Pass)
	g.Expect(report.coverage()).To(Equal(map[string]Coverage{"injector": Exercised, "lenient": Exercised, "unasked": NotSelected}))
	g.Expect(report.of("image-volume", "Pod")).To(Equal("pass"))
	g.Expect(report.of("pod-resources", "Pod")).To(Equal("not-applicable"))
	g.Expect(report.text()).To(ContainSubstring("PodLevelResources is off"))
	g.Expect(report.count(result.Warn)).To(BeZero(), report.text())
}

func (w *world) selectors(t *testing.T, g *WithT) {
	report := run(t, w.namespace(t, "selectors", nil,
		testHook{name: "first", does: drops("sleep"), label: "one"},
		testHook{name: "second", does: drops("sleep", "appArmorProfile"), label: "two"},
		testHook{name: "healthy", does: mark, label: "three"}), result.Fail)
	g.Expect(report.coverage()).To(Equal(map[string]Coverage{"first": Exercised, "second": Exercised, "healthy": Exercised}))
	g.Expect(report.blamed()).To(ConsistOf("first", "second"))
	g.Expect(report.of("apparmor-profile", "Pod")).To(Equal("fail lost second"))
	g.Expect(report.of("grpc-probes", "Pod")).To(Equal("pass"))
	g.Expect(report.text()).To(ContainSubstring("healthy.selectors.test: with the label three=yes, on CREATE of Pod"))

	run(t, w.namespace(t, "selected", nil, testHook{name: "healthy", does: mark, label: "inject"}), result.Pass)
}

func (w *world) noWebhook(t *testing.T, g *WithT) {
	report := run(t, w.namespace(t, "unwatched", nil), result.Inconclusive)
	g.Expect(report.Doubts).To(ConsistOf(ContainSubstring("No webhook was called")))
}

// dropsImageVolumes leaves the containers' images alone.
func dropsImageVolumes(object map[string]any) (patch []map[string]any, _ string) {
	for _, pointer := range pointers(object, "reference") {
		patch = append(patch, map[string]any{"op": "remove", "path": strings.TrimSuffix(pointer, "/reference")})
	}
	return patch, ""
}

func (w *world) gates(t *testing.T, g *WithT) {
	o := w.namespace(t, "gates", nil,
		testHook{name: "faulty", does: dropsImageVolumes, resources: everything},
		testHook{name: "healthy", does: mark},
		testHook{name: "dead", failOpen: true})
	o.Strict = true
	report := run(t, o, result.Fail)
	g.Expect(report.of("image-volume", "Deployment")).To(Equal("fail lost faulty"))
	g.Expect(report.of("image-volume", "Pod")).To(Equal("fail lost faulty? healthy?"))
	g.Expect(report.of("pod-resources", "Pod")).To(Equal("not-applicable"))

	// With a webhook on every kind and no metrics, the two look alike.
	report = run(t, w.as(t, o, "no-metrics", may("create", "deployments"), listWebhooks), result.Inconclusive)
	g.Expect(report.of("image-volume", "Deployment")).To(Equal("inconclusive faulty?"))
	g.Expect(report.of("pod-resources", "Deployment")).To(Equal("inconclusive faulty?"))

	// A kind that the webhook does not watch tells them apart too.
	o = w.namespace(t, "witness", nil, testHook{name: "faulty", does: dropsImageVolumes})
	report = run(t, w.as(t, o, "witness", may("create", "pods", "podtemplates"), listWebhooks), result.Inconclusive)
	g.Expect(report.of("image-volume", "Pod")).To(Equal("warn lost faulty"))
	g.Expect(report.of("pod-resources", "Pod")).To(Equal("not-applicable"))
}

func (w *world) refusals(t *testing.T, g *WithT) {
	o := w.namespace(t, "refusals", nil, testHook{name: "strict", does: denies("appArmorProfile", "hostPath"), validating: true})
	report := run(t, w.as(t, o, "refused", may("create", "pods"), listWebhooks), result.Fail)
	g.Expect(report.of("apparmor-profile", "Pod")).To(Equal("fail blocked strict"))
	g.Expect(report.of("prestop-sleep", "Pod")).To(Equal("pass"))
	for _, one := range report.Results {
		if strings.Contains(one.ServerSaid, "hostPath") {
			g.Expect(one.Outcome).To(Equal(result.NotApplicable), "a privileged fixture may be declined")
		}
	}
}

func (w *world) outOfReach(t *testing.T, g *WithT) {
	report := run(t, w.namespace(t, "reach", nil,
		testHook{name: "updates", does: drops("sleep"), onUpdate: true},
		testHook{name: "dead", failOpen: true},
		testHook{name: "dead-policy", failOpen: true, validating: true},
		testHook{name: "choosy", does: drops("sleep"), condition: "false"},
		testHook{name: "willing", does: allow, condition: "true"}), result.Inconclusive)
	g.Expect(report.coverage()).To(Equal(map[string]Coverage{
		"updates": NotExercised, "dead": NotExercised, "dead-policy": NotExercised, "choosy": NotExercised, "willing": Exercised,
	}))
	g.Expect(report.count(result.Inconclusive)+len(report.Doubts)).To(BeZero(), "the webhooks alone make the verdict")

	o := w.namespace(t, "unseen", nil, testHook{name: "lenient", does: allow, failOpen: true})
	report = run(t, w.as(t, o, "blind", may("create", "pods"), listWebhooks), result.Inconclusive)
	g.Expect(report.coverage()).To(Equal(map[string]Coverage{"lenient": NotExercised}), "without metrics it may as well be dead")
	report = run(t, w.as(t, o, "unlisted", may("create", "services")), result.Inconclusive)
	g.Expect(report.Doubts).To(ConsistOf(ContainSubstring("may not list the webhooks")))
}

func (w *world) idleOptIn(t *testing.T, g *WithT) {
	injectIfAsked := func(object map[string]any) (patch []map[string]any, _ string) {
		if pointers(object, "inject") != nil {
			return drops("appArmorProfile")(object)
		}
		return nil, ""
	}
	o := w.as(t, w.namespace(t, "idle", nil, testHook{name: "injector", does: injectIfAsked}), "idle", may("create", "pods"), listWebhooks)
	const notAsked = "no --label or --annotation was given"
	g.Expect(run(t, o, result.Inconclusive).BlindSpots).To(ContainElement(ContainSubstring(notAsked)))
	o.Annotations = map[string]string{"injcet": "yes"}
	g.Expect(run(t, o, result.Inconclusive).Doubts).To(ConsistOf(ContainSubstring("made no difference")))
	o.Annotations = map[string]string{"inject": "yes"}
	report := run(t, o, result.Fail)
	g.Expect(report.of("apparmor-profile", "Pod")).To(Equal("fail lost injector"))
	g.Expect(report.Doubts).To(BeEmpty())
	g.Expect(report.BlindSpots).NotTo(ContainElement(ContainSubstring(notAsked)))
}

func (w *world) rules(t *testing.T, g *WithT) {
	o := w.namespace(t, "rules", map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
		testHook{name: "healthy", does: mark, resources: []string{"pods", "services", "daemonsets"}},
		testHook{name: "down", resources: []string{"jobs"}},
		testHook{name: "demanding", does: denies("spec"), validating: true, resources: []string{"cronjobs"}})
	none := core.ResourceList{core.ResourceServices: resource.MustParse("0")}
	quotas := w.client.CoreV1().ResourceQuotas(o.Namespace)
	quota := must(quotas.Create(t.Context(), &core.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "none"}, Spec: core.ResourceQuotaSpec{Hard: none}}, metav1.CreateOptions{}))
	quota.Status = core.ResourceQuotaStatus{Hard: none, Used: none}
	must(quotas.UpdateStatus(t.Context(), quota, metav1.UpdateOptions{}))

	report := run(t, w.as(t, o, "limited", may("create", "pods", "services", "jobs", "cronjobs"), listWebhooks), result.Inconclusive)
	g.Expect(report.blamed()).To(BeEmpty())
	g.Expect(report.coverage()).To(HaveEach(NotExercised))
	for kind, want := range map[string]string{
		"Pod": "Pod Security", "Service": "quota", "DaemonSet": "you may not create", "Job": "down.rules.test does not answer", "CronJob": "demanding.rules.test refuses",
	} {
		g.Expect(report.Results).To(ContainElement(And(HaveField("Kind", kind), HaveField("Outcome", result.Inconclusive), HaveField("Message", ContainSubstring(want)))))
	}
}

func (w *world) usage(t *testing.T, g *WithT) {
	for _, o := range []Options{{Namespace: "missing"}, {Namespace: "../x"}, {Namespace: "default", OptIn: OptIn{Labels: map[string]string{"a b": "c"}}}} {
		o.Config = w.config
		g.Expect(Run(t.Context(), o)).Error().To(MatchError(ErrUsage))
	}
	err := must(connect(w.config)).raw.Post().AbsPath("/api/v1/namespaces").Body([]byte(`{"metadata": {"name": "written"}}`)).Do(t.Context()).Error()
	g.Expect(err).To(MatchError(ContainSubstring("not a dry run")))
}

// No server since 1.22 lets such a webhook be made, but an upgraded cluster may still have one.
func TestSideEffects(t *testing.T) {
	g := NewWithT(t)
	refused := &attempt{resource: fixtures.Workloads()[0].GVR, refusal: classify(errors.New(`admission webhook "old.test" does not support dry run`))}
	g.Expect(refused.refusal.explain()).To(ContainSubstring("old.test has side effects"))

	a := auditor{surveys: []*survey{{control: refused}}}
	coverage, why := a.coverage(hook{Webhook: webhook.Webhook{
		SideEffects: new(admission.SideEffectClassSome),
		Rules: []admission.RuleWithOperations{{
			Operations: []admission.OperationType{admission.OperationAll},
			Rule:       admission.Rule{APIGroups: everything, APIVersions: everything, Resources: []string{"*/*"}},
		}},
	}})
	g.Expect(coverage).To(Equal(NotExercised))
	g.Expect(why).To(ContainSubstring("side effects"))
}
