package yamlfile_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

type Inner struct {
	Count int  `yaml:"count"`
	Fast  bool `yaml:"fast"`
}

type settings struct {
	Version string            `yaml:"version"`
	Items   []string          `yaml:"items"`
	Labels  map[string]string `yaml:"labels"`
	Nested  *Inner            `yaml:"nested"`
	Free    any               `yaml:"free"`
	Inner   `yaml:",inline"`
}

const clean = "version: 1.30\nitems: [no, 010]\nlabels: {é: 1e3}\nnested:\n  count: 2\nfast: true\n"

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	want := settings{Version: "1.30", Items: []string{"no", "010"}, Labels: map[string]string{"é": "1e3"}, Nested: &Inner{Count: 2}, Inner: Inner{Fast: true}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":           clean,
		"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          utf16,
		"empty documents": "---\n# nothing\n---\n" + clean + "---\n",
		"JSON with tabs":  "{\n\t\"version\": 1.30, \"items\": [\"no\", \"010\"], \"labels\": {\"é\": 1e3},\n\t\"nested\": {\"count\": 2}, \"fast\": true\n}",
		"a merge key":     "<<: [{version: 1.30, fast: false}, {version: 9}]\n" + strings.TrimPrefix(clean, "version: 1.30\n"),
	} {
		var got settings
		if err := yamlfile.Decode("f", []byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func aliasBomb() string {
	text := "free:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	return text
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"fast: true\nvrsion: 1":                 `f:2: unknown key "vrsion" in the file; did you mean "version"?`,
		"nested:\n  speed: 1":                   `f:2: unknown key "speed" in nested; choose from count, fast`,
		"count: 1\n\ncount: 2":                  `f:3: the key "count" is already on line 1`,
		"free: {a: 1, a: 2}":                    `f:1: the key "a" is already`,
		"items: a b":                            `f:1: items must be a list, not "a b"`,
		"items:\n- a\n-\n":                      `f:3: an item of items is empty`,
		"count: 1.5":                            `f:1: count must be a whole number, not "1.5"`,
		"fast: maybe":                           `f:1: fast must be true or false`,
		"version: {a: b}":                       `f:1: version must be text, not a map`,
		"free: .nan":                            `f:1: .nan is not a number`,
		"free: {{ .Values.x }}":                 `f:1: a key must be text`,
		"nested:\n\tcount: 1":                   `f:2: not valid YAML: found character that cannot start any token; indent with spaces`,
		"count: 1\nversion: caf\xe9":            `f:2: this is not UTF-8`,
		"count: 1\n---\ncount: 2":               `f:3: a second document`,
		"count: 1\n\nitems: [${a}]":             `f:3: not valid YAML: did not find expected ',' or ']'; inside [ ], quote`,
		"version: a: b":                         `f:1: not valid YAML: mapping values`,
		"count: 1\nversion: *-sidecar":          `f:2: not valid YAML: unknown anchor`,
		"count: 1\nversion: \x1b[0m":            `f:2: not valid YAML: control characters`,
		"count:\u00a01\nfast: true":             `f:1: not valid YAML: mapping values are not allowed in this context; the space after the colon is a no-break`,
		"# nothing":                             `f: the file is empty`,
		"- a":                                   `f:1: the file must be a map`,
		"free: &loop [*loop]":                   `nested deeper than the limit`,
		"free: " + strings.Repeat("[", 1e5):     `max depth`,
		strings.Repeat("- ", 300) + "x":         `f:1: nested deeper than the limit of 200`,
		aliasBomb():                             `aliases make the file more than`,
		strings.Repeat("#", yamlfile.MaxSize+1): `f: larger than the limit of 1 MiB`,
	} {
		if err := yamlfile.Decode("f", []byte(text), new(settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func untyped(t *testing.T, text []byte) any {
	t.Helper()
	documents, err := yamlfile.Parse("f", text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	value, err := documents[0].Value()
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

var awkward = []string{"yes", "No", "on", "y", "~", "null", "0644", "0x1F", "1_000", "1.0", "1.30", "1e3", "-7", "2001-02-03", "12:30", "true", "9007199254740993", "100m", "é"}

func TestUnquotedValuesMeanWhatTheyDoToKubectl(t *testing.T) {
	for _, word := range awkward {
		text := []byte("value: " + word)
		converted, err := yaml.YAMLToJSON(text)
		var want any
		if err := errors.Join(err, kjson.Unmarshal(converted, &want)); err != nil {
			t.Fatal(err)
		}
		if got := untyped(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, want %#v", word, got, want)
		}
	}
}

func randomValue(random *rand.Rand, depth int) any {
	switch choice := random.IntN(7); {
	case choice < 2 && depth > 0:
		fields := map[string]any{}
		for range random.IntN(5) {
			fields[awkward[random.IntN(len(awkward))]] = randomValue(random, depth-1)
		}
		return fields
	case choice == 2 && depth > 0:
		return []any{randomValue(random, depth-1), randomValue(random, depth-1)}
	default:
		return []any{nil, true, random.Int64() - 1<<62, 0.25, "a: b\n# c\n", awkward[random.IntN(len(awkward))]}[random.IntN(6)]
	}
}

func TestAnyValueSurvivesYAMLAndJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		want := map[string]any{"value": randomValue(random, 4)}
		for _, marshal := range []func(any) ([]byte, error){yaml.Marshal, json.Marshal} {
			text, err := marshal(want)
			if got := untyped(t, text); err != nil || !reflect.DeepEqual(got, any(want)) {
				t.Fatalf("%s: got %#v, %v", text, got, err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{clean, aliasBomb(), "free: &a {<<: *a}", "<<: [1]", "free: !!int x"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got settings
		err := yamlfile.Decode("f", data, &got)
		if _, placed := errors.AsType[*yamlfile.Error](err); err != nil && !placed {
			t.Fatalf("the error names no file: %v", err)
		}
		if _, notJSON := json.Marshal(got); err == nil && notJSON != nil {
			t.Fatal(notJSON)
		}
	})
}
