package diagnosis

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
)

var update = flag.Bool("update", false, "rewrite the table of mechanisms in docs/reading-a-failure.md")

func TestEveryRuleHasATextAndEveryTextARule(t *testing.T) {
	rules := slices.Compact(slices.Sorted(slices.Values(judge.RuleIDs())))
	NewWithT(t).Expect(slices.Collect(maps.Keys(ruleTexts()))).To(ConsistOf(rules))
}

func TestWhoeverIsNamedGetsANextStep(t *testing.T) {
	for rule, text := range ruleTexts() {
		if text.Whose != "" {
			NewWithT(t).Expect(text.NextStep).NotTo(BeEmpty(), string(rule))
		}
	}
}

// A misspelt key would silently lose its text.
func TestTheFilesHaveNoUnknownKey(t *testing.T) {
	g := NewWithT(t)
	for name, into := range map[string]any{"mechanisms.yaml": &[]Mechanism{}, "rules.yaml": &map[judge.RuleID]ruleText{}} {
		decoder := json.NewDecoder(bytes.NewReader(mustRead[json.RawMessage](name)))
		decoder.DisallowUnknownFields()
		g.Expect(decoder.Decode(into)).To(Succeed(), name)
	}

	var known []circumstance
	for _, circumstance := range circumstances {
		known = append(known, circumstance.name)
	}
	for _, mechanism := range Mechanisms() {
		g.Expect(mechanism.Meaning).NotTo(BeEmpty(), mechanism.ID)
		g.Expect(known).To(ContainElements(slices.Collect(maps.Keys(mechanism.RemedyFor))), mechanism.ID)
	}
}

func TestTheDocsListEveryMechanism(t *testing.T) {
	const page, header = "../../docs/reading-a-failure.md", "| Mechanism | Meaning | Fix |\n| --- | --- | --- |\n"
	table := header
	for _, mechanism := range Mechanisms() {
		meaning, fix := strings.TrimSuffix(mechanism.Meaning, "."), strings.TrimSuffix(mechanism.Remedy, ".")
		table += fmt.Sprintf("| `%s` | %s | %s |\n", mechanism.ID, meaning, fix)
	}

	g, tableInPage := NewWithT(t), regexp.MustCompile(`(?m)^\| Mechanism \|.*\n(\|.*\n)*`)
	text, err := os.ReadFile(page)
	g.Expect(err).NotTo(HaveOccurred())
	if *update {
		text = tableInPage.ReplaceAllLiteral(text, []byte(table))
		g.Expect(os.WriteFile(page, text, 0o644)).To(Succeed())
	}
	g.Expect(string(tableInPage.Find(text))).To(Equal(table), "run this test with -update")
}
