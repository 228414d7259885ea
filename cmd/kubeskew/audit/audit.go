// Package audit sends the fixtures through a cluster's admission chain as dry
// runs, and tells which fields do not survive and whose doing that is.
package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation/field"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
)

// ErrUsage marks an error in what was asked for. No fixture was sent.
var ErrUsage = errors.New("cannot audit")

// Options say where to audit.
type Options struct {
	Config    *rest.Config
	Namespace string
	OptIn
	// Strict makes warnings failures.
	Strict bool
}

type auditor struct {
	Options
	cluster *cluster
	chain   chain
	// name is that of every fixture. It is random because a dry run, too, finds a name taken.
	name string
	// server assumes every gate to be on, since the cluster's are not known.
	server fixtures.Server
	report Report
	// addedLabels are those in OptIn that the user did not give.
	addedLabels labels.Set

	surveys []*survey
	// gates and calls are from the server's metrics. Without those they are nil.
	gates map[string]bool
	calls *metrics
}

// Run audits a cluster. An error means that it could not look.
func Run(ctx context.Context, o Options) (*Report, error) {
	if err := o.validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	target, err := connect(o.Config)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	a := &auditor{Options: o, cluster: target, name: "kubeskew-audit-" + rand.String(5)}
	a.report = Report{SchemaVersion: schemaVersion, Namespace: o.Namespace, Webhooks: []Webhook{}}
	if err := a.readVersion(ctx); err != nil {
		return nil, err
	}
	if err := a.readChain(ctx); err != nil {
		return nil, err
	}

	effect := a.tryFixtures(ctx)
	for _, h := range a.chain.hooks {
		if labelled := a.labelledFor(h); labelled != nil {
			effect = max(effect, labelled.tryFixtures(ctx))
			a.report.merge(&labelled.report, labelled.addedLabels)
		}
	}
	a.reportOptIn(effect)
	a.doubtIfNoneSelected()
	a.listBlindSpots()
	a.report.Verdict = a.report.verdict()
	return &a.report, ctx.Err()
}

// tryFixtures sends them all with one set of labels, and reports their results and the webhooks' coverage.
func (a *auditor) tryFixtures(ctx context.Context) optInEffect {
	// Metrics take a permission that many users lack. What needs them says so.
	before, _ := a.cluster.metrics(ctx)
	a.surveyKinds(ctx)
	after, _ := a.cluster.metrics(ctx)
	if before != nil {
		a.gates = before.gates
	}
	a.calls = after.since(before, len(a.accepted()))

	a.judgeAll(ctx)
	a.coverWebhooks()
	return a.measureOptIn(ctx)
}

func (o Options) validate() error {
	problems := slices.Concat(
		metavalidation.ValidateLabels(o.Labels, field.NewPath("--label")),
		apivalidation.ValidateAnnotations(o.Annotations, field.NewPath("--annotation")))
	if reasons := apivalidation.ValidateNamespaceName(o.Namespace, false); len(reasons) > 0 {
		problems = append(problems, field.Invalid(field.NewPath("--namespace"), o.Namespace, strings.Join(reasons, "; ")))
	}
	return problems.ToAggregate()
}

func (a *auditor) readVersion(ctx context.Context) error {
	var info version.Info
	if err := a.cluster.get(ctx, "/version", &info); err != nil {
		return fmt.Errorf("cannot reach the cluster: %w", err)
	}
	parsed, err := utilversion.ParseGeneric(info.GitVersion)
	if err != nil {
		return fmt.Errorf("the server's version: %w", err)
	}
	if parsed.Minor() < clusters.OldestMinor {
		return fmt.Errorf("%w: the server is %s, and the catalogue begins with 1.%d", ErrUsage, parsed, clusters.OldestMinor)
	}
	a.report.ServerVersion = info.GitVersion
	a.server = fixtures.Server{Minor: int(parsed.Minor()), Gated: true}
	return nil
}

func (a *auditor) readChain(ctx context.Context) error {
	var namespace metav1.PartialObjectMetadata
	switch err := a.cluster.get(ctx, "/api/v1/namespaces/"+a.Namespace, &namespace); {
	case err == nil:
		a.chain.namespace = labels.Merge(namespace.Labels, nil)
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%w: there is no namespace %q, and a dry run cannot create one", ErrUsage, a.Namespace)
	case !apierrors.IsForbidden(err):
		return fmt.Errorf("reading the namespace: %w", err)
	}
	switch err := a.chain.readWebhooks(ctx, a.cluster); {
	case apierrors.IsForbidden(err):
		a.report.Doubts = append(a.report.Doubts, "You may not list the webhooks, so it is unknown whether all were exercised: "+err.Error())
	case err != nil:
		return fmt.Errorf("listing the webhooks: %w", err)
	}
	if err := a.chain.readPolicies(ctx, a.cluster); err != nil {
		return fmt.Errorf("looking for admission policies: %w", err)
	}
	return nil
}
