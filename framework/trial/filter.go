package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/profile/manifest"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool"
)

// filtered is what a filter wrote for one subject.
type filtered struct{ documents []*unstructured.Unstructured }

// filterTogether feeds all fixtures through in one stream, as users do. If that
// fails as a whole, each goes through alone, to find out which is at fault.
func (s *Session) filterTogether(ctx context.Context) {
	if err := s.runFilter(ctx, s.tracker.all()); err != nil {
		errors.As(err, &s.streamRefusal)
	}
}

// serial is the part of a fixture's name that tells it from all others.
var serial = regexp.MustCompile(`-\d{5}`)

func (s *Session) runFilter(ctx context.Context, subjects []*subject) error {
	inputs := make([]*unstructured.Unstructured, len(subjects))
	for i, sub := range subjects {
		if inputs[i] = sub.object; s.purpose == future {
			inputs[i] = sub.object.DeepCopy()
			plant.Into(inputs[i].Object)
		}
	}
	stream, err := manifest.Encode(inputs...)
	if err != nil {
		return err
	}
	if stream, err = s.execFilter(ctx, stream); err != nil {
		return err
	}
	outputs, err := manifest.Decode("the filter's output", bytes.NewReader(stream))
	if err != nil {
		return &Refusal{Reason: result.Unparsable, Message: err.Error(), Source: Source{Stage: InOutput}}
	}
	// A filter may add a prefix or a suffix to a name.
	byFixture := map[string][]*unstructured.Unstructured{}
	for _, output := range outputs {
		for _, name := range serial.FindAllString(output.GetName(), -1) {
			byFixture[output.GetKind()+name] = append(byFixture[output.GetKind()+name], output)
		}
	}
	for _, sub := range subjects {
		sub.filtered = &filtered{slices.DeleteFunc(byFixture[sub.kind.Name+serial.FindString(sub.name)], func(output *unstructured.Unstructured) bool {
			return !strings.Contains(output.GetName(), sub.name)
		})}
	}
	return nil
}

func (s *Session) execFilter(ctx context.Context, stream []byte) ([]byte, error) {
	p, vars := s.rig.build.Profile, s.rig.host.Vars()
	run := tool.Exec{Stdin: stream}
	if profile.Mentions(p.Profile, "input") {
		// The profile's files may name it too, so it has one path, and runs take turns.
		s.inputTurn.Lock()
		defer s.inputTurn.Unlock()
		if err := os.WriteFile(fmt.Sprint(vars["input"]), stream, 0o600); err != nil {
			return nil, err
		}
		run.Stdin = nil
	}
	var err error
	if run.Args, err = profile.Expand(p.Command, vars); err != nil {
		return nil, err
	}

	s.withSlot(func() {
		ctx, cancel := context.WithTimeout(ctx, s.job.Timeout)
		defer cancel()
		var exit *exec.ExitError
		if stream, err = s.rig.host.Exec(ctx, run); ctx.Err() != nil {
			err = inconclusive(result.NeverActed, "the filter did not finish within %s", s.job.Timeout)
		} else if errors.As(err, &exit) {
			err = &Refusal{Reason: result.Blocked, Message: err.Error(), Source: Source{Stage: InOutput}}
		}
	})
	s.advance()
	return stream, err
}

// filter takes the filter's output for a subject, creates it and reads it back.
func (s *Session) filter(ctx context.Context, sub *subject) error {
	if sub.filtered == nil {
		if err := s.runFilter(ctx, []*subject{sub}); err != nil {
			return err
		}
	}
	switch count := len(sub.filtered.documents); {
	case count == 0:
		return &Refusal{Reason: result.Dropped, Message: "the filter's output lacks the document", Source: Source{Stage: InOutput}}
	case count > 1:
		return &Refusal{Reason: result.Duplicated, Message: fmt.Sprintf("the filter's output has the document %d times", count), Source: Source{Stage: InOutput}}
	}
	output := sub.filtered.documents[0].DeepCopy()
	plant.Strip(output.Object)
	written := &history{stage: InOutput, kind: sub.kind, name: sub.name, revisions: []*revision{{object: output.Object}}}

	created := output.DeepCopy()
	created.SetNamespace(s.lab.namespace)
	var stored *unstructured.Unstructured
	var err error
	s.withSlot(func() { stored, err = s.api(sub.resource).Create(ctx, created, metav1.CreateOptions{}) })
	if status := statusOf(err); status != nil && status.Code < 500 {
		return &Refusal{
			Reason: result.Rejected, Message: status.Message, Blameless: isPolicy(status),
			Source: Source{Stage: InOutput}, status: status, log: written, output: output.Object,
		}
	} else if err != nil {
		return err
	}
	sub.change(func() {
		sub.fixtureLog = written
		sub.childLogs = []*history{{stage: InReadBack, kind: sub.kind, name: sub.name, revisions: []*revision{{object: stored.Object}}}}
	})
	return nil
}
