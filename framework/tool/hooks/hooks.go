// Package hooks puts a tool's admission webhooks in the API server's path, and takes them out again.
package hooks

import (
	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

const (
	mutatingKind   = "MutatingWebhookConfiguration"
	validatingKind = "ValidatingWebhookConfiguration"
)

// A Configuration is a mutating or a validating one. The mutating type has all the fields of both.
type Configuration admission.MutatingWebhookConfiguration

// Validating says that the webhooks cannot change an object.
func (c *Configuration) Validating() bool { return c.Kind == validatingKind }

// IsConfiguration says whether a manifest registers admission webhooks.
func IsConfiguration(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == admission.SchemeGroupVersion.String() && (object.GetKind() == mutatingKind || object.GetKind() == validatingKind)
}

func decode(object *unstructured.Unstructured) (*Configuration, error) {
	var configuration Configuration
	return &configuration, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &configuration)
}

func (c *Configuration) encode() (*unstructured.Unstructured, error) {
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(c)
	return &unstructured.Unstructured{Object: object}, err
}

func require(selector *metav1.LabelSelector, label string, operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
	if selector = selector.DeepCopy(); selector == nil {
		selector = &metav1.LabelSelector{}
	}
	selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: label, Operator: operator, Values: values})
	return selector
}

// Request is what rules and selectors look at.
type Request = webhook.Request

// ReachOf says whether the server will call any of the webhooks for a request.
func ReachOf(configurations []*Configuration, request Request) record.Reach {
	if len(configurations) == 0 {
		return record.NoWebhook
	}
	reach := record.NoRule
	for _, configuration := range configurations {
		for _, hook := range configuration.Webhooks {
			switch match := webhook.MatchRequest(hook, request); {
			case match == webhook.Always:
				return record.Called
			case match == webhook.Maybe:
				reach = max(reach, record.Perhaps)
			case webhook.MatchRules(hook, request) != webhook.Never:
				reach = max(reach, record.Unselected)
			}
		}
	}
	return reach
}

// Validators names the validating webhooks that the server is sure to call for a request.
func Validators(configurations []*Configuration, request Request) (names []string) {
	for _, configuration := range configurations {
		for _, hook := range configuration.Webhooks {
			if configuration.Validating() && webhook.MatchRequest(hook, request) == webhook.Always {
				names = append(names, hook.Name)
			}
		}
	}
	return names
}
