//go:build e2e

package audit

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	review "k8s.io/api/admission/v1"
	admission "k8s.io/api/admissionregistration/v1"
	core "k8s.io/api/core/v1"
	rbac "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/clusters/pki"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world is one real API server, and a server on loopback for its webhooks.
type world struct {
	info     clusters.Info
	config   *rest.Config
	client   *kubernetes.Clientset
	webhooks *http.ServeMux
	url      string
	caPEM    []byte
}

// startWithFlag starts a server through a script that adds one flag.
func startWithFlag(t *testing.T, version clusters.Version, flag string) clusters.Cluster {
	g, assets := NewWithT(t), t.TempDir()
	wrapper := filepath.Join(assets, version.String(), "kube-apiserver")
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' %s \"$@\"\n", clustertest.Program(t, version, "kube-apiserver"), flag)
	g.Expect(os.Mkdir(filepath.Dir(wrapper), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(wrapper, []byte(script), 0o755)).To(Succeed())
	backend := apiserver.New(binaries.NewStore(assets, t.TempDir()))
	cluster := must(backend.Start(t.Context(), clusters.Spec{Version: version, LogDir: t.TempDir()}, func(string) {}))
	t.Cleanup(func() { g.Expect(cluster.Stop(context.Background())).To(Succeed()) })
	return cluster
}

func newWorld(t *testing.T, cluster clusters.Cluster) *world {
	w := &world{info: cluster.Info(), webhooks: http.NewServeMux()}
	w.config = must(w.info.RESTConfig())
	w.client = kubernetes.NewForConfigOrDie(w.config)
	authority := must(pki.NewAuthority())
	server := httptest.NewUnstartedServer(w.webhooks)
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{Certificates: []tls.Certificate{must(must(authority.Server("127.0.0.1")).TLS())}}
	server.StartTLS()
	t.Cleanup(server.Close)
	w.url, w.caPEM = server.URL, authority.CertPEM
	return w
}

// A behaviour answers for one object with a JSON patch, or with a denial.
type behaviour func(object map[string]any) (patch []map[string]any, denial string)

func allow(map[string]any) ([]map[string]any, string) { return nil, "" }

func mark(map[string]any) ([]map[string]any, string) {
	return []map[string]any{{"op": "add", "path": "/metadata/labels/seen", "value": "yes"}}, ""
}

// pointers finds the fields with these names, as JSON pointers.
func pointers(object map[string]any, names ...string) (found []string) {
	fieldpath.Walk(fieldpath.Match{Value: object}, fieldpath.NoKeys, func(place fieldpath.Match) bool {
		if len(place.Path) == 0 || !slices.Contains(names, place.Path[len(place.Path)-1].Name) {
			return true
		}
		pointer := ""
		for _, step := range place.Path {
			pointer += "/" + cmp.Or(step.Name, strconv.Itoa(step.Index))
		}
		found = append(found, pointer)
		return false
	})
	return found
}

// drops sends the patch of a webhook that compares the request with its copy in old structs.
func drops(names ...string) behaviour {
	return func(object map[string]any) ([]map[string]any, string) {
		patch, _ := mark(object)
		for _, pointer := range pointers(object, names...) {
			patch = append(patch, map[string]any{"op": "remove", "path": pointer})
		}
		return patch, ""
	}
}

func denies(names ...string) behaviour {
	return func(object map[string]any) ([]map[string]any, string) {
		return nil, strings.Join(pointers(object, names...), ", ")
	}
}

func (b behaviour) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var exchange review.AdmissionReview
	var object map[string]any
	if json.NewDecoder(r.Body).Decode(&exchange) != nil || json.Unmarshal(exchange.Request.Object.Raw, &object) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	patch, denial := b(object)
	exchange.Response = &review.AdmissionResponse{UID: exchange.Request.UID, Allowed: denial == "", Result: &metav1.Status{Message: denial}}
	if patch != nil {
		exchange.Response.Patch, exchange.Response.PatchType = must(json.Marshal(patch)), new(review.PatchTypeJSONPatch)
	}
	exchange.Request = nil
	_ = json.NewEncoder(w).Encode(exchange)
}

// A testHook is mutating, and for CREATE of pods, unless it says otherwise. One without a behaviour is dead.
type testHook struct {
	name                           string
	does                           behaviour
	validating, onUpdate, failOpen bool
	resources                      []string
	// label must be on an object, and condition true of it.
	label, condition string
}

func (w *world) webhook(namespace string, h testHook) admission.MutatingWebhook {
	name := h.name + "." + namespace + ".test"
	if h.does != nil {
		w.webhooks.Handle("/"+name, h.does)
	}
	rule := admission.RuleWithOperations{
		Operations: []admission.OperationType{admission.Create},
		Rule:       admission.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{"pods"}},
	}
	if h.onUpdate {
		rule.Operations[0] = admission.Update
	}
	if h.resources != nil {
		rule.Resources = h.resources
	}
	webhook := admission.MutatingWebhook{
		Name: name, Rules: []admission.RuleWithOperations{rule},
		ClientConfig:      admission.WebhookClientConfig{URL: new(w.url + "/" + name), CABundle: w.caPEM},
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{core.LabelMetadataName: namespace}},
		SideEffects:       new(admission.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
	}
	if h.failOpen {
		webhook.FailurePolicy = new(admission.Ignore)
	}
	if h.label != "" {
		webhook.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{h.label: "yes"}}
	}
	if h.condition != "" {
		webhook.MatchConditions = []admission.MatchCondition{{Name: "condition", Expression: h.condition}}
	}
	return webhook
}

// namespace makes a namespace with its own webhooks, and waits until they are in force.
func (w *world) namespace(t *testing.T, name string, labels map[string]string, hooks ...testHook) Options {
	ctx, create := t.Context(), metav1.CreateOptions{}
	must(w.client.CoreV1().Namespaces().Create(ctx, &core.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}, create))
	must(w.client.CoreV1().ServiceAccounts(name).Create(ctx, &core.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, create))

	// Each configuration gets a webhook that denies a probe, and so shows when it is in force.
	for _, validating := range []bool{false, true} {
		label := fmt.Sprint("probe-", validating)
		probe := testHook{name: label, does: denies("metadata"), validating: validating, resources: []string{"configmaps"}, label: label}
		configuration := admission.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}}
		for _, h := range append([]testHook{probe}, hooks...) {
			if h.validating == validating {
				configuration.Webhooks = append(configuration.Webhooks, w.webhook(name, h))
			}
		}
		resource := map[bool]string{false: "mutatingwebhookconfigurations", true: "validatingwebhookconfigurations"}[validating]
		must(w.client.AdmissionregistrationV1().RESTClient().Post().Resource(resource).
			SetHeader("Content-Type", "application/json").Body(must(json.Marshal(configuration))).DoRaw(ctx))
		NewWithT(t).Eventually(func() error {
			object := &core.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "probe", Labels: map[string]string{label: "yes"}}}
			_, err := w.client.CoreV1().ConfigMaps(name).Create(ctx, object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return err
		}, "60s").Should(MatchError(ContainSubstring(label + "." + name + `.test" denied`)))
	}
	return Options{Config: w.config, Namespace: name}
}

// as gives the options to a user who may read namespaces, and do what the rules say.
func (w *world) as(t *testing.T, o Options, user string, rules ...rbac.PolicyRule) Options {
	ctx, meta := t.Context(), metav1.ObjectMeta{Name: user}
	rules = append(rules, rbac.PolicyRule{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get"}})
	must(w.client.RbacV1().ClusterRoles().Create(ctx, &rbac.ClusterRole{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{}))
	must(w.client.RbacV1().ClusterRoleBindings().Create(ctx, &rbac.ClusterRoleBinding{
		ObjectMeta: meta, RoleRef: rbac.RoleRef{Kind: "ClusterRole", Name: user}, Subjects: []rbac.Subject{{Kind: rbac.UserKind, Name: user}},
	}, metav1.CreateOptions{}))
	o.Config = rest.CopyConfig(o.Config)
	o.Config.Impersonate.UserName = user
	NewWithT(t).Eventually(func() (*core.Namespace, error) {
		return kubernetes.NewForConfigOrDie(o.Config).CoreV1().Namespaces().Get(ctx, o.Namespace, metav1.GetOptions{})
	}, "60s").ShouldNot(BeNil())
	return o
}

func may(verb string, resources ...string) rbac.PolicyRule {
	return rbac.PolicyRule{APIGroups: []string{"*"}, Resources: resources, Verbs: []string{verb}}
}

func run(t *testing.T, o Options, verdict result.Outcome) *Report {
	t.Helper()
	report := must(Run(t.Context(), o))
	if report.Verdict != verdict {
		t.Fatalf("want the verdict %s:\n%s", verdict, report.text())
	}
	return report
}

func (r *Report) text() string {
	var text strings.Builder
	r.Print(&text)
	return text.String()
}

// of sums a result up as its outcome, reason, and who is blamed or may be.
func (r *Report) of(check, kind string) string {
	for _, one := range r.Results {
		if one.Check == "preserve."+check && one.Kind == kind {
			words := []string{string(one.Outcome), string(one.Reason), shortName(one.Webhook)}
			for _, candidate := range one.Candidates {
				words = append(words, shortName(candidate)+"?")
			}
			return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
		}
	}
	return "no result"
}

func shortName(webhook string) string { return strings.Split(webhook, ".")[0] }

// blamed lists every webhook that a result names as at fault.
func (r *Report) blamed() []string {
	names := map[string]bool{}
	for _, one := range r.Results {
		if one.Webhook != "" {
			names[shortName(one.Webhook)] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// coverage is that of the namespace's own webhooks.
func (r *Report) coverage() map[string]Coverage {
	coverage := map[string]Coverage{}
	for _, webhook := range r.Webhooks {
		if webhook.Configuration == r.Namespace {
			coverage[shortName(webhook.Name)] = webhook.Coverage
		}
	}
	return coverage
}
