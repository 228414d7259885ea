package driver

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
)

// serves says that a family is for this process of the tool, and not for that of another variant.
func (t *Tool) serves(family plan.Family) bool { return slices.Contains(t.job.Families(), family) }

// admits says whether fixtures of a family can be made on this cluster. If not, the recording says why.
func (t *Tool) admits(family plan.Family) bool {
	kind, err := t.namespace.Kind(t.ctx, family.Kind)
	skip := &record.Skip{Kind: family.Kind}
	switch {
	case meta.IsNoMatchError(err):
		skip.Why = record.KindNotServed
	case err != nil:
		t.fail(err)
		return false
	case !t.job.MayMake(kind):
		skip.Why = record.KindNotAllowed
	default:
		return true
	}
	t.recorder.Add(record.Event{Skip: skip})
	return false
}

// canPrecedeTool says whether a family's fixtures can be made before the tool starts.
// They cannot if a given step calls or waits for the tool, or if the tool installs their CRD.
func (t *Tool) canPrecedeTool(family plan.Family) bool {
	needsTool := func(step profile.Step) bool { return step.HTTP != nil || step.WaitFor != nil }
	return t.mayMakeNow(family) && !slices.ContainsFunc(t.running.Build.Scenario(family).Given, needsTool)
}

func (t *Tool) mayMakeNow(family plan.Family) bool {
	kind, err := t.namespace.Kind(t.ctx, family.Kind)
	return err == nil && t.job.MayMake(kind)
}

// watch follows the resources of these fixtures, and every kind that fixtures come in: the tool may write to any.
func (t *Tool) watch(all []*Fixture) {
	if _, isOffline := t.driver.(offline); isOffline {
		return
	}
	for _, f := range all {
		t.namespace.Resources[f.Resource] = f.ClusterScoped
	}
	for _, kind := range fixtures.Kinds() {
		// On someone else's cluster, we may not be allowed to see a kind that the profile does not name.
		if t.job.MayMake(kind) && t.watches.Follow(t.ctx, kind.GVR, kind.ClusterScoped) == nil || slices.ContainsFunc(all, func(f *Fixture) bool {
			return slices.ContainsFunc(f.scenario.Children, func(child profile.Child) bool { return child.Kind == kind.Name })
		}) {
			t.namespace.Resources[kind.GVR] = kind.ClusterScoped
		}
	}
	for resource, clusterScoped := range t.namespace.Resources {
		t.fail(t.watches.Follow(t.ctx, resource, clusterScoped))
	}
}
