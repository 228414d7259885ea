package driver

import (
	"context"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

// A webhook meets the fixture in admission, as it is created or updated.
type webhook struct{ controller }

func (webhook) locate(f *Fixture) error {
	if f.Situation != "" {
		return nil // the webhook need not be called for an extra
	}
	webhooks := f.scenario.running.tool.Webhooks
	f.Validated = !slices.ContainsFunc(webhooks, func(c *hooks.Configuration) bool { return !c.Validating() })
	f.Reach = hooks.ReachOf(webhooks, hooks.Request{
		Resource: f.Resource, Operation: admission.OperationType(strings.ToUpper(f.Family.Operation)),
		Labels: f.object.GetLabels(), NamespaceLabels: f.scenario.running.namespaceLabels, ClusterScoped: f.kind.ClusterScoped,
	})
	if f.WithStatus {
		f.Reach = max(f.Reach, record.Perhaps) // a rule may name the status alone
	}
	return nil
}

func (webhook) present(ctx context.Context, f *Fixture) error {
	if f.Family.Operation != plan.Update || f.Situation != "" {
		return f.createThroughTool(ctx)
	}
	if err := f.storeWithoutTool(ctx, forReal); err != nil {
		return err
	}
	return f.dropBypassLabel(ctx)
}

func (webhook) answersAtOnce(f *Fixture) bool {
	comesFromController := f.Places != nil
	return len(f.profile.Children)+len(f.profile.ActedWhen) == 0 && !comesFromController || f.Family.OptedOut
}

func (webhook) describe(f *Fixture, r *reproducer) error {
	if f.Family.Operation == plan.Update && r.job.Keep {
		// The kept cluster has the webhook already, and this label gets an object past it.
		fieldpath.Set(f.object.Object, bypassPath, "true")
		r.commands = append(r.commands, []string{"kubectl", "label", f.Kind, f.Name, record.BypassLabel + "-"})
	} else if f.Family.Operation == plan.Update {
		r.remarks = append(r.remarks, "Apply the file before the webhook is registered, and annotate after.")
		r.commands = append(r.commands, []string{"kubectl", "annotate", f.Kind, f.Name, "updated=true"})
	}
	return nil
}
