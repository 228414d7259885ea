package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// metrics are the few server metrics that we need, since responses do not show gates or webhook calls.
type metrics struct {
	// gates is empty before Kubernetes 1.26.
	gates map[string]bool
	// dryRuns counts the dry-run creations that succeeded.
	dryRuns float64
	// answered and failed count the calls to webhooks for CREATE.
	answered, failed map[hookID]float64
}

// hookID is all that metrics and refusals say of a webhook.
type hookID struct {
	name     string
	mutating bool
}

func (c *cluster) metrics(ctx context.Context) (*metrics, error) {
	body, err := c.raw.Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(body)
	if err != nil {
		return nil, err
	}
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	if err != nil {
		return nil, err
	}
	m := &metrics{gates: map[string]bool{}, answered: map[hookID]float64{}, failed: map[hookID]float64{}}
	for _, sample := range samples {
		m.add(sample.Metric, float64(sample.Value))
	}
	return m, nil
}

func (m *metrics) add(labels model.Metric, value float64) {
	switch labels[model.MetricNameLabel] {
	case "kubernetes_feature_enabled":
		m.gates[string(labels["name"])] = value == 1
	case "apiserver_request_total":
		if labels["dry_run"] == "All" && labels["code"] == "201" {
			m.dryRuns += value
		}
	case "apiserver_admission_webhook_request_total":
		id := hookID{string(labels["name"]), labels["type"] == "admit"}
		switch {
		case labels["operation"] != "CREATE":
		case labels["code"] == "200" || labels["rejected"] == "true":
			m.answered[id] += value
		default:
			m.failed[id] += value
		}
	}
}

// since gives the calls that were made after an earlier reading. It is nil if the
// readings missed our requests, as when a load balancer spreads them over servers.
func (m *metrics) since(earlier *metrics, accepted int) *metrics {
	// A request is counted just after its answer is sent.
	if m == nil || earlier == nil || m.dryRuns-earlier.dryRuns < float64(max(accepted-requestsAtOnce, 1)) {
		return nil
	}
	calls := &metrics{answered: map[hookID]float64{}, failed: map[hookID]float64{}}
	for id, count := range m.answered {
		calls.answered[id] = count - earlier.answered[id]
	}
	for id, count := range m.failed {
		calls.failed[id] = count - earlier.failed[id]
	}
	return calls
}
