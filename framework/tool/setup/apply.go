package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/fence"
)

var (
	namespaceKind  = schema.GroupKind{Kind: "Namespace"}
	crdKind        = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	apiServiceKind = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
)

// An Applier writes objects to one cluster. It is safe for concurrent use.
type Applier struct {
	// SkipUnknownKinds makes Apply pass over objects whose kind the server lacks. Set it before use.
	SkipUnknownKinds bool
	// REST, if set, lets Apply wait until the kind of a CRD can be watched.
	REST rest.Interface

	client client.Client
	runID  string
	shared bool

	mutex sync.Mutex
	// ours says, of the namespaces seen so far, whether this run made them.
	ours                  map[string]bool
	skipped, unconfinable map[string]bool
}

type identity struct {
	gvk             schema.GroupVersionKind
	namespace, name string
}

func identify(object *unstructured.Unstructured) identity {
	return identity{object.GroupVersionKind(), object.GetNamespace(), object.GetName()}
}

func (id identity) String() string { return fmt.Sprintf("%s %q", id.gvk.Kind, id.name) }

func (id identity) object() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(id.gvk)
	object.SetNamespace(id.namespace)
	object.SetName(id.name)
	return object
}

// NewApplier returns an Applier that, on a shared cluster, changes only what this run made.
func NewApplier(c client.Client, runID string, shared bool) *Applier {
	return &Applier{client: c, runID: runID, shared: shared, ours: map[string]bool{}, skipped: map[string]bool{}, unconfinable: map[string]bool{}}
}

// The stages of Apply. Admission comes last, since it could refuse the rest.
const (
	namespaceStage = iota
	crdStage
	plainStage
	admissionStage
)

func stage(gvk schema.GroupVersionKind) int {
	switch {
	case gvk.GroupKind() == namespaceKind:
		return namespaceStage
	case gvk.GroupKind() == crdKind:
		return crdStage
	case gvk.Group == "admissionregistration.k8s.io" || gvk.GroupKind() == apiServiceKind:
		return admissionStage
	default:
		return plainStage
	}
}

// IsAdmission says that an object puts something into the path of requests.
func IsAdmission(object *unstructured.Unstructured) bool {
	return stage(object.GroupVersionKind()) == admissionStage
}

// Apply writes objects in an order that works, and returns once their CRDs are
// served. Those that name no namespace go into the given one. It does not change its arguments.
func (a *Applier) Apply(ctx context.Context, namespace string, objects ...*unstructured.Unstructured) error {
	for current := namespaceStage; current <= admissionStage; current++ {
		var crds []*unstructured.Unstructured
		for _, object := range objects {
			if stage(object.GroupVersionKind()) != current {
				continue
			}
			stored, err := a.Store(ctx, namespace, object)
			switch {
			case a.SkipUnknownKinds && meta.IsNoMatchError(err):
				a.locked(func() { a.skipped[object.GetAPIVersion()+" "+identify(object).String()] = true })
			case fence.IsUnconfinable(err):
				a.locked(func() { a.unconfinable[identify(object).String()] = true })
			case err != nil:
				return err
			case current == crdStage:
				crds = append(crds, stored)
			}
		}
		for _, crd := range crds {
			if err := a.awaitServed(ctx, crd); err != nil {
				return err
			}
		}
	}
	return nil
}

// Skipped names the objects that SkipUnknownKinds has left out, sorted.
func (a *Applier) Skipped() (names []string) {
	a.locked(func() { names = slices.Sorted(maps.Keys(a.skipped)) })
	return names
}

// Unconfinable names the objects that Apply has left out since they could affect someone else's, sorted.
func (a *Applier) Unconfinable() (names []string) {
	a.locked(func() { names = slices.Sorted(maps.Keys(a.unconfinable)) })
	return names
}

// Store writes one object and returns it as stored. In a namespace of this run, that is one request.
func (a *Applier) Store(ctx context.Context, namespace string, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	object = object.DeepCopy()
	id := identify(object)
	if err := a.store(ctx, namespace, object); err != nil {
		return nil, fmt.Errorf("apply %s: %w", id, Explain(err))
	}
	return object, nil
}

func (a *Applier) store(ctx context.Context, namespace string, object *unstructured.Unstructured) error {
	mapping, err := a.client.RESTMapper().RESTMapping(object.GroupVersionKind().GroupKind(), object.GroupVersionKind().Version)
	if err != nil {
		return err
	}
	// A manifest that was dumped from a cluster still has these.
	object.SetResourceVersion("")
	object.SetUID("")
	object.SetManagedFields(nil)
	if mapping.Scope.Name() != meta.RESTScopeNameNamespace {
		object.SetNamespace("")
		return a.storeAmongOthers(ctx, object)
	}
	object.SetNamespace(cmp.Or(object.GetNamespace(), namespace))
	ours, err := a.ensureNamespace(ctx, object.GetNamespace())
	if err != nil {
		return err
	}
	if !ours {
		return a.storeAmongOthers(ctx, object)
	}
	return a.serverSideApply(ctx, object)
}

// storeAmongOthers writes where an object of the same name may be someone else's.
func (a *Applier) storeAmongOthers(ctx context.Context, object *unstructured.Unstructured) error {
	existing, created, err := a.getOrCreate(ctx, object)
	switch {
	case err != nil:
		return err
	case created:
	case a.marks(existing) || !a.shared:
		return a.serverSideApply(ctx, object)
	case object.GroupVersionKind().GroupKind() != namespaceKind:
		return errors.New("the cluster has it already, and kubeskew overwrites only what this run made; remove it from the cluster or from the profile")
	}
	object.Object = existing.Object
	return nil
}

func (a *Applier) getOrCreate(ctx context.Context, object *unstructured.Unstructured) (stored *unstructured.Unstructured, created bool, err error) {
	key := client.ObjectKeyFromObject(object)
	stored = identify(object).object()
	if err := a.client.Get(ctx, key, stored); !apierrors.IsNotFound(err) {
		return stored, false, err
	}
	label := profile.Object{"metadata": profile.Object{"labels": profile.Object{clusters.RunLabel: a.runID}}}
	labelled := &unstructured.Unstructured{Object: profile.Merge(object.DeepCopy().Object, label)}
	err = a.client.Create(ctx, labelled, client.FieldOwner(clusters.ProfileFieldManager))
	if apierrors.IsAlreadyExists(err) {
		return stored, false, a.client.Get(ctx, key, stored)
	}
	if err != nil {
		return nil, false, err
	}
	return labelled, true, nil
}

func (a *Applier) marks(object *unstructured.Unstructured) bool {
	return object.GetLabels()[clusters.RunLabel] == a.runID
}

func (a *Applier) serverSideApply(ctx context.Context, object *unstructured.Unstructured) error {
	body, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	return a.client.Patch(ctx, object, client.RawPatch(types.ApplyPatchType, body), client.FieldOwner(clusters.ProfileFieldManager), client.ForceOwnership)
}

// ensureNamespace makes a namespace that is missing, and says whether it is this run's.
func (a *Applier) ensureNamespace(ctx context.Context, name string) (ours bool, err error) {
	var known bool
	a.locked(func() { ours, known = a.ours[name] })
	if known {
		return ours, nil
	}
	namespace, _, err := a.getOrCreate(ctx, identity{gvk: namespaceKind.WithVersion("v1"), name: name}.object())
	if err != nil {
		return false, err
	}
	ours = a.marks(namespace)
	a.locked(func() { a.ours[name] = ours })
	return ours, nil
}

func (a *Applier) locked(do func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	do()
}
