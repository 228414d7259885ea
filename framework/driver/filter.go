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

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/timeline"
	"github.com/kubeskew/kubeskew/framework/tool"
)

// A filter reads the fixture's manifest, and writes one that kubeskew then creates.
type filter struct{ controller }

func (filter) locate(f *Fixture) error {
	f.Filtered = true
	return nil
}

// feedTogether gives a filter some fixtures in one stream, as its users do. It does nothing for other tools.
func (s *Scenario) feedTogether(fixtures []*Fixture) {
	if s.Profile.Type == profile.Filter && s.isRunning() {
		s.feed(s.running.alive, true, fixtures...)
	}
}

func (s *Scenario) feed(ctx context.Context, together bool, fixtures ...*Fixture) {
	output := &record.Output{Together: together}
	var inputs []*unstructured.Unstructured
	for _, f := range fixtures {
		input := f.object.DeepCopy()
		if f.Planted {
			plant.Into(input.Object)
		}
		inputs, output.Fixtures = append(inputs, input), append(output.Fixtures, f.Name)
	}
	originals := map[string]record.JSON{}
	stream, err := s.runFilter(ctx, inputs)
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
	output.Failure = failureOf(err)
	s.recorder.Add(record.Event{Output: output})
	additions := ask(s.recorder, func(log *timeline.Log) []record.JSON { return log.Additions(output) })
	inParallel(additions, func(document record.JSON) { s.tryAddition(ctx, originals[document.String()]) })
}

// tryAddition asks the server about a document that the filter added, and records that as a request of the tool's.
func (s *Scenario) tryAddition(ctx context.Context, document record.JSON) {
	defer s.takeSlot()()
	object := &unstructured.Unstructured{Object: document.Object()}
	plant.Strip(object.Object)
	kind := object.GroupVersionKind()
	request := record.Request{Method: http.MethodPost, Verb: "create", DryRun: true, Code: http.StatusNotFound}
	request.Resource, _ = meta.UnsafeGuessKindToResource(kind)
	request.URL = kind.GroupVersion().String() + "/" + request.Resource.Resource
	request.SetBody(document)
	mapping, err := s.Namespace.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err == nil {
		if request.Resource = mapping.Resource; mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			request.Namespace = s.Namespace.Name
		}
		object.SetNamespace(request.Namespace)
		var stored *unstructured.Unstructured
		stored, err = s.Namespace.Dynamic.Resource(request.Resource).Namespace(request.Namespace).Create(ctx, object, metav1.CreateOptions{DryRun: asDryRun.DryRun, FieldValidation: metav1.FieldValidationStrict})
		if request.Status = failureOf(err).Status; request.Status != nil {
			request.Code = int(request.Status.Code)
		} else if request.Code = http.StatusOK; err == nil && stored.GetKind() != "Secret" {
			s.recorder.Add(record.Event{Revision: &record.Revision{Resource: request.Resource, Meta: record.MetaOf(withoutManagedFields(stored)), Object: withoutManagedFields(stored)}})
		}
	}
	if isUnanswered(err) {
		s.fail(fmt.Errorf("trying the %s that the filter added: %w", kind.Kind, err))
		return
	}
	request = request.Concealed()
	s.recorder.Add(record.Event{Request: &request})
}

// isUnanswered says that an error tells nothing about the object that was sent, so it is neither valid nor invalid.
func isUnanswered(err error) bool {
	var netError *url.Error
	return errors.As(err, &netError) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded) ||
		apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) || apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err)
}

func (s *Scenario) runFilter(ctx context.Context, inputs []*unstructured.Unstructured) (stream []byte, err error) {
	p, vars := s.running.tool.Build.Profile, s.running.tool.Host.Vars()
	var run tool.Exec
	if run.Stdin, err = manifest.Encode(inputs...); err != nil {
		return nil, err
	}
	if profile.Mentions(p.Profile, "input") {
		s.inputTurn.Lock()
		defer s.inputTurn.Unlock()
		if err := os.WriteFile(fmt.Sprint(vars["input"]), run.Stdin, 0o600); err != nil {
			return nil, err
		}
		run.Stdin = nil
	}
	if run.Args, err = profile.Expand(p.Command, vars); err != nil {
		return nil, err
	}
	defer s.takeSlot()()
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	return s.running.tool.Host.Exec(ctx, run)
}

func (filter) present(ctx context.Context, f *Fixture) error {
	if err := f.storeWithoutTool(ctx, asDryRun); err != nil {
		return err
	}
	if !f.progress().Answered {
		f.scenario.feed(ctx, false, f)
	}
	return f.step(ctx, record.ApplyOutput, func(step *record.Step) error {
		printed := ask(f.scenario.recorder, func(log *timeline.Log) timeline.Object { return log.Output(f.Name) })
		output := &unstructured.Unstructured{Object: printed}
		output.SetNamespace(f.built.GetNamespace())
		defer f.scenario.takeSlot()()
		stored, err := f.create(ctx, f.Resource, output, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		// Record the refusal, and retry without strict validation, so that the rest of the output can be judged.
		if apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "strict decoding error") {
			f.scenario.recorder.Add(record.Event{Step: &record.Step{Fixture: f.Name, Action: record.Validate, Failure: failureOf(err)}})
			stored, err = f.create(ctx, f.Resource, output, forReal)
		}
		step.Stored = withoutManagedFields(stored)
		return err
	})
}

func (filter) answersAtOnce(*Fixture) bool { return true }

func (filter) describe(f *Fixture, r *reproducer) error {
	p := r.job.Profile
	var words []string
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		words = append(words, name+"="+p.Env[name])
	}
	if words != nil {
		words = slices.Insert(words, 0, "env")
	}
	words, err := profile.Expand(append(words, p.Command...), f.vars)
	r.commands = [][]string{slices.Concat([]string{"cat", r.file, "|"}, words, strings.Fields("| kubectl create --dry-run=server -o yaml -f -"))}
	return err
}
