package audit

import (
	"bufio"
	"context"
	"regexp"
	"strconv"
	"strings"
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
	m := &metrics{gates: map[string]bool{}, answered: map[hookID]float64{}, failed: map[hookID]float64{}}
	lines := bufio.NewScanner(body)
	for lines.Scan() {
		m.add(lines.Text())
	}
	return m, lines.Err()
}

var metricLabel = regexp.MustCompile(`(\w+)="([^"]*)"`)

func (m *metrics) add(line string) {
	name, rest, _ := strings.Cut(line, "{")
	sample := func() (map[string]string, float64) {
		labels := map[string]string{}
		for _, label := range metricLabel.FindAllStringSubmatch(rest, -1) {
			labels[label[1]] = label[2]
		}
		value, _ := strconv.ParseFloat(rest[strings.LastIndexByte(rest, ' ')+1:], 64)
		return labels, value
	}
	switch name {
	case "kubernetes_feature_enabled":
		labels, value := sample()
		m.gates[labels["name"]] = value == 1
	case "apiserver_request_total":
		if labels, value := sample(); labels["dry_run"] == "All" && labels["code"] == "201" {
			m.dryRuns += value
		}
	case "apiserver_admission_webhook_request_total":
		labels, value := sample()
		id := hookID{labels["name"], labels["type"] == "admit"}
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
