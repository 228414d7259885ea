// Package recordtest holds what the tests of the recorders share.
package recordtest

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Deployments is the resource that the tests act on.
var Deployments = schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}

// Gomega waits long enough for a loaded machine.
func Gomega(t *testing.T) *gomega.WithT {
	g := gomega.NewWithT(t)
	g.SetDefaultEventuallyTimeout(time.Minute)
	g.SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
	return g
}

// Server starts a real API server that has its default namespace.
func Server(t *testing.T, minor string, spec clusters.Spec) (clusters.Info, *rest.Config) {
	g := Gomega(t)
	var err error
	spec.Version, err = clusters.ParseVersion(minor)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	info := clustertest.Start(t, spec).Info()
	config, err := info.RESTConfig()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Eventually(func() error {
		_, err := kubernetes.NewForConfigOrDie(config).CoreV1().Namespaces().Get(t.Context(), "default", metav1.GetOptions{})
		return err
	}).Should(gomega.Succeed())
	return info, config
}

// Deployment is a small valid one, labelled app: name.
func Deployment(name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": {"name": %[1]q, "labels": {"app": %[1]q}},
		"spec": {"selector": {"matchLabels": {"app": %[1]q}}, "template": {"metadata": {"labels": {"app": %[1]q}},
			"spec": {"containers": [{"name": "app", "image": "app", "env": [{"name": "A", "value": "1"}]}]}}}}`, name)); err != nil {
		panic(err)
	}
	return object
}

// Sink keeps all that it is given.
type Sink struct {
	mutex      sync.Mutex
	requests   []record.Request
	admissions []record.Admission
}

// Request keeps a request.
func (s *Sink) Request(r record.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = append(s.requests, r)
}

// Admission keeps a call.
func (s *Sink) Admission(a record.Admission) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.admissions = append(s.admissions, a)
}

// Position implements record.Sink.
func (s *Sink) Position() int { return len(s.Requests()) }

// Requests are those so far.
func (s *Sink) Requests() []record.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Admissions are the calls so far about objects of one name.
func (s *Sink) Admissions(name string) []record.Admission {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.admissions), func(a record.Admission) bool { return a.Name != name })
}

// Webhook serves admission reviews with TLS. answer edits a review that
// allows the request, and returns the HTTP status.
func Webhook(t *testing.T, answer func(*admissionv1.AdmissionReview) int) (url string, caPEM []byte) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		w.WriteHeader(answer(&review))
		_ = json.NewEncoder(w).Encode(review)
	}))
	t.Cleanup(server.Close)
	return server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
}

// SetPatch makes a review answer with a JSON patch.
func SetPatch(review *admissionv1.AdmissionReview, patch string) {
	review.Response.Patch, review.Response.PatchType = []byte(patch), new(admissionv1.PatchTypeJSONPatch)
}

// Registration is a webhook for the Deployments that are labelled hook: Name.
type Registration struct {
	Name, URL     string
	CAPEM         []byte
	ReviewVersion string
	Validating    bool
	FailurePolicy registrationv1.FailurePolicyType
}

// Register makes the configuration Name, with the webhook Name.example.com.
func (r Registration) Register(t *testing.T, config *rest.Config) {
	resource, kind := "mutatingwebhookconfigurations", "MutatingWebhookConfiguration"
	if r.Validating {
		resource, kind = "validatingwebhookconfigurations", "ValidatingWebhookConfiguration"
	}
	// The two kinds have these fields in common.
	body, err := json.Marshal(registrationv1.ValidatingWebhookConfiguration{
		TypeMeta:   metav1.TypeMeta{APIVersion: registrationv1.SchemeGroupVersion.String(), Kind: kind},
		ObjectMeta: metav1.ObjectMeta{Name: r.Name},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name:         r.Name + ".example.com",
			ClientConfig: registrationv1.WebhookClientConfig{URL: &r.URL, CABundle: r.CAPEM},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
				Rule:       registrationv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
			}},
			ObjectSelector:          &metav1.LabelSelector{MatchLabels: map[string]string{"hook": r.Name}},
			FailurePolicy:           &r.FailurePolicy,
			SideEffects:             new(registrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{r.ReviewVersion},
		}},
	})
	if err == nil {
		err = kubernetes.NewForConfigOrDie(config).AdmissionregistrationV1().RESTClient().Post().
			Resource(resource).SetHeader("Content-Type", "application/json").Body(body).Do(t.Context()).Error()
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Hooked is a Deployment for the webhook of a Registration.
func Hooked(name, hook string) *unstructured.Unstructured {
	object := Deployment(name)
	object.SetLabels(map[string]string{"hook": hook})
	return object
}
