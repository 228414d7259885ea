package audit

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
)

func TestAPartlyExercisedWebhookRulesOutAPass(t *testing.T) {
	report := Report{Results: []Result{{Outcome: result.Pass}}, Webhooks: []Webhook{{Coverage: PartlyExercised}}}
	NewWithT(t).Expect(report.verdict()).To(Equal(result.Inconclusive))
}

func TestALimitRangeExplainsOnlyARefusalOfResources(t *testing.T) {
	g := NewWithT(t)
	limited := &attempt{stored: map[string]any{"metadata": map[string]any{"annotations": map[string]any{"kubernetes.io/limit-ranger": "set"}}}}
	tooMuch := &refusal{message: "spec.resources.requests[cpu]: Invalid value: must be greater than or equal to aggregate container requests"}
	g.Expect(limitRangeExplains(limited, tooMuch)).To(BeTrue())
	g.Expect(limitRangeExplains(&attempt{}, tooMuch)).To(BeFalse())
	g.Expect(limitRangeExplains(limited, &refusal{message: "spec.containers[0].lifecycle.preStop: Required value"})).To(BeFalse())
}
