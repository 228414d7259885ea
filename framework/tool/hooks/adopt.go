package hooks

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"

	admission "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/relay"
)

// Adopt returns the webhook configurations among a tool's manifests, and makes
// those in the manifests match nothing. They stay under their own names, since
// some tools write their CA into them; the copies that count go through the relay.
func Adopt(manifests []*unstructured.Unstructured) ([]*Configuration, error) {
	var adopted []*Configuration
	for _, object := range manifests {
		if !IsConfiguration(object) {
			continue
		}
		// A CA is often a placeholder, and not even base64.
		for _, client := range fieldpath.Find(object.Object, fieldpath.MustParse("webhooks[*].clientConfig"), fieldpath.NoKeys) {
			fields, _ := client.Value.(map[string]any)
			delete(fields, "caBundle")
		}
		configuration, err := decode(object)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
		adopted = append(adopted, configuration)

		inert, err := configuration.encode()
		if err != nil {
			return nil, err
		}
		fieldpath.Remove(inert.Object, fieldpath.MustParse("webhooks[*].namespaceSelector"))
		makeInert(inert)
		*object = *inert
	}
	return adopted, nil
}

// Converting returns the CRDs among a tool's manifests that have a conversion webhook.
func Converting(manifests []*unstructured.Unstructured) (crds []*unstructured.Unstructured) {
	for _, object := range manifests {
		strategy, _, _ := unstructured.NestedString(object.Object, "spec", "conversion", "strategy")
		if object.GetKind() == "CustomResourceDefinition" && strategy == "Webhook" {
			crds = append(crds, object)
		}
	}
	return crds
}

// RouteConversion points a CRD's conversion webhook at the local tool.
func RouteConversion(crd *unstructured.Unstructured, through *relay.Relay, toolAddress string) error {
	place := []string{"spec", "conversion", "webhook", "clientConfig"}
	fields, _, err := unstructured.NestedMap(crd.Object, place...)
	if err != nil {
		return err
	}
	delete(fields, "caBundle")
	var client admission.WebhookClientConfig
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &client); err != nil {
		return err
	}
	return unstructured.SetNestedMap(crd.Object, map[string]any{
		"url":      through.Passthrough(localURL(client, toolAddress)),
		"caBundle": base64.StdEncoding.EncodeToString(through.CAPEM()),
	}, place...)
}

// TakeBackConversion undoes a tool's change of a routed conversion to its own Service. An apply would leave
// that Service beside the URL, and the server takes only one of the two.
func TakeBackConversion(ctx context.Context, c client.Client, routed *unstructured.Unstructured) error {
	patch := map[string]any{}
	place := fieldpath.MustParse("spec.conversion")
	fieldpath.Set(patch, place, fieldpath.Get(routed.DeepCopy().Object, place))
	fieldpath.Set(patch, place.With(fieldpath.Fields("webhook", "clientConfig", "service")...), nil)
	return client.IgnoreNotFound(c.Patch(ctx, routed.DeepCopy(), client.RawPatch(types.MergePatchType, record.ToJSON(patch))))
}

func localURL(client admission.WebhookClientConfig, toolAddress string) string {
	local := url.URL{Scheme: "https", Host: toolAddress}
	if client.Service != nil {
		local.Path = ptr.Deref(client.Service.Path, "")
	} else if original, err := url.Parse(ptr.Deref(client.URL, "")); err == nil {
		local.Path = original.Path
	}
	return local.String()
}

// Describe makes the configuration for a webhook that a profile describes.
func Describe(webhook profile.WebhookConfig, resources []schema.GroupVersionResource) *Configuration {
	hook := admission.MutatingWebhook{
		Name:                    "tool.kubeskew.io",
		ClientConfig:            admission.WebhookClientConfig{Service: &admission.ServiceReference{Path: &webhook.Path}},
		SideEffects:             ptr.To(admission.SideEffectClassNone),
		AdmissionReviewVersions: webhook.ReviewVersions,
		TimeoutSeconds:          ptr.To[int32](30),
	}
	if len(hook.AdmissionReviewVersions) == 0 {
		hook.AdmissionReviewVersions = []string{"v1"}
	}
	for _, resource := range resources {
		rule := admission.RuleWithOperations{Rule: admission.Rule{
			APIGroups: []string{resource.Group}, APIVersions: []string{resource.Version}, Resources: []string{resource.Resource},
		}}
		for _, operation := range webhook.Admits() {
			rule.Operations = append(rule.Operations, admission.OperationType(operation))
		}
		hook.Rules = append(hook.Rules, rule)
	}
	configuration := &Configuration{Webhooks: []admission.MutatingWebhook{hook}}
	configuration.Name, configuration.APIVersion, configuration.Kind = "profile", admission.SchemeGroupVersion.String(), mutatingKind
	if webhook.Validating {
		configuration.Kind = validatingKind
	}
	return configuration
}
