//go:build e2e

package relay

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
)

func TestOnARealServer(t *testing.T) {
	g, ctx, sink := recordtest.Gomega(t), t.Context(), &recordtest.Sink{}
	info, config := recordtest.Server(t, "1.30", clusters.Spec{CallsBack: true})
	client := dynamic.NewForConfigOrDie(config).Resource(recordtest.Deployments).Namespace("default")
	toolURL, _ := recordtest.Webhook(t, func(review *admissionv1.AdmissionReview) int {
		if review.Request.Name == "broken" {
			return http.StatusInternalServerError
		}
		if answer := answers[review.Request.Name]; answer != nil {
			answer(review)
		}
		return http.StatusOK
	})
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if "https://"+address != toolURL {
			return nil, errors.New("nobody there")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	relay, err := Start(info.CallbackHost, dial, sink, plant.New("planted"))
	g.Expect(err).NotTo(HaveOccurred())
	defer relay.Close()

	// try makes a dry run, and returns the call that it caused.
	try := func(name, hook string) (call record.Admission, err error) {
		before := len(sink.Admissions(name))
		_, err = client.Create(ctx, recordtest.Hooked(name, hook), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if calls := sink.Admissions(name); len(calls) > before {
			call = calls[before]
		}
		return call, err
	}
	for _, hook := range []recordtest.Registration{
		{Name: "v1", URL: toolURL, ReviewVersion: "v1", FailurePolicy: registrationv1.Fail},
		{Name: "v1beta1", URL: toolURL, ReviewVersion: "v1beta1", FailurePolicy: registrationv1.Fail},
		{Name: "validating", URL: toolURL, ReviewVersion: "v1", FailurePolicy: registrationv1.Fail, Validating: true},
		{Name: "dead", URL: "https://127.0.0.1:0", ReviewVersion: "v1", FailurePolicy: registrationv1.Ignore},
	} {
		hook.URL, hook.CAPEM = relay.Route(hook.Name, hook.Validating, hook.URL), relay.CAPEM()
		hook.Register(t, config)
		g.Eventually(func() (record.Admission, error) { return try("probe", hook.Name) }).Should(And(
			HaveField("Webhook", hook.Name), HaveField("Validating", hook.Validating), HaveField("DryRun", true),
			HaveField("Operation", "CREATE"), HaveField("Resource", recordtest.Deployments), HaveField("Namespace", "default")))
	}

	t.Run("the relay and the server agree on every answer", func(t *testing.T) {
		g := NewWithT(t)
		for _, hook := range []string{"v1", "v1beta1", "validating"} {
			for name := range answers {
				call, err := try(name, hook)
				denied := err != nil && strings.Contains(err.Error(), "denied the request")
				g.Expect(call.Allowed).To(Equal(err == nil), "%s, %s: %v; %s", hook, name, err, call.Error)
				g.Expect(call.Error != "").To(Equal(err != nil && !denied), "%s, %s: %v; %s", hook, name, err, call.Error)
			}
		}
		g.Expect(sink.Admissions("denied")).To(HaveEach(HaveField("Message", "not today")))
		g.Expect(sink.Admissions("patched")[0].Patch).To(MatchJSON("[" + annotate + "]"))
	})
	t.Run("a dead webhook that the server ignores is an error", func(t *testing.T) {
		NewWithT(t).Expect(try("patched", "dead")).To(And(HaveField("Allowed", false), HaveField("Error", ContainSubstring("nobody there"))))
	})
	t.Run("the planted field reaches the webhook and not the server", func(t *testing.T) {
		g := NewWithT(t)
		stored, err := client.Create(ctx, recordtest.Hooked("planted", "v1beta1"), metav1.CreateOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(stored.GetAnnotations()).To(HaveKey("seen"))
		g.Expect(client.Update(ctx, stored, metav1.UpdateOptions{})).Error().NotTo(HaveOccurred())
		g.Expect(sink.Admissions("planted")).To(ContainElement(And(HaveField("Operation", "UPDATE"),
			HaveField("Object", ContainSubstring(plant.Name)), HaveField("Patch", ContainSubstring(plant.Name)))))
	})
}

const annotate = `{"op":"add","path":"/metadata/annotations","value":{"seen":"yes"}}`

// answers are what the webhook does, by the name of the object.
var answers = map[string]func(*admissionv1.AdmissionReview){
	"patched": func(r *admissionv1.AdmissionReview) { recordtest.SetPatch(r, "["+annotate+"]") },
	"planted": func(r *admissionv1.AdmissionReview) {
		recordtest.SetPatch(r, `[{"op":"remove","path":"/spec/template/spec/`+plant.Name+`"},`+annotate+`]`)
		r.Response.Allowed = bytes.Contains(r.Request.Object.Raw, []byte(plant.Name)) &&
			(r.Request.Operation == admissionv1.Create || bytes.Contains(r.Request.OldObject.Raw, []byte(plant.Name)))
	},
	"denied": func(r *admissionv1.AdmissionReview) {
		r.Response.Allowed, r.Response.Result = false, &metav1.Status{Message: "not today"}
	},
	"no-response":   func(r *admissionv1.AdmissionReview) { r.Response = nil },
	"no-uid":        func(r *admissionv1.AdmissionReview) { r.Response.UID = "" },
	"no-version":    func(r *admissionv1.AdmissionReview) { r.TypeMeta = metav1.TypeMeta{} },
	"no-patch-type": func(r *admissionv1.AdmissionReview) { r.Response.Patch = []byte("[" + annotate + "]") },
	"only-type":     func(r *admissionv1.AdmissionReview) { recordtest.SetPatch(r, "") },
	"bad-patch":     func(r *admissionv1.AdmissionReview) { recordtest.SetPatch(r, "{") },
	"v1":            func(r *admissionv1.AdmissionReview) { r.APIVersion = "admission.k8s.io/v1" },
	"v1beta1":       func(r *admissionv1.AdmissionReview) { r.APIVersion = "admission.k8s.io/v1beta1" },
	"broken":        func(*admissionv1.AdmissionReview) {},
}
