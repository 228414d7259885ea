package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const namespace = "catalogue"

// admissionLag is how long admission may take to see a new companion.
var admissionLag = wait.Backoff{Steps: 100, Duration: 100 * time.Millisecond}

// A session is a running server that has the companions.
type session struct {
	version   string
	client    dynamic.Interface
	discovery *discovery.DiscoveryClient
	// refused are checks that the server has refused in some kind; asking for them alone saves bisecting.
	refused map[*fixtures.Check]bool
	// asked counts the objects that were sent, and names them.
	asked int
}

// withServer boots a server for the length of use.
func withServer(ctx context.Context, store *binaries.Store, version clusters.Version, gates []string, use func(*session) error) error {
	log.Printf("%s: asking, with gates %v", version, gates)
	logs, remove, err := process.TempDir("kubeskew-generate-")
	if err != nil {
		return err
	}
	defer remove()
	cluster, err := apiserver.New(store).Start(ctx, clusters.Spec{Version: version, Gates: gates, LogDir: logs}, logStep)
	if err != nil {
		return err
	}
	s, err := newSession(ctx, cluster.Info())
	if err == nil {
		err = use(s)
	}
	return errors.Join(err, cluster.Stop(context.WithoutCancel(ctx)))
}

func logStep(message string) { log.Print("  ", message) }

func newSession(ctx context.Context, info clusters.Info) (*session, error) {
	config, err := info.RESTConfig()
	if err != nil {
		return nil, err
	}
	s := &session{version: info.ServerVersion, refused: map[*fixtures.Check]bool{}}
	if s.client, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if s.discovery, err = discovery.NewDiscoveryClientForConfig(config); err != nil {
		return nil, err
	}
	return s, s.furnish(ctx, namespace, nil)
}

// furnish makes a namespace and its companions.
func (s *session) furnish(ctx context.Context, name string, labels map[string]string) error {
	home := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	home.SetName(name)
	home.SetLabels(labels)
	for _, object := range slices.Insert(fixtures.Companions(name), 0, home) {
		if _, err := s.resource(object).Create(ctx, object, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("companion %s: %w", object.GetKind(), err)
		}
	}
	return nil
}

func (s *session) resource(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return s.client.Resource(resource).Namespace(object.GetNamespace())
}

func (s *session) create(ctx context.Context, object *unstructured.Unstructured, dryRun ...string) (stored *unstructured.Unstructured, err error) {
	err = retry.OnError(admissionLag, apierrors.IsForbidden, func() error {
		stored, err = s.resource(object).Create(ctx, object, metav1.CreateOptions{DryRun: dryRun})
		return err
	})
	return stored, err
}

// try gives what the server would store of an object. One that has a status is really stored, since a dry run leaves nothing to patch.
func (s *session) try(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if object.Object["status"] == nil {
		return s.create(ctx, object, metav1.DryRunAll)
	}
	return s.store(ctx, object)
}

// store writes an object as a run does: it creates it, and then sends its status as one merge patch.
func (s *session) store(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	bare := object.DeepCopy()
	delete(bare.Object, "status")
	stored, err := s.create(ctx, bare)
	if err != nil || object.Object["status"] == nil {
		return stored, err
	}
	patch, err := json.Marshal(map[string]any{"status": object.Object["status"]})
	if err != nil {
		return nil, err
	}
	return s.resource(object).Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
}

// A question is one check in one kind.
type question struct {
	check *fixtures.Check
	kind  string
}

// An answer is what a server did with a question's values.
type answer struct {
	refusal       error
	kept, dropped []fieldpath.Match
}

func (a answer) stored() bool { return a.refusal == nil && len(a.dropped) == 0 }

type survey map[question]answer

// ask tries checks in every kind that they apply to.
func (s *session) ask(ctx context.Context, checks []*fixtures.Check) (survey, error) {
	answers := survey{}
	for _, kind := range fixtures.Kinds() {
		// A server of no minor stores nothing, so the packs owe nothing to the catalogue that is being replaced.
		for _, pack := range fixtures.Pack(kind, fixtures.Server{}, checks) {
			groups := [][]*fixtures.Check{nil}
			for _, check := range pack {
				if s.refused[check] {
					groups = append(groups, []*fixtures.Check{check})
				} else {
					groups[0] = append(groups[0], check)
				}
			}
			if err := s.bisect(ctx, kind, answers, groups...); err != nil {
				return nil, err
			}
		}
	}
	answers.heedOffspring()
	return answers, nil
}

// askAlone tries one check by itself in one kind, and in what comes of that.
func (s *session) askAlone(ctx context.Context, check *fixtures.Check, kind fixtures.Kind) (answer, error) {
	answers := survey{}
	for _, asked := range kindsOf(check) {
		if asked.Name == kind.Name || slices.Contains(offspring(kind.Name), asked.Name) {
			if err := s.bisect(ctx, asked, answers, []*fixtures.Check{check}); err != nil {
				return answer{}, err
			}
		}
	}
	answers.heedOffspring()
	return answers[question{check, kind.Name}], nil
}

// offspring names the kinds that come of a kind's templates.
func offspring(name string) (names []string) {
	kind, _ := fixtures.KindNamed(name)
	if len(kind.JobPath) > 0 {
		names = append(names, "Job")
	}
	if len(kind.PodPath) > 0 {
		names = append(names, "Pod")
	}
	return names
}

// heedOffspring counts a template as refused if what comes of it would not be
// stored. Servers are lax with some templates, such as a StatefulSet's before
// 1.34, and no tool should be judged on a workload that could never run.
func (s survey) heedOffspring() {
	answers := maps.Clone(s)
	for q, own := range answers {
		for _, kind := range offspring(q.kind) {
			if child, asked := answers[question{q.check, kind}]; asked && (child.refusal != nil || own.stored() && !child.stored()) {
				s[q] = answer{refusal: errors.Join(fmt.Errorf("a %s would not keep it", kind), child.refusal)}
			}
		}
	}
}

// bisect tries each group as one object, and halves those that are refused.
func (s *session) bisect(ctx context.Context, kind fixtures.Kind, answers survey, groups ...[]*fixtures.Check) error {
	for _, group := range groups {
		if len(group) == 0 {
			continue
		}
		s.asked++
		fixture := fixtures.Build(kind, fmt.Sprint("probe-", s.asked), namespace, group)
		stored, err := s.try(ctx, fixture.Object)
		switch {
		case err == nil:
			for _, part := range fixture.Parts {
				answers[question{part.Check, kind.Name}] = readBack(kind, part, stored)
			}
		case !apierrors.IsInvalid(err):
			return fmt.Errorf("%s with %s: %w", kind.Name, group[0].ID, err)
		case len(group) == 1:
			s.refused[group[0]] = true
			answers[question{group[0], kind.Name}] = answer{refusal: err}
		default:
			if err := s.bisect(ctx, kind, answers, group[:len(group)/2], group[len(group)/2:]); err != nil {
				return err
			}
		}
	}
	return nil
}

func readBack(kind fixtures.Kind, part fixtures.Part, stored *unstructured.Unstructured) answer {
	dropped := part.Missing(kind, stored.Object)
	kept := slices.DeleteFunc(slices.Clone(part.Values), func(value fieldpath.Match) bool {
		return slices.ContainsFunc(dropped, func(other fieldpath.Match) bool { return value.Path.Overlaps(other.Path) })
	})
	return answer{kept: kept, dropped: dropped}
}
