//go:build e2e

package auditlog

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
)

func TestOnRealServers(t *testing.T) {
	for _, minor := range []string{"1.23", "1.34"} {
		t.Run(minor, func(t *testing.T) {
			info, admin := recordtest.Server(t, minor, clusters.Spec{Audit: true, CallsBack: true})
			t.Run("requests", func(t *testing.T) { recordsRequests(t, info.AuditLog, admin) })
			t.Run("patch types", func(t *testing.T) { tellsPatchTypes(t, info.AuditLog, admin) })
			t.Run("admissions", func(t *testing.T) { recordsAdmissions(t, info.AuditLog, admin) })
		})
	}
}

func deployments(config *rest.Config) dynamic.ResourceInterface {
	return dynamic.NewForConfigOrDie(config).Resource(recordtest.Deployments).Namespace("default")
}

func recordsRequests(t *testing.T, path string, admin *rest.Config) {
	g, ctx, sink := recordtest.Gomega(t), t.Context(), &recordtest.Sink{}
	recorder, err := Follow(path, ours, sink)
	g.Expect(err).NotTo(HaveOccurred())
	defer recorder.Close()
	config := rest.CopyConfig(admin)
	config.Impersonate = rest.ImpersonationConfig{UserName: "tool", Groups: []string{"system:masters"}}
	tool := deployments(config)

	watch, err := tool.Watch(ctx, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(sink.Requests).Should(ConsistOf(And(HaveField("Verb", "watch"), HaveField("Method", "GET"), HaveField("Code", 200))))
	watch.Stop()

	g.Expect(deployments(admin).Create(ctx, recordtest.Deployment("other"), metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	large := recordtest.Deployment("large")
	large.SetName("")
	large.SetGenerateName("large-")
	large.SetAnnotations(map[string]string{"padding": strings.Repeat("x", 200<<10)})
	stored, err := tool.Create(ctx, large, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	const patch = `[{"op":"add","path":"/spec/template/spec/containers/0/livenessProbe","value":{}}]`
	g.Expect(tool.Patch(ctx, "other", types.JSONPatchType, []byte(patch), metav1.PatchOptions{})).Error().To(HaveOccurred())
	g.Expect(tool.Delete(ctx, "other", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})).To(Succeed())

	g.Eventually(sink.Requests).Should(HaveLen(4))
	g.Expect(recorder.Close()).To(Succeed())
	g.Expect(sink.Requests()[1:]).To(ConsistOf(
		And(HaveField("Verb", "create"), HaveField("Name", stored.GetName()), HaveField("ResourceVersion", stored.GetResourceVersion()),
			HaveField("Resource", recordtest.Deployments), HaveField("Meta.GenerateName", "large-")),
		And(HaveField("PatchType", types.JSONPatchType), HaveField("Body", BeEquivalentTo(patch)), HaveField("Code", 422),
			HaveField("Status.Message", ContainSubstring("must specify a handler type"))),
		And(HaveField("Verb", "delete"), HaveField("DryRun", true))))
}

func tellsPatchTypes(t *testing.T, path string, admin *rest.Config) {
	g, ctx, sink := recordtest.Gomega(t), t.Context(), &recordtest.Sink{}
	recorder, err := Follow(path, ours, sink)
	g.Expect(err).NotTo(HaveOccurred())
	defer recorder.Close()
	config := rest.CopyConfig(admin)
	config.Impersonate = rest.ImpersonationConfig{UserName: "tool", Groups: []string{"system:masters"}}
	g.Expect(deployments(admin).Create(ctx, recordtest.Deployment("typed"), metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	const containers = `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"new"%s}]}}}}`
	for i, c := range []struct {
		sent, told types.PatchType
		patch      string
	}{
		{types.StrategicMergePatchType, types.MergePatchType, `{"metadata":{"labels":{"a":"b"}}}`},
		{types.ApplyPatchType, types.ApplyPatchType, `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"typed","labels":{"c":"d"}}}`},
		{types.MergePatchType, types.MergePatchType, fmt.Sprintf(containers, `,"terminationMessagePath":"/log"`)},
		{types.StrategicMergePatchType, "", fmt.Sprintf(containers, "")},
	} {
		g.Expect(deployments(config).Patch(ctx, "typed", c.sent, []byte(c.patch), metav1.PatchOptions{FieldManager: "tool"})).Error().NotTo(HaveOccurred())
		g.Eventually(sink.Requests).Should(HaveLen(i + 1))
		g.Expect(sink.Requests()[i].PatchType).To(Equal(c.told), c.patch)
	}
}

func recordsAdmissions(t *testing.T, path string, admin *rest.Config) {
	g, ctx, sink, client := recordtest.Gomega(t), t.Context(), &recordtest.Sink{}, deployments(admin)
	recorder, err := Follow(path, ours, sink)
	g.Expect(err).NotTo(HaveOccurred())
	defer recorder.Close()
	const patch = `[{"op":"add","path":"/metadata/annotations","value":{"seen":"yes"}}]`
	url, ca := recordtest.Webhook(t, func(review *admissionv1.AdmissionReview) int {
		switch strings.Split(review.Request.Name, ".")[0] {
		case "patched":
			recordtest.SetPatch(review, patch)
		case "denied":
			review.Response.Allowed, review.Response.Result = false, &metav1.Status{Message: "not today"}
		case "broken":
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	create := func(what, hook string) error {
		_, err := client.Create(ctx, recordtest.Hooked(what+"."+hook, hook), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	for _, hook := range []recordtest.Registration{
		{Name: "stranger", FailurePolicy: registrationv1.Fail},
		{Name: "tool", FailurePolicy: registrationv1.Fail},
		{Name: "tool-open", FailurePolicy: registrationv1.Ignore},
		{Name: "tool-validating", FailurePolicy: registrationv1.Ignore, Validating: true},
	} {
		hook.URL, hook.CAPEM, hook.ReviewVersion = url, ca, "v1"
		hook.Register(t, admin)
		g.Eventually(func() error { return create("denied", hook.Name) }).Should(MatchError(ContainSubstring("not today")))
		_, _, _ = create("patched", hook.Name), create("broken", hook.Name), create("left", hook.Name)
	}
	g.Expect(client.Create(ctx, recordtest.Hooked("updated", "tool"), metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	g.Expect(client.Patch(ctx, "updated", types.JSONPatchType, []byte(patch), metav1.PatchOptions{})).Error().NotTo(HaveOccurred())

	failed := And(HaveField("Allowed", false), HaveField("Error", Not(BeEmpty())))
	denied := And(HaveField("Allowed", false), HaveField("Message", "not today"), HaveField("Error", ""))
	for name, want := range map[string]OmegaMatcher{
		"patched.tool":           And(HaveField("Webhook", "tool.example.com"), HaveField("Allowed", true), HaveField("Patch", MatchJSON(patch))),
		"left.tool":              And(HaveField("Allowed", true), HaveField("Patch", BeEmpty()), HaveField("DryRun", true)),
		"denied.tool":            And(denied, HaveField("Validating", false)),
		"denied.tool-validating": And(denied, HaveField("Validating", true)),
		"left.tool-validating":   And(HaveField("Allowed", true), HaveField("Validating", true)),
		"broken.tool":            failed,
		"broken.tool-open":       failed,
		"broken.tool-validating": failed,
	} {
		g.Eventually(func() []record.Admission { return sink.Admissions(name) }).Should(ConsistOf(want), name)
	}
	g.Eventually(func() []record.Admission { return sink.Admissions("updated") }).
		Should(ConsistOf(HaveField("Operation", "CREATE"), HaveField("Operation", "UPDATE")))
	for _, what := range []string{"patched", "denied", "broken"} {
		g.Expect(sink.Admissions(what + ".stranger")).To(BeEmpty())
	}
}
