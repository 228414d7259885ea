package hooks

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestRestrictingWebhooksNeverWidensARule(t *testing.T) {
	g := NewWithT(t)
	var configuration map[string]any
	g.Expect(yaml.Unmarshal([]byte(`
webhooks:
- rules:
  - {resources: ["*"], scope: Cluster}
  - {resources: [pods]}
  - {resources: [jobs], scope: "*"}
- rules:
  - {resources: ["*"], scope: Cluster}
`), &configuration)).To(Succeed())
	RestrictWebhooks(configuration, map[string]any{"key": "run", "operator": "Exists"})
	g.Expect(yaml.Marshal(configuration)).To(MatchYAML(`
webhooks:
- namespaceSelector: {matchExpressions: [{key: run, operator: Exists}]}
  rules:
  - {resources: [pods], scope: Namespaced}
  - {resources: [jobs], scope: Namespaced}
- namespaceSelector: {matchExpressions: [{key: run, operator: Exists}]}
  rules: []
`))
}
