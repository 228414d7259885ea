package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// Many fixtures wait at once, so the polling slows down.
const (
	firstInterval   = 25 * time.Millisecond
	longestInterval = 500 * time.Millisecond
)

// WaitFor waits until an object meets a condition, or says what it saw last
// when ctx ends. With a * in the name, any one such object will do.
func WaitFor(ctx context.Context, c client.Client, namespace string, w profile.WaitFor) error {
	last := errors.New("the server did not answer")
	for interval := firstInterval; ; interval = min(interval*3/2, longestInterval) {
		unmet := look(ctx, c, namespace, w)
		if unmet == nil {
			return nil
		}
		if apierrors.IsForbidden(unmet) {
			return fmt.Errorf("wait for %s %q: %w", w.Kind, w.Name, setup.Explain(unmet))
		}
		if ctx.Err() == nil {
			last = unmet
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s %q: %w (%w)", w.Kind, w.Name, setup.Explain(last), ctx.Err())
		case <-time.After(interval):
		}
	}
}

// look says why the wait is not over.
func look(ctx context.Context, c client.Client, namespace string, w profile.WaitFor) error {
	objects, err := fetch(ctx, c, objectAt(w.Target, namespace))
	if err != nil {
		return err
	}
	if w.Absent && w.Path == "" {
		if len(objects) > 0 {
			return errors.New("it still exists")
		}
		return nil
	}
	err = errors.New("it does not exist")
	for _, object := range objects {
		if err = check(w.Condition, object.Object); err == nil {
			break
		}
	}
	return err
}

func fetch(ctx context.Context, c client.Client, wanted *unstructured.Unstructured) ([]unstructured.Unstructured, error) {
	if !strings.Contains(wanted.GetName(), "*") {
		if err := c.Get(ctx, client.ObjectKeyFromObject(wanted), wanted); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		return []unstructured.Unstructured{*wanted}, nil
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(wanted.GroupVersionKind().GroupVersion().WithKind(wanted.GetKind() + "List"))
	err := c.List(ctx, &list, client.InNamespace(wanted.GetNamespace()))
	return slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool {
		return !fieldpath.Glob(wanted.GetName(), item.GetName())
	}), err
}

func check(condition profile.Condition, object profile.Object) error {
	if condition.Path == "" {
		return nil
	}
	matches, err := profile.Find(object, condition.Path)
	if err != nil {
		return err
	}
	if len(matches) == 0 && !condition.Absent {
		return fmt.Errorf("it has no %s", condition.Path)
	}
	for _, match := range matches {
		if !condition.Holds(match.Value) {
			return fmt.Errorf("%s is %.200q", condition.Path, fmt.Sprint(match.Value))
		}
	}
	return nil
}
