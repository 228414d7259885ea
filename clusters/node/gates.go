package node

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fixturesGatePrefix begins the scheduling and readiness gates of kubeskew's fixtures. No controller is behind them,
// so the node opens them. Any other gate may be the tool's to open.
const fixturesGatePrefix = "example.com/"

// openSchedulingGates takes the fixtures' gates off a Pod.
func (k *kubelet) openSchedulingGates(ctx context.Context, p *pod) error {
	var removals []any
	for _, gate := range p.Spec.SchedulingGates {
		if strings.HasPrefix(gate.Name, fixturesGatePrefix) {
			removals = append(removals, map[string]any{"name": gate.Name, "$patch": "delete"})
		}
	}
	if removals == nil {
		return nil
	}
	_, err := patch(ctx, k.podsBeside(p), p.Name, map[string]any{"spec": map[string]any{"schedulingGates": removals}})
	return err
}

// conditionsToOpen are those that the fixtures' readiness gates still wait for.
func (p *pod) conditionsToOpen(now metav1.Time) (conditions []condition) {
	for _, gate := range p.Spec.ReadinessGates {
		isFixtures := strings.HasPrefix(string(gate.ConditionType), fixturesGatePrefix)
		if isFixtures && p.Status.condition(gate.ConditionType).Type == "" {
			conditions = append(conditions, condition{Type: gate.ConditionType, Status: corev1.ConditionTrue, LastTransitionTime: now})
		}
	}
	return conditions
}
