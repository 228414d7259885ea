package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/tool"
)

// A filter reads the fixture's manifest, and writes one that kubeskew then creates.
type filter struct {
	controller
	// ${input} has one fixed path, since the profile's files may name it too. So runs take turns.
	inputTurn sync.Mutex
}

func (*filter) runsOnEachManifest() {}

func (*filter) place(f *Fixture) error {
	f.Filtered = true
	return nil
}

func (d *filter) feed(ctx context.Context, t *Tool, together bool, fixtures ...*Fixture) {
	output := &record.Output{Together: together}
	var inputs []*unstructured.Unstructured
	for _, f := range fixtures {
		input := f.object.DeepCopy()
		if t.planted {
			plant.Into(input.Object)
		}
		inputs, output.Fixtures = append(inputs, input), append(output.Fixtures, f.Name)
	}
	originals := map[string]record.JSON{}
	stream, err := d.run(ctx, t, inputs)
	if err == nil {
		var documents []*unstructured.Unstructured
		documents, err = manifest.Decode("the filter's output", bytes.NewReader(stream))
		output.Unparsable = err != nil
		for _, document := range documents {
			whole := record.ToJSON(document.Object)
			// A filter may decrypt or make up secrets, which we could not know to redact.
			if document.GetKind() == "Secret" {
				document.Object = map[string]any{"apiVersion": document.GetAPIVersion(), "kind": "Secret", "metadata": map[string]any{"name": document.GetName()}}
			}
			recorded := record.ToJSON(document.Object)
			output.Documents, originals[recorded.String()] = append(output.Documents, recorded), whole
		}
	}
	output.Failure = t.failureOf(err)
	t.recorder.Add(record.Event{Output: output})
	var additions []record.JSON
	t.recorder.read(func(e *judge.Evidence) { additions = e.Additions(output) })
	var trying sync.WaitGroup
	for _, document := range additions {
		trying.Go(func() { t.tryAddition(ctx, originals[document.String()]) })
	}
	trying.Wait()
	t.recorder.advance()
}

// tryAddition asks the server about a document that the filter added, and records that as a request of the tool's.
func (t *Tool) tryAddition(ctx context.Context, document record.JSON) {
	defer t.takeSlot()()
	object := &unstructured.Unstructured{Object: document.Object()}
	plant.Strip(object.Object)
	kind := object.GroupVersionKind()
	request := record.Request{Method: http.MethodPost, Verb: "create", DryRun: true, Code: http.StatusNotFound}
	request.Resource, _ = meta.UnsafeGuessKindToResource(kind)
	request.URL = kind.GroupVersion().String() + "/" + request.Resource.Resource
	request.SetBody(document)
	mapping, err := t.namespace.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err == nil {
		if request.Resource = mapping.Resource; mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			request.Namespace = t.namespace.Name
		}
		object.SetNamespace(request.Namespace)
		var stored *unstructured.Unstructured
		stored, err = t.namespace.Dynamic.Resource(request.Resource).Namespace(request.Namespace).Create(ctx, object, metav1.CreateOptions{DryRun: asDryRun.DryRun, FieldValidation: metav1.FieldValidationStrict})
		if request.Status = t.failureOf(err).Status; request.Status != nil {
			request.Code = int(request.Status.Code)
		} else if request.Code = http.StatusOK; err == nil && stored.GetKind() != "Secret" {
			t.recorder.Add(record.Event{Revision: &record.Revision{Resource: request.Resource, Meta: record.MetaOf(unmanaged(stored)), Object: unmanaged(stored)}})
		}
	}
	if isUnanswered(err) {
		t.fail(fmt.Errorf("trying the %s that the filter added: %w", kind.Kind, err))
		return
	}
	request = request.Concealed()
	t.recorder.Add(record.Event{Request: &request})
}

// isUnanswered says that an error tells nothing about the object that was sent, so it is neither valid nor invalid.
func isUnanswered(err error) bool {
	var netError *url.Error
	return errors.As(err, &netError) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded) ||
		apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) || apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err)
}

func (d *filter) run(ctx context.Context, t *Tool, inputs []*unstructured.Unstructured) (stream []byte, err error) {
	p, vars := t.running.Build.Profile, t.running.Host.Vars()
	var run tool.Exec
	if run.Stdin, err = manifest.Encode(inputs...); err != nil {
		return nil, err
	}
	if profile.Mentions(p.Profile, "input") {
		d.inputTurn.Lock()
		defer d.inputTurn.Unlock()
		if err := os.WriteFile(fmt.Sprint(vars["input"]), run.Stdin, 0o600); err != nil {
			return nil, err
		}
		run.Stdin = nil
	}
	if run.Args, err = profile.Expand(p.Command, vars); err != nil {
		return nil, err
	}
	defer t.takeSlot()()
	ctx, cancel := context.WithTimeout(ctx, t.job.Timeout)
	defer cancel()
	return t.running.Host.Exec(ctx, run)
}

func (d *filter) present(ctx context.Context, f *Fixture) error {
	if err := f.storeWithoutTool(ctx, asDryRun); err != nil {
		return err
	}
	if !f.progress().Filtered {
		d.feed(ctx, f.tool, false, f)
	}
	return f.step(ctx, record.ApplyOutput, func(step *record.Step) error {
		output := &unstructured.Unstructured{}
		f.tool.recorder.read(func(e *judge.Evidence) { output.Object = e.Output(f.Name) })
		output.SetNamespace(f.built.GetNamespace())
		defer f.tool.takeSlot()()
		stored, err := f.create(ctx, f.Resource, output, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		// Record the refusal, and retry without strict validation, so that the rest of the output can be judged.
		if apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "strict decoding error") {
			f.tool.recorder.Add(record.Event{Step: &record.Step{Fixture: f.Name, Action: record.Validate, Failure: f.tool.failureOf(err)}})
			stored, err = f.create(ctx, f.Resource, output, forReal)
		}
		step.Stored = unmanaged(stored)
		return err
	})
}

func (*filter) hasHadItsChance(*Fixture) bool { return true }

func (*filter) describe(f *Fixture, recipe *Recipe) error {
	p := recipe.job.Profile
	var words []string
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		words = append(words, name+"="+p.Env[name])
	}
	if words != nil {
		words = slices.Insert(words, 0, "env")
	}
	words, err := profile.Expand(append(words, p.Command...), f.vars)
	recipe.commands = [][]string{slices.Concat([]string{"cat", recipe.file, "|"}, words, strings.Fields("| kubectl create --dry-run=server -o yaml -f -"))}
	return err
}
