package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters/owner"
)

const parallelRemovals = 8

// RemoveAll deletes what the Applier made, in the reverse order of Apply. It
// goes on past errors, and does not wait for namespaces to finish.
func (a *Applier) RemoveAll(ctx context.Context) error {
	var made []identity
	a.locked(func() {
		made = slices.Collect(maps.Keys(a.made))
		clear(a.made)
		clear(a.ours)
	})
	failures := make([]error, len(made))
	for current := admissionStage; current >= namespaceStage; current-- {
		var removals errgroup.Group
		removals.SetLimit(parallelRemovals)
		for i, id := range made {
			if stage(id.gvk) == current {
				removals.Go(func() error {
					if err := a.remove(ctx, id); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
						failures[i] = fmt.Errorf("remove %s: %w", id, Explain(err))
					}
					return nil
				})
			}
		}
		_ = removals.Wait() // each reports through failures
	}
	return errors.Join(failures...)
}

func (a *Applier) remove(ctx context.Context, id identity) error {
	err := a.client.Delete(ctx, id.object(), client.PropagationPolicy(metav1.DeletePropagationBackground))
	if err != nil || stage(id.gvk) != plainStage {
		return err
	}
	return a.Release(ctx, id.object())
}

// Release takes the finalizers of a tool that has stopped off an object.
func (a *Applier) Release(ctx context.Context, object *unstructured.Unstructured) error {
	if err := a.client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return err
	}
	if patch := owner.ReleasePatch(object); patch != nil {
		return a.client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
	}
	return nil
}
