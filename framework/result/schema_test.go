package result_test

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

const schemaFile = "../../docs/schemas/report.json"

func validate(g Gomega, text string) error {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaFile)
	g.Expect(err).NotTo(HaveOccurred())
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	g.Expect(err).NotTo(HaveOccurred())
	return schema.Validate(value)
}

func TestReportsFitTheSchema(t *testing.T) {
	g := NewWithT(t)
	merged := merge(g, on130(rt.Damage(rt.Sleep, result.Lost)))
	merged.Expect([]string{"1.31"}, nil)
	empty := on130()
	empty.Results, empty.Checks, empty.Clusters, empty.Profile.Kinds = nil, nil, nil, nil
	for _, text := range []string{failing(), encoded(merged), encoded(empty)} {
		g.Expect(validate(g, text)).To(Succeed())
	}
	g.Expect(validate(g, strings.Replace(failing(), `"outcome":"fail"`, `"outcome":"bad"`, 1))).NotTo(Succeed())
}

type schemaNode struct {
	Ref        string                 `json:"$ref"`
	Defs       map[string]*schemaNode `json:"$defs"`
	Items      *schemaNode
	Properties map[string]*schemaNode
	Required   []string
}

func TestSchemaHasEveryField(t *testing.T) {
	g := NewWithT(t)
	text, err := os.ReadFile(schemaFile)
	g.Expect(err).NotTo(HaveOccurred())
	var root schemaNode
	g.Expect(json.Unmarshal(text, &root)).To(Succeed())

	var compare func(reflect.Type, *schemaNode)
	compare = func(goType reflect.Type, node *schemaNode) {
		if node.Ref != "" {
			node = root.Defs[strings.TrimPrefix(node.Ref, "#/$defs/")]
		}
		switch {
		case goType.Kind() == reflect.Pointer:
			compare(goType.Elem(), node)
		case goType.Kind() == reflect.Slice:
			compare(goType.Elem(), node.Items)
		case goType.Kind() == reflect.Struct && goType.PkgPath() != "time":
			fields, required := 0, []string{}
			for _, field := range reflect.VisibleFields(goType) {
				if name, option, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
					g.Expect(node.Properties).To(HaveKey(name), goType.Name())
					compare(field.Type, node.Properties[name])
					if fields++; option == "" {
						required = append(required, name)
					}
				}
			}
			g.Expect(node.Properties).To(HaveLen(fields), goType.Name())
			g.Expect(node.Required).To(ConsistOf(required), goType.Name())
		}
	}
	compare(reflect.TypeFor[result.Report](), &root)
}
