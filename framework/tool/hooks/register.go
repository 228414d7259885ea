package hooks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	admission "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient/wait"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/relay"
)

// A configuration takes effect as a whole. So each gets one more webhook, which
// always fails and matches only a probe: once the probe fails, the rest is live.
const (
	ProbeWebhook = "probe.kubeskew.io"
	// ProbeAddress is where the relay is told to send probes. It must refuse to dial it.
	ProbeAddress = "probe.invalid:443"
	probeLabel   = "kubeskew.io/probe"
)

// A Registrar registers webhooks for one namespace of one cluster.
type Registrar struct {
	Client           client.Client
	Namespace, RunID string
	// Shared says that a configuration without the run's label is someone else's.
	Shared  bool
	Timeout time.Duration

	registered []*unstructured.Unstructured
}

// Register sends the namespace's requests to a local tool, and returns once that has taken effect.
func (r *Registrar) Register(ctx context.Context, configuration *Configuration, through *relay.Relay, toolAddress string) error {
	relayed := Configuration{TypeMeta: configuration.TypeMeta}
	relayed.Name = r.Namespace + "-" + configuration.Name
	relayed.Labels = map[string]string{clusters.RunLabel: r.RunID}
	route := func(name, toolURL string) admission.WebhookClientConfig {
		return admission.WebhookClientConfig{URL: ptr.To(through.Route(name, configuration.Validating(), toolURL)), CABundle: through.CAPEM()}
	}
	for _, original := range configuration.Webhooks {
		hook := original.DeepCopy()
		hook.ClientConfig = route(hook.Name, localURL(hook.ClientConfig, toolAddress))
		hook.NamespaceSelector = require(hook.NamespaceSelector, corev1.LabelMetadataName, metav1.LabelSelectorOpIn, r.Namespace)
		relayed.Webhooks = append(relayed.Webhooks, *hook)
	}
	probe := r.instrument(&relayed, route(ProbeWebhook, "https://"+ProbeAddress))

	object, err := relayed.encode()
	if err != nil {
		return err
	}
	// The name is the run's own, so one that exists is from a try whose answer was lost.
	if err := client.IgnoreAlreadyExists(r.Client.Create(ctx, object)); err != nil {
		return fmt.Errorf("registering the webhooks of %s: %w", configuration.Name, err)
	}
	r.registered = append(r.registered, object)
	return r.await(ctx, probe)
}

// Instrument lets BypassLabel work on the webhooks of a tool inside the cluster, and returns them.
func (r *Registrar) Instrument(ctx context.Context, isTool func(name string) bool) ([]*Configuration, error) {
	var all []*Configuration
	for _, kind := range []string{mutatingKind, validatingKind} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(admission.SchemeGroupVersion.WithKind(kind + "List"))
		if err := r.Client.List(ctx, list); err != nil {
			return nil, err
		}
		for _, object := range list.Items {
			if !isTool(object.GetName()) || r.Shared && object.GetLabels()[clusters.RunLabel] != r.RunID {
				continue
			}
			configuration, err := r.instrumentInPlace(ctx, &object)
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", kind, object.GetName(), err)
			}
			all = append(all, configuration)
		}
	}
	return all, nil
}

func (r *Registrar) instrumentInPlace(ctx context.Context, object *unstructured.Unstructured) (configuration *Configuration, err error) {
	var probe *corev1.ConfigMap
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := r.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		if configuration, err = decode(object); err != nil {
			return err
		}
		probe = r.instrument(configuration, admission.WebhookClientConfig{Service: &admission.ServiceReference{Namespace: r.Namespace, Name: "no-such-service"}})
		changed, err := configuration.encode()
		if err != nil {
			return err
		}
		return r.Client.Update(ctx, changed)
	})
	if err != nil {
		return nil, err
	}
	return configuration, r.await(ctx, probe)
}

// instrument adds the bypass and the probe's webhook, and returns the probe.
func (r *Registrar) instrument(configuration *Configuration, nowhere admission.WebhookClientConfig) *corev1.ConfigMap {
	configuration.Webhooks = slices.DeleteFunc(configuration.Webhooks, func(hook admission.MutatingWebhook) bool { return hook.Name == ProbeWebhook })
	for i, hook := range configuration.Webhooks {
		configuration.Webhooks[i].ObjectSelector = require(hook.ObjectSelector, record.BypassLabel, metav1.LabelSelectorOpDoesNotExist)
	}
	id := rand.String(12)
	configuration.Webhooks = append(configuration.Webhooks, admission.MutatingWebhook{
		Name:         ProbeWebhook,
		ClientConfig: nowhere,
		Rules: []admission.RuleWithOperations{{
			Operations: []admission.OperationType{admission.Create},
			Rule:       admission.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
		}},
		ObjectSelector:          require(nil, probeLabel, metav1.LabelSelectorOpIn, id),
		NamespaceSelector:       require(nil, corev1.LabelMetadataName, metav1.LabelSelectorOpIn, r.Namespace),
		SideEffects:             ptr.To(admission.SideEffectClassNone),
		AdmissionReviewVersions: []string{"v1"},
	})
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name: "probe", Namespace: r.Namespace, Labels: map[string]string{probeLabel: id, record.BypassLabel: "true"},
	}}
}

func (r *Registrar) await(ctx context.Context, probe *corev1.ConfigMap) error {
	var last error
	err := wait.For(func(ctx context.Context) (bool, error) {
		last = r.Client.Create(ctx, probe.DeepCopy(), client.DryRunAll)
		return last != nil && strings.Contains(last.Error(), ProbeWebhook), nil
	}, wait.WithContext(ctx), wait.WithImmediate(), wait.WithInterval(20*time.Millisecond), wait.WithTimeout(r.Timeout))
	if err != nil {
		return fmt.Errorf("the webhook's registration did not take effect: %w", errors.Join(err, last))
	}
	return nil
}

// Unregister removes what Register made.
func (r *Registrar) Unregister(ctx context.Context) (err error) {
	for _, object := range r.registered {
		err = errors.Join(err, client.IgnoreNotFound(r.Client.Delete(ctx, object)))
	}
	r.registered = nil
	return err
}
