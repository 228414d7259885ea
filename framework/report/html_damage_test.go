package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// indented is a request as a run saves it. Text that is no JSON stays as it is.
func indented(text string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(text), "", " ") != nil {
		return text
	}
	return out.String()
}

// marksIn gives the marked lines of a Pod's request. One that is missing comes after the line above it.
func marksIn(request string, reason result.Reason, path string) string {
	damage := &result.Result{Identity: result.Identity{Kind: "Pod"}, Reason: reason, Paths: []string{path}}
	damage.Diagnosis = &result.Diagnosis{Diff: []string{"- " + path + ": 5"}}
	var marks []string
	lines := excerptOf(newOutline(request), damage)
	for i, line := range lines {
		switch text := strings.TrimSpace(line.text); line.style {
		case damagedLine:
			marks = append(marks, text)
		case missingLine:
			marks = append(marks, fmt.Sprintf("line %d lacks %s", lines[i-1].number, text))
		}
	}
	return strings.Join(marks, " ")
}

func TestTheDamageIsMarkedInARequest(t *testing.T) {
	const inApp = "spec.containers[name=app].new"
	for _, c := range []struct{ name, request, path, want string }{
		{"a field of the right container",
			`{"kind": "Pod", "spec": {"containers": [{"name": "other", "new": 1}, {"name": "app"}]}}`, inApp, "line 9 lacks new: 5"},
		{"a changed value", `{"kind": "Pod", "spec": {"new": {"a": 1}}}`, "spec.new", `"new": { "a": 1 }`},
		{"a field whose parent is gone too", `{"kind": "Pod", "spec": {}}`, "spec.os.name", "line 3 lacks os.name: 5"},
		{"a key with dots", `{"kind": "Pod", "labels": {"a.b/c": "x: {"}}`, `labels["a.b/c"]`, `"a.b/c": "x: {"`},
		{"an item, and not the one that took its index",
			`{"kind": "Pod", "args": ["b"]}`, "args[0]", "line 3 lacks [0]: 5"},
		{"the variable that is in force",
			`{"kind": "Pod", "env": [{"name": "A", "value": "old"}, {"name": "A", "value": "new"}]}`,
			"env[name=A].value", `"value": "new"`},
		{"a port with no protocol",
			`{"kind": "Pod", "ports": [{"port": 80}]}`, "ports[port=80,protocol=TCP].new", "line 4 lacks new: 5"},
		{"a port with another protocol",
			`{"kind": "Pod", "ports": [{"port": 80}]}`, "ports[port=80,protocol=UDP]", "line 3 lacks [port=80,protocol=UDP]: 5"},

		{"a null in a merge patch", `{"spec": {"os": null}}`, "spec.os.name", `"os": null`},
		{"a list in a merge patch", `{"spec": {"containers": [{"name": "app"}]}}`, inApp, "line 4 lacks new: 5"},
		{"nothing that a merge patch leaves alone", `{"spec": {"paused": true}}`, "spec.new", ""},

		{"an operation of a JSON patch",
			`[{"op": "add", "path": "/spec/a", "value": 1}, {"op": "remove", "path": "/spec/containers/0/new"}]`,
			inApp, `{ "op": "remove", "path": "/spec/containers/0/new" }`},
		{"the value of an operation",
			`[{"op": "replace", "path": "/spec/containers", "value": [{"name": "app"}]}]`, inApp, "line 6 lacks new: 5"},
		{"no sidecar", `[{"op": "add", "path": "/spec/containers/-", "value": {"name": "sidecar"}}]`, inApp, ""},
		{"no test", `[{"op": "test", "path": "/spec/new", "value": 1}]`, "spec.new", ""},

		{"a template in a custom resource",
			`{"kind": "Widget", "spec": {"pod": {"containers": [{"name": "app"}]}}}`, inApp, "line 6 lacks new: 5"},
		{"no guess between two places", `{"kind": "Widget", "spec": {"pod": {"spec": {"a": 1}}}}`, "spec.new", ""},
		{"nothing in YAML", "kind: Pod\nspec: {}", "spec.new", ""},
		{"nothing for a path that is none", `{"kind": "Pod"}`, "spec[", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			g, request := NewWithT(t), indented(c.request)
			g.Expect(marksIn(request, result.Lost, c.path)).To(Equal(c.want))
			g.Expect(marksIn(strings.ReplaceAll(request, "\n", "\r\n"), result.Lost, c.path)).To(Equal(c.want))
		})
	}
}

func TestALongRequestIsShownAroundItsDamage(t *testing.T) {
	damage := &result.Result{Identity: result.Identity{Kind: "Pod"}, Paths: []string{"spec.containers[name=app].lifecycle.preStop.sleep"}}
	var texts []string
	for _, line := range excerptOf(newOutline(longRequest("Pod")), damage) {
		texts = append(texts, fmt.Sprint(line.number, " ", strings.TrimSpace(line.text)))
	}
	g := NewWithT(t)
	g.Expect(texts).To(ContainElements(`4 "containers": [`, `6 "name": "app",`, `151 "preStop": {}`, "0 sleep"))
	g.Expect(len(texts)).To(BeNumerically("<", 20))
}

func randomObject(random *rand.Rand, depth int) map[string]any {
	awkward := []string{"a", "b", `"`, `": {`, "[", "}", "é<", `\`, ","}
	object := map[string]any{}
	for range random.IntN(4) {
		word := awkward[random.IntN(len(awkward))]
		values := []any{word, []any{word, word}}
		if depth > 0 {
			values = append(values, randomObject(random, depth-1), []any{randomObject(random, depth-1), word})
		}
		object[word] = values[random.IntN(len(values))]
	}
	return object
}

func TestAnOutlineFindsEveryValueAndSurvivesBrokenText(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(7, 8))
	for range 200 {
		object := randomObject(random, 3)
		text, err := json.MarshalIndent(object, "", " ")
		g.Expect(err).NotTo(HaveOccurred())
		whole := newOutline(string(text))
		cut := random.IntN(len(text))
		broken := string(text[:cut]) + string(text[cut+random.IntN(len(text)-cut):])

		fieldpath.Walk(fieldpath.Match{Value: object}, fieldpath.NoKeys, func(match fieldpath.Match) bool {
			line, rest := whole.follow(topValue, match.Path)
			g.Expect(rest).To(BeEmpty(), "%s in %s", match.Path, text)
			_, firstLine := whole.read(line)
			found := firstLine + strings.Join(whole.lines[line+1:whole.ends[line]+1], "")
			g.Expect(json.Marshal(match.Value)).To(MatchJSON(strings.TrimSuffix(found, ",")))
			g.Expect(func() { marksIn(broken, result.Lost, match.Path.String()) }).NotTo(Panic())
			return true
		})
	}
}
