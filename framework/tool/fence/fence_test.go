//go:build e2e

package fence_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admission "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
	"github.com/kubeskew/kubeskew/framework/tool/fence"
)

const (
	post, put, remove, get = http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodGet

	mergePatch     = "application/merge-patch+json"
	jsonPatch      = "application/json-patch+json"
	strategicPatch = "application/strategic-merge-patch+json"
	apply          = "application/apply-patch+yaml"

	namespaces = "/api/v1/namespaces"
	admitting  = "/apis/admissionregistration.k8s.io/v1/"
	webhooks   = admitting + "mutatingwebhookconfigurations"
	crds       = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	roles      = "/apis/rbac.authorization.k8s.io/v1/"
)

var (
	fenced   = MatchError(ContainSubstring("kubeskew: on an existing cluster"))
	notFound = MatchError(apierrors.IsNotFound, "not found")
)

func TestFence(t *testing.T) {
	info, config := recordtest.Server(t, "1.34", clusters.Spec{})
	for name, test := range map[string]func(*run){
		"theirs":     writesToOtherPeoplesObjectsAreRefused,
		"ours":       theRunsOwnObjectsCanBeWritten,
		"webhooks":   aWebhookConfigurationIsConfinedByEveryVerb,
		"policies":   aPolicyAndItsBindingAreConfined,
		"label":      theLabelCannotBeTakenOff,
		"defaults":   nothingGrantsOrDefaultsForOthers,
		"crd":        aCRDThatHoldsOtherPeoplesObjectsStays,
		"conversion": cleanGetsPastADeadConversionWebhook,
	} {
		t.Run(name, func(t *testing.T) { test(newRun(t, info, config, name)) })
	}
}

func writesToOtherPeoplesObjectsAreRefused(r *run) {
	const pod = namespaces + "/default/pods/theirs"
	r.owner.must(post, namespaces+"/default/serviceaccounts", "metadata: {name: theirs}")
	r.owner.must(post, namespaces+"/default/pods", "{metadata: {name: theirs}, spec: {serviceAccountName: theirs, containers: [{name: c, image: i}]}}")
	r.owner.must(post, "/apis/apps/v1/namespaces/default/deployments", string(record.ToJSON(recordtest.Deployment("theirs").Object)))
	r.owner.must(post, "/api/v1/nodes", "metadata: {name: theirs}")
	before := r.owner.must(get, pod, "")

	for _, author := range []caller{r.program, r.profile} {
		for _, c := range [][3]string{
			{put, pod, before},
			{mergePatch, pod, `{"metadata": {"labels": {"kubeskew.io/run": "theirs"}}}`},
			{mergePatch, pod + "/status", `{"status": {"phase": "Failed"}}`},
			{apply, pod, "{apiVersion: v1, kind: Pod, metadata: {name: theirs, labels: {a: b}}}"},
			{remove, pod},
			{remove, namespaces + "/default/pods"},
			{remove, "/api/v1/nodes"},
			{remove, namespaces + "/default"},
			{post, pod + "/eviction", "{apiVersion: policy/v1, kind: Eviction, metadata: {name: theirs}}"},
			{post, pod + "/exec"},
			{get, namespaces + "/default/pods/missing/attach"},
			{post, pod + "/binding", "{metadata: {name: theirs}, target: {name: other}}"},
			{post, namespaces + "/theirs/pods/ours/binding", "{metadata: {name: ours}, target: {name: theirs}}"},
			{post, namespaces + "/theirs/bindings", "{metadata: {name: ours}, target: {name: theirs}}"},
			{post, namespaces + "/default/serviceaccounts/theirs/token", "spec: {}"},
			{mergePatch, "/apis/apps/v1/namespaces/default/deployments/theirs/scale", `{"spec": {"replicas": 0}}`},
			{post, namespaces + "/default/resourcequotas", "{metadata: {name: none}, spec: {hard: {pods: 0}}}"},
			{post, "/apis/apiregistration.k8s.io/v1/apiservices", "metadata: {name: v1.example.com}"},
			{put, "/debug/flags/v", "4"},
		} {
			r.Expect(author.do(c[0], c[1], c[2])).Error().To(fenced, "%s %s", c[0], c[1])
		}
		stream := author.client.CoreV1().RESTClient().Get().AbsPath(pod, "exec").SetHeader("Upgrade", "websocket")
		r.Expect(stream.Do(r.t.Context()).Error()).To(fenced)
		r.Expect(author.do(get, pod, "")).To(Equal(before))
	}
	r.Expect(r.program.do(post, namespaces+"/default/configmaps", "metadata: {name: new}")).Error().To(fenced)
	r.Expect(r.program.do(post, "/api/v1/nodes", "metadata: {name: new}")).Error().To(fenced)
	r.Expect(r.profile.do(post, "/apis/apiregistration.k8s.io/v1/apiservices", "metadata: {name: v1.example.com}")).Error().
		To(MatchError(fence.IsUnconfinable, "unconfinable"))
}

func theRunsOwnObjectsCanBeWritten(r *run) {
	const held = "metadata: {name: held, finalizers: [example.com/hold]}"
	r.program.must(post, namespaces+"/ours/secrets", "metadata: {name: a}")
	r.program.must(remove, namespaces+"/ours/secrets", "")
	r.program.must(post, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "spec: {resourceAttributes: {verb: get}}")
	r.program.must(post, namespaces, "metadata: {name: second}")
	r.program.must(post, namespaces+"/second/configmaps", held)
	r.program.must(post, roles+"clusterroles", "metadata: {generateName: generated-}")
	r.profile.must(post, namespaces+"/default/configmaps", held)
	r.program.must(mergePatch, namespaces+"/default/configmaps/held", `{"data": {"a": "b"}}`)
	r.Expect(r.program.do(remove, namespaces+"/default/configmaps/missing", "")).Error().To(notFound)
	r.Expect(r.profile.must(post, "/apis/apps/v1/namespaces/default/deployments", string(record.ToJSON(recordtest.Deployment("ours").Object)))).
		To(ContainSubstring(`"template":{"metadata":{"labels":{"app":"ours","kubeskew.io/run":"ours"}`))
	r.program.must(mergePatch, "/apis/apps/v1/namespaces/default/deployments/ours/scale", `{"spec": {"replicas": 0}}`)
	// A name that is taken must not make its object the run's.
	r.owner.must(post, roles+"clusterroles", "metadata: {name: taken}")
	r.Expect(r.program.do(post, roles+"clusterroles", "metadata: {name: taken}")).Error().To(MatchError(apierrors.IsAlreadyExists, "exists"))

	r.Expect(r.fence.RemoveAll(r.t.Context())).To(Succeed())
	r.owner.must(get, roles+"clusterroles/taken", "")
	r.Expect(r.owner.must(get, roles+"clusterroles", "")).NotTo(ContainSubstring("generated-"))
	for _, namespace := range []string{"default", "second"} {
		r.Expect(r.owner.do(get, namespaces+"/"+namespace+"/configmaps/held", "")).Error().To(notFound)
	}
	for _, namespace := range []string{"ours", "second"} {
		r.Expect(r.owner.must(get, namespaces+"/"+namespace, "")).To(ContainSubstring("Terminating"))
	}
}

// everywhere is a webhook for every namespace, and for objects outside them. Nothing has its label.
const everywhere = `{"name": "a.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
	"clientConfig": {"service": {"namespace": "default", "name": "none"}}, "objectSelector": {"matchLabels": {"opted": "in"}},
	"rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["*"]}]}`

func aWebhookConfigurationIsConfinedByEveryVerb(r *run) {
	ctx, one := r.t.Context(), webhooks+"/tool"
	revisions, err := r.owner.client.AdmissionregistrationV1().MutatingWebhookConfigurations().Watch(ctx, metav1.ListOptions{})
	r.Expect(err).NotTo(HaveOccurred())
	defer revisions.Stop()
	hook := func(name string) string { return strings.Replace(everywhere, "a.example", name+".example", 1) }
	whole := func(metadata, name string) string {
		return `{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
			"metadata": {"name": "tool"` + metadata + `}, "webhooks": [` + hook(name) + `]}`
	}
	// wantNext looks at every revision, so a configuration that was mended afterwards fails.
	wantNext := func(newHook string) *admission.MutatingWebhookConfiguration {
		r.t.Helper()
		stored := (<-revisions.ResultChan()).Object.(*admission.MutatingWebhookConfiguration)
		r.Expect(stored.Labels).To(HaveKeyWithValue(clusters.RunLabel, "webhooks"))
		r.Expect(stored.Webhooks).To(ContainElement(HaveField("Name", newHook+".example.com")))
		r.Expect(stored.Webhooks).To(HaveEach(And(
			HaveField("NamespaceSelector.MatchExpressions", ConsistOf(HaveField("Values", ConsistOf("webhooks")))),
			HaveField("Rules", HaveEach(HaveField("Scope", HaveValue(Equal(admission.NamespacedScope))))))))
		return stored
	}

	r.program.must(post, webhooks, whole("", "created"))
	version := wantNext("created").ResourceVersion
	r.program.must(put, one, whole(`, "resourceVersion": "`+version+`"`, "updated"))
	wantNext("updated")
	r.Expect(r.program.do(put, one, whole(`, "resourceVersion": "`+version+`"`, "stale"))).Error().To(MatchError(apierrors.IsConflict, "conflict"))
	r.program.must(mergePatch, one, `{"metadata": {"labels": null}, "webhooks": [`+hook("merged")+`]}`)
	wantNext("merged")
	r.program.must(strategicPatch, one, `{"webhooks": [`+hook("strategic")+`]}`)
	wantNext("strategic")
	r.program.must(jsonPatch, one, `[{"op": "remove", "path": "/webhooks/0/namespaceSelector"}, {"op": "add", "path": "/webhooks/-", "value": `+hook("added")+`}]`)
	wantNext("added")
	for range 2 { // the second changes nothing, and meets no conflict
		r.program.must(apply, one, whole("", "applied"))
	}
	typed := wantNext("applied")

	typed.Labels, typed.Webhooks[0].Name, typed.Webhooks[0].NamespaceSelector = nil, "protobuf.example.com", nil
	r.Expect(r.program.client.AdmissionregistrationV1().RESTClient().Put().AbsPath(one).UseProtobufAsDefault().Body(typed).Do(ctx).Error()).To(Succeed())
	wantNext("protobuf")
	r.Expect(r.program.do(jsonPatch, one, `[{"op": "remove", "path": "/missing"}]`)).Error().To(MatchError(apierrors.IsInvalid, "invalid"))

	r.program.must(remove, one, "")
	wantNext("protobuf")
	r.program.must(apply, one, whole("", "anew"))
	wantNext("anew")
}

func aPolicyAndItsBindingAreConfined(r *run) {
	r.program.must(post, admitting+"validatingadmissionpolicies", `{metadata: {name: p}, spec: {validations: [{expression: "object.metadata.name != 'bystander'"}],
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps, namespaces], operations: [CREATE]}]}}}`)
	r.program.must(post, admitting+"validatingadmissionpolicybindings", "{metadata: {name: p}, spec: {policyName: p, validationActions: [Deny]}}")
	r.Expect(r.program.must(mergePatch, admitting+"validatingadmissionpolicybindings/p", `{"spec": {"matchResources": null}}`)).
		To(ContainSubstring(`"values":["policies"]`))
	r.owner.must(post, admitting+"validatingadmissionpolicybindings", "{metadata: {name: theirs}, spec: {policyName: p, validationActions: [Deny]}}")
	r.program.must(remove, admitting+"validatingadmissionpolicybindings/p", "")

	r.Eventually(func() error {
		_, err := r.owner.do(post, namespaces+"/policies/configmaps", "metadata: {name: bystander}")
		_, _ = r.owner.do(remove, namespaces+"/policies/configmaps/bystander", "")
		return err
	}).Should(MatchError(ContainSubstring("with binding 'theirs'")))
	r.owner.must(post, namespaces+"/default/configmaps", "metadata: {name: bystander}")
	r.owner.must(post, namespaces, "metadata: {name: bystander}")
}

func theLabelCannotBeTakenOff(r *run) {
	const label, namespace = `"kubeskew.io/run":"label"`, namespaces + "/label"
	for _, c := range [][3]string{
		{put, namespace, "metadata: {name: label}"},
		{put, namespace + "/status", "metadata: {name: label}"},
		{put, namespace + "/finalize", "{metadata: {name: label}, spec: {finalizers: [kubernetes]}}"},
		{mergePatch, namespace, `{"metadata": {"labels": null}}`},
		{mergePatch, namespace + "/status", `{"metadata": {"labels": null}}`},
		{strategicPatch, namespace, `{"metadata": {"labels": {"kubeskew.io/run": "another"}}}`},
	} {
		r.Expect(r.program.must(c[0], c[1], c[2])).To(ContainSubstring(label), "%s %s", c[0], c[1])
	}
	typed := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "label"}}
	r.Expect(r.program.client.CoreV1().Namespaces().Update(r.t.Context(), typed, metav1.UpdateOptions{})).
		To(HaveField("Labels", HaveKey(clusters.RunLabel)))
}

func nothingGrantsOrDefaultsForOthers(r *run) {
	r.owner.must(post, namespaces+"/default/serviceaccounts", "metadata: {name: stranger}")
	r.Expect(r.program.must(post, roles+"clusterrolebindings", `{metadata: {name: b}, roleRef: {kind: ClusterRole, name: view}, subjects: [
		{kind: Group, name: strangers}, {kind: ServiceAccount, namespace: default, name: stranger}, {kind: ServiceAccount, namespace: defaults, name: tool}]}`)).
		To(And(ContainSubstring(`"name":"tool"`), Not(ContainSubstring("stranger"))))
	r.Expect(r.program.must(post, roles+"clusterroles", `metadata: {name: r, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}`)).
		NotTo(ContainSubstring("aggregate-to-view"))
	r.Expect(r.profile.must(post, "/apis/scheduling.k8s.io/v1/priorityclasses", "{metadata: {name: p}, value: 1, globalDefault: true}")).
		NotTo(ContainSubstring("globalDefault"))
	r.Expect(r.profile.must(post, "/apis/storage.k8s.io/v1/storageclasses",
		`{metadata: {name: s, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: example.com/p}`)).
		NotTo(ContainSubstring("is-default-class"))
}

// widgets is a CRD in GROUP, whose preferred version needs a conversion webhook that is not there.
const widgets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.GROUP},
	spec: {group: GROUP, scope: Namespaced, names: {kind: Widget, plural: widgets},
	conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:0"}}},
	versions: [{name: v1, served: true, storage: true, schema: &s {openAPIV3Schema: {type: object}}}, {name: v2, served: true, storage: false, schema: *s}]}}`

// makeWidgets makes the CRD, and a widget that a finalizer holds in the run's namespace.
func (r *run) makeWidgets(group string) (crd, widget string) {
	r.program.must(post, crds, strings.ReplaceAll(widgets, "GROUP", group))
	widget = "{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: w, finalizers: [example.com/hold]}}"
	r.Eventually(r.program.do).WithArguments(post, "/apis/"+group+"/v1/namespaces/"+r.id+"/widgets", widget).ShouldNot(BeEmpty())
	return crds + "/widgets." + group, widget
}

func aCRDThatHoldsOtherPeoplesObjectsStays(r *run) {
	const theirs = "/apis/a.example.com/v1/namespaces/default/widgets"
	crd, widget := r.makeWidgets("a.example.com")
	r.Expect(r.program.do(post, theirs, widget)).Error().To(fenced)
	r.owner.must(post, theirs, widget)
	r.Expect(r.program.do(remove, crd, "")).Error().To(fenced)
	r.Expect(r.program.do(jsonPatch, crd, `[{"op": "replace", "path": "/spec/versions/0/served", "value": false}]`)).Error().To(fenced)
	r.program.must(mergePatch, crd, `{"metadata": {"annotations": {"a": "b"}}}`)

	r.Expect(r.fence.RemoveAll(r.t.Context())).To(MatchError(existing.ErrInUse))
	r.Expect(r.clean()).To(MatchError(ContainSubstring("widgets.a.example.com default/w")))
	r.Expect(r.owner.must(get, theirs+"/w", "")).NotTo(ContainSubstring("deletionTimestamp"))
	r.Expect(r.owner.must(get, crd, "")).To(ContainSubstring(`"strategy":"None"`))

	r.owner.must(mergePatch, theirs+"/w", `{"metadata": {"finalizers": null}}`)
	r.owner.must(remove, theirs+"/w", "")
	r.Expect(r.clean()).To(Succeed())
	r.wantGone(crd)
}

func cleanGetsPastADeadConversionWebhook(r *run) {
	crd, _ := r.makeWidgets("b.example.com")
	r.Expect(r.clean()).To(Succeed())
	r.wantGone(crd)
}
