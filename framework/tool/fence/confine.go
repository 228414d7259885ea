package fence

import (
	"context"
	"maps"
	"strings"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

var (
	serviceAccounts = schema.GroupVersionResource{Version: "v1", Resource: "serviceaccounts"}
	runLabel        = fieldpath.Fields("metadata", "labels", clusters.RunLabel)
)

var admissionConfiners = map[string]func(object, namespaceRequirement map[string]any){
	"mutatingwebhookconfigurations.admissionregistration.k8s.io":     hooks.RestrictWebhooks,
	"validatingwebhookconfigurations.admissionregistration.k8s.io":   hooks.RestrictWebhooks,
	"mutatingadmissionpolicies.admissionregistration.k8s.io":         confinePolicy,
	"validatingadmissionpolicies.admissionregistration.k8s.io":       confinePolicy,
	"mutatingadmissionpolicybindings.admissionregistration.k8s.io":   confinePolicyBinding,
	"validatingadmissionpolicybindings.admissionregistration.k8s.io": confinePolicyBinding,
}

// confine edits an object outside the run's namespaces, so that it has the run's label
// and no effect on other people's objects. A confined object is left as it is.
func (f *Fence) confine(ctx context.Context, resource schema.GroupVersionResource, object *unstructured.Unstructured) error {
	fieldpath.Set(object.Object, runLabel, f.run.ID)
	if kind, _ := fixtures.KindOf(resource.GroupResource()); kind.HasPod {
		// What a controller makes from these is the run's too.
		fieldpath.Set(object.Object, kind.PodPath.With(runLabel...), f.run.ID)
		fieldpath.Set(object.Object, fieldpath.MustParse("spec.volumeClaimTemplates[*]").With(runLabel...), f.run.ID)
	}
	// A default class is given to everyone's new objects.
	maps.DeleteFunc(mapAt(object.Object, "metadata", "annotations"), func(name string, value any) bool {
		return strings.HasSuffix(name, "/is-default-class") && value == "true"
	})

	name := resource.GroupResource().String()
	if confiner, isAdmission := admissionConfiners[name]; isAdmission {
		confiner(object.Object, map[string]any{"key": clusters.RunLabel, "operator": "In", "values": []any{f.run.ID}})
	}
	switch name {
	case "priorityclasses.scheduling.k8s.io":
		delete(object.Object, "globalDefault")
	case "clusterroles.rbac.authorization.k8s.io":
		// These would add its rules to the cluster's own roles, such as edit.
		maps.DeleteFunc(mapAt(object.Object, "metadata", "labels"), func(name string, _ any) bool {
			return strings.Contains(name, "/aggregate-to-")
		})
	case "clusterrolebindings.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io":
		return f.confineSubjects(ctx, object)
	}
	return nil
}

// confinePolicy matters if one of the cluster's own bindings names the policy.
func confinePolicy(policy, requirement map[string]any) {
	hooks.RestrictPolicy(policy, fieldpath.Fields("spec", "matchConstraints"), requirement)
}

func confinePolicyBinding(binding, requirement map[string]any) {
	hooks.RestrictPolicy(binding, fieldpath.Fields("spec", "matchResources"), requirement)
}

// confineSubjects takes the cluster's users, groups and service accounts out of a role binding.
func (f *Fence) confineSubjects(ctx context.Context, binding *unstructured.Unstructured) error {
	subjects, _ := binding.Object["subjects"].([]any)
	var kept []any
	for _, subject := range subjects {
		fields, _ := subject.(map[string]any)
		account := existing.Ref{Resource: serviceAccounts, Namespace: binding.GetNamespace()}
		account.Name, _ = fields["name"].(string)
		if namespace, _ := fields["namespace"].(string); namespace != "" {
			account.Namespace = namespace
		}
		if fields["kind"] != rbac.ServiceAccountKind {
			continue
		}
		isTheirs, err := f.isTheirs(ctx, account)
		if err != nil {
			return err
		}
		if !isTheirs {
			kept = append(kept, subject)
		}
	}
	if len(kept) < len(subjects) {
		binding.Object["subjects"] = kept
	}
	return nil
}

// isTheirs is false of an object that does not exist, which a later manifest may make.
func (f *Fence) isTheirs(ctx context.Context, ref existing.Ref) (bool, error) {
	if inside, err := f.OwnsNamespace(ctx, ref.Namespace); inside || err != nil {
		return false, err
	}
	owner, err := f.whose(ctx, ref)
	return owner == theirs, err
}

// mapAt is not a copy. It is nil if there is no map.
func mapAt(object map[string]any, fields ...string) map[string]any {
	found, _ := fieldpath.Get(object, fieldpath.Fields(fields...)).(map[string]any)
	return found
}
