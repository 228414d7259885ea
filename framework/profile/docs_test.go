package profile

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

const (
	repository = "../.."
	schemaFile = repository + "/docs/schemas/profile.json"
	manualFile = repository + "/docs/profiles.md"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

type schemaNode struct {
	Ref                  string                 `json:"$ref"`
	Defs                 map[string]*schemaNode `json:"$defs"`
	Properties           map[string]*schemaNode
	AdditionalProperties json.RawMessage
	Items                *schemaNode
	Enum                 []string
}

func TestTheSchemaAndTheManualHaveEveryKey(t *testing.T) {
	var root schemaNode
	if err := json.Unmarshal([]byte(read(t, schemaFile)), &root); err != nil {
		t.Fatal(err)
	}
	manual := read(t, manualFile)
	var compare func(at string, goType reflect.Type, node *schemaNode)
	compare = func(at string, goType reflect.Type, node *schemaNode) {
		if node == nil {
			t.Fatalf("the schema lacks %s", at)
		}
		if node.Ref != "" {
			node = root.Defs[strings.TrimPrefix(node.Ref, "#/$defs/")]
		}
		switch goType.Kind() {
		case reflect.Pointer:
			compare(at, goType.Elem(), node)
		case reflect.Slice:
			compare(at+"[]", goType.Elem(), node.Items)
		case reflect.Map:
			var values schemaNode
			_ = json.Unmarshal(node.AdditionalProperties, &values) // an untyped map has none
			compare(at+".*", goType.Elem(), &values)
		case reflect.Struct:
			keys := yamlfile.Keys(goType)
			if len(keys) != len(node.Properties) || string(node.AdditionalProperties) != "false" {
				t.Errorf("at %s the schema must allow just %v", at, slices.Sorted(maps.Keys(keys)))
			}
			for key, field := range keys {
				compare(at+"."+key, field.Type, node.Properties[key])
				if !regexp.MustCompile("[`.]" + key + "`").MatchString(manual) {
					t.Errorf("the manual lacks %s.%s", at, key)
				}
			}
		}
	}
	compare("profile", reflect.TypeFor[Profile](), &root)
	if !slices.Equal(root.Properties["type"].Enum, Types()) {
		t.Error("the schema has other types than the code")
	}
	for name := range builtIns {
		if !strings.Contains(manual, "`${"+name) {
			t.Errorf("the manual lacks ${%s}", name)
		}
	}
}

var (
	yamlBlock    = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	wholeProfile = regexp.MustCompile(`(?m)^apiVersion: kubeskew/v1\n(.*\n)*type: `)
)

// everyProfile finds the profiles in the repository's YAML files and pages.
func everyProfile(t *testing.T) (found []*Loaded) {
	err := filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		var texts []string
		switch filepath.Ext(path) {
		case ".git", ".cache", "":
			if entry.IsDir() && (entry.Name() == "bin" || entry.Name()[0] == '.') && path != repository {
				return fs.SkipDir
			}
		case ".yaml":
			texts = []string{read(t, path)}
		case ".md":
			for _, block := range yamlBlock.FindAllStringSubmatch(read(t, path), -1) {
				texts = append(texts, block[1])
			}
		}
		for _, text := range texts {
			if wholeProfile.MatchString(text) {
				found = append(found, &Loaded{Source: path, Raw: []byte(text)})
			}
		}
		return err
	})
	if err != nil || !slices.ContainsFunc(found, func(l *Loaded) bool { return l.Source == manualFile }) {
		t.Fatalf("found %d profiles, and none in the manual: %v", len(found), err)
	}
	return found
}

func TestEveryProfileInTheRepositoryLoadsAndFitsTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	fits := func(l *Loaded) error {
		value, err := l.document.Value()
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	for _, loaded := range everyProfile(t) {
		if err := loaded.parse(nil); err != nil {
			t.Error(err)
		} else if err := fits(loaded); err != nil {
			t.Errorf("%s: %v", loaded.Source, err)
		}
	}
	for _, fault := range []string{"triggers: []", "kinds: []", "trigger: [{}]", "command: sh"} {
		if loaded, _ := parseText(aController+fault, nil); fits(loaded) == nil {
			t.Errorf("the schema allows %s", fault)
		}
	}
}
