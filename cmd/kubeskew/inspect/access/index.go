package access

import (
	"fmt"
	"regexp"

	admission "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// An Index has the objects that give pods their access.
type Index struct {
	// Live says that they are all that a cluster has, so that what is not here is not granted.
	Live bool
	// Gaps name what could not be read, and may grant anything.
	Gaps []string

	roles    []role
	bindings []rbacv1.RoleBinding
	webhooks []indexedHook
	// services are by name.
	services  map[string][]service
	ofAccount map[string]Access
}

// NewIndex makes an empty one. All objects must be added before it is asked.
func NewIndex(live bool) *Index {
	return &Index{Live: live, services: map[string][]service{}, ofAccount: map[string]Access{}}
}

// A role is a Role or a ClusterRole.
type role = rbacv1.ClusterRole

type service struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector map[string]string `json:"selector"`
	} `json:"spec"`
}

type hookSpec struct {
	Name         string `json:"name"`
	ClientConfig struct {
		Service *admission.ServiceReference `json:"service"`
	} `json:"clientConfig"`
	Rules       []admission.RuleWithOperations `json:"rules"`
	MatchPolicy *admission.MatchPolicyType     `json:"matchPolicy"`
}

type indexedHook struct {
	hookSpec
	grants []Grant
	// served says that a pod was found behind it.
	served bool
}

var placeholder = regexp.MustCompile(`\{\{|\$[{(]`)

// Add takes an object if it bears on access. Nothing is written back, so old types lose nothing here.
func (x *Index) Add(object *unstructured.Unstructured) {
	var err error
	switch object.GroupVersionKind().GroupKind().String() {
	case "Role." + rbacv1.GroupName, "ClusterRole." + rbacv1.GroupName:
		x.roles, err = appendTyped(x.roles, object.Object)
	case "RoleBinding." + rbacv1.GroupName, "ClusterRoleBinding." + rbacv1.GroupName:
		x.bindings, err = appendTyped(x.bindings, object.Object)
	case "Service":
		x.services[object.GetName()], err = appendTyped(x.services[object.GetName()], object.Object)
	case "MutatingWebhookConfiguration." + admission.GroupName, "ValidatingWebhookConfiguration." + admission.GroupName:
		var configuration struct {
			Webhooks []hookSpec `json:"webhooks"`
		}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &configuration)
		mutating := object.GetKind() == "MutatingWebhookConfiguration"
		for _, hook := range configuration.Webhooks {
			x.webhooks = append(x.webhooks, indexedHook{hookSpec: hook, grants: hook.grants(mutating)})
		}
	default:
		if !x.Live && holdsGrants(object) {
			gap := fmt.Sprintf("the %s %s holds RBAC or webhooks in a form of its own", object.GetKind(), object.GetName())
			x.Gaps = append(x.Gaps, gap)
		}
	}
	if err != nil {
		x.Gaps = append(x.Gaps, fmt.Sprintf("the %s %s is malformed", object.GetKind(), object.GetName()))
	} else if !x.Live && placeholder.MatchString(fmt.Sprint(object.Object["subjects"], object.Object["rules"])) {
		x.Gaps = append(x.Gaps, fmt.Sprintf("the %s %s is a template", object.GetKind(), object.GetName()))
	}
}

// BearsOn says that Add has a use for the object.
func BearsOn(object *unstructured.Unstructured) bool {
	group := object.GroupVersionKind().Group
	return group == rbacv1.GroupName || group == admission.GroupName || object.GetKind() == "Service" || holdsGrants(object)
}

const grantingKinds = `((Cluster)?Role(Binding)?|(Mutating|Validating)WebhookConfiguration)`

var (
	grantingKind     = regexp.MustCompile(`^` + grantingKinds + `$`)
	grantingManifest = regexp.MustCompile(`\bkind"?: *["']?` + grantingKinds + `\b`)
)

// holdsGrants finds roles, bindings and webhooks at any depth, even as text. Installers' own kinds
// wrap them, as a ClusterServiceVersion does, and OpenShift has them in a group of its own.
func holdsGrants(object *unstructured.Unstructured) (holds bool) {
	fieldpath.Walk(fieldpath.Match{Value: object.Object}, fieldpath.NoKeys, func(place fieldpath.Match) bool {
		text, _ := place.Value.(string)
		fields, _ := place.Value.(map[string]any)
		kind, _ := fields["kind"].(string)
		isRule := fields["resources"] != nil && (fields["verbs"] != nil || fields["operations"] != nil)
		holds = holds || isRule || grantingKind.MatchString(kind) || grantingManifest.MatchString(text)
		return !holds
	})
	return holds
}

func appendTyped[T any](list []T, object map[string]any) ([]T, error) {
	var typed T
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object, &typed); err != nil {
		return list, err
	}
	return append(list, typed), nil
}

// A Pod is what tells the access of a workload's pods.
type Pod struct {
	Namespace, Account string
	Labels             map[string]string
}

// Of gives the access of a pod.
func (x *Index) Of(pod Pod) Access {
	return Access{Gaps: x.Gaps}.With(x.byRBAC(pod)).With(x.byWebhooks(pod))
}
