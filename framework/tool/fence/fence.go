// Package fence keeps a run from the objects of a cluster's owner. It is a
// transport under every client of the run: the tool's, the steps' and our own.
//
// A write passes only if its object is in one of the run's namespaces, has the
// run's label, or is new and of a kind that can be confined to the run.
package fence

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/framework/tool/intercept"
)

// An Author is who decides what a request holds.
type Author int

const (
	// Program is the tool, or an exec step.
	Program Author = iota
	// Profile is what the user has written down: fixtures, manifests, and apply and patch steps.
	Profile
)

// Run is whose objects a fence lets be written.
type Run struct {
	ID, Namespace string
	// MayCreate says whether the user has allowed a kind that has no namespace.
	MayCreate func(schema.GroupVersionKind) bool
}

// A Fence serves one run. It is safe for concurrent use.
type Fence struct {
	run     Run
	cluster *existing.Client

	mutex sync.Mutex
	made  map[existing.Ref]bool
	// writing has a lock for each object, so that no write of the run comes between the check of another and its effect.
	writing map[existing.Ref]*sync.Mutex
}

// New returns a fence that looks objects up, and removes them, with config.
func New(config *rest.Config, run Run) (*Fence, error) {
	cluster, err := existing.NewClient(config)
	if err != nil {
		return nil, err
	}
	return &Fence{run: run, cluster: cluster, made: map[existing.Ref]bool{}, writing: map[existing.Ref]*sync.Mutex{}}, nil
}

// Around returns a configuration whose requests go through the fence.
func (f *Fence) Around(config *rest.Config, author Author) (*rest.Config, error) {
	return intercept.Writes(config, func(request *intercept.Write) (*http.Response, error) { return f.handle(request, author) })
}

// RemoveAll removes the run's namespace, and all that was created through the fence.
func (f *Fence) RemoveAll(ctx context.Context) error {
	f.remember(existing.Ref{Resource: existing.Namespaces, Name: f.run.Namespace})
	f.mutex.Lock()
	made := slices.Collect(maps.Keys(f.made))
	f.mutex.Unlock()
	return f.cluster.RemoveAll(ctx, f.run.ID, made)
}

func (f *Fence) remember(ref existing.Ref) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.made[ref] = true
}

func (f *Fence) lockOf(ref existing.Ref) *sync.Mutex {
	ref.Resource.Version = ""
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.writing[ref] == nil {
		f.writing[ref] = new(sync.Mutex)
	}
	return f.writing[ref]
}

type ownership int

const (
	theirs ownership = iota
	ours
	absent
)

// whose goes by an object's own label. What we may not read is not ours.
func (f *Fence) whose(ctx context.Context, ref existing.Ref) (ownership, error) {
	switch runID, err := f.cluster.RunOf(ctx, ref); {
	case apierrors.IsNotFound(err):
		return absent, nil
	case apierrors.IsForbidden(err):
		return theirs, nil
	case runID == f.run.ID:
		return ours, nil
	default:
		return theirs, err
	}
}

// OwnsNamespace says whether the run made a namespace, and so all that is in it.
func (f *Fence) OwnsNamespace(ctx context.Context, name string) (bool, error) {
	if name == "" || name == f.run.Namespace {
		return name != "", nil
	}
	owner, err := f.whose(ctx, existing.Ref{Resource: existing.Namespaces, Name: name})
	return owner == ours, err
}
