package plan

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// RolloutFamilies are those that get the check rollout.completes: one case of each variant and kind that leads to Pods.
func (p *Plan) RolloutFamilies() []Family {
	return slices.DeleteFunc(p.Families(), func(family Family) bool {
		isFirstCase := !family.OptedOut && family.Operation == p.Operations(family)[0]
		return !p.Profile.Controllers || !isFirstCase || !p.leadsToPods(family)
	})
}

func (p *Plan) leadsToPods(family Family) bool {
	switch kind := p.Kind(family.Kind); {
	case !kind.HasPod:
		return false
	case kind.IsPod() && p.Profile.Type != profile.Operator:
		return p.IsPodWebhook(family) // the node does not run a Pod that is a fixture itself
	case len(p.Scenario(family).Children) > 0:
		return true
	default:
		return kind.Name != "CronJob" // the fixture's schedule never comes
	}
}

// IsPodWebhook says that the tool meets a family's Pods as they are created, whoever creates them.
// It can then be tried on the Pods of a Deployment.
func (p *Plan) IsPodWebhook(family Family) bool {
	scenario := p.Scenario(family)
	needsOurOwnPod := len(scenario.Trigger)+len(scenario.Children) > 0
	return p.Profile.Type == profile.Webhook && p.Kind(family.Kind).IsPod() && family.Operation == Create && !needsOurOwnPod
}

// RolloutChecks are those of fixtures.RolloutChecks that the profile takes, and that the server stores as it ships.
func (j *Job) RolloutChecks(family Family) []*fixtures.Check {
	return slices.DeleteFunc(fixtures.RolloutChecks(), func(check *fixtures.Check) bool {
		needsGate := check.On(j.Kind(family.Kind), j.Server()).NeedsGate
		return needsGate || !j.Tries(check, family) || j.Fit(family, check).Lacks != nil
	})
}

// WithPodsThatStart takes the scheduling gate out of a batch that has resource claims, and gives it a batch of its own.
// Up to 1.31, a server with InPlacePodVerticalScaling refuses any change to the spec of a Pod with claims, so the gate would never open.
func (j *Job) WithPodsThatStart(batches [][]*fixtures.Check) (all [][]*fixtures.Check) {
	if !j.Profile.Controllers || j.Version.Minor > 31 {
		return batches
	}
	isClaims := func(check *fixtures.Check) bool { return strings.HasPrefix(check.ID, "preserve.resource-claims") }
	for _, batch := range batches {
		gate := slices.IndexFunc(batch, func(check *fixtures.Check) bool { return check.ID == "preserve.scheduling-gates" })
		if gate >= 0 && slices.ContainsFunc(batch, isClaims) {
			all = append(all, slices.Concat(batch[:gate], batch[gate+1:]), []*fixtures.Check{batch[gate]})
		} else {
			all = append(all, batch)
		}
	}
	return all
}
