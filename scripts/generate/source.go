package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const apiModule, machineryModule = "k8s.io/api/", "k8s.io/apimachinery/"

// A source is the Go types of one library. It reads a package when a field first leads there.
type source struct {
	modules map[string]fs.FS
	// packages has the fields of each struct, by import path and name.
	packages map[string]map[string][]goField
	err      error
}

type goType struct{ pkg, name string }

type goField struct {
	// name is the one in JSON. It is empty for a struct that is inlined.
	name   string
	of     goType
	isList bool
}

func newSource(api, machinery fs.FS) *source {
	return &source{modules: map[string]fs.FS{apiModule: api, machineryModule: machinery}, packages: map[string]map[string][]goField{}}
}

// fields lists what the library has of all that the catalogue covers.
func (s *source) fields() (fieldSchema, error) {
	fields := fieldSchema{}
	for _, kind := range fixtures.Kinds() {
		s.collect(fields, kind, nil, s.typeOf(kind))
	}
	return fields, s.err
}

// typeOf finds a kind in its API version or, in a library from before that, in the newest beta of it.
func (s *source) typeOf(kind fixtures.Kind) goType {
	group, _, _ := strings.Cut(cmp.Or(kind.GVK.Group, "core"), ".")
	dir := path.Join(group, kind.GVK.Version)
	// The pattern is well formed, which is all that Glob can object to.
	betas, _ := fs.Glob(s.modules[apiModule], dir+"beta*")
	for _, dir := range slices.Backward(append(betas, dir)) {
		if found := (goType{apiModule + dir, kind.Name}); s.fieldsOf(found) != nil {
			return found
		}
	}
	return goType{}
}

func (s *source) collect(fields fieldSchema, kind fixtures.Kind, at fieldpath.Path, owner goType) {
	for _, field := range s.fieldsOf(owner) {
		if field.name == "" {
			s.collect(fields, kind, at, field.of)
			continue
		}
		inner := at.With(fieldpath.Field(field.name))
		if kind.Catalogues(inner) {
			fields[keyOf(kind, inner)] = fieldShape{leaf: s.fieldsOf(field.of) == nil}
		} else if len(at) > 0 {
			continue
		}
		if field.isList {
			inner = inner.With(fieldpath.Step{Kind: fieldpath.AnyStep})
		}
		s.collect(fields, kind, inner, field.of)
	}
}

// fieldsOf gives nil for a type that is no struct of a types.go. Those, such as Time and Quantity, are one value in JSON.
func (s *source) fieldsOf(t goType) []goField {
	if _, read := s.packages[t.pkg]; !read {
		s.packages[t.pkg] = s.readPackage(t.pkg)
	}
	return s.packages[t.pkg][t.name]
}

func (s *source) readPackage(pkg string) map[string][]goField {
	for module, files := range s.modules {
		dir, inModule := strings.CutPrefix(pkg, module)
		if !inModule {
			continue
		}
		text, err := fs.ReadFile(files, dir+"/types.go")
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		file, parseErr := parser.ParseFile(token.NewFileSet(), "types.go", text, parser.SkipObjectResolution)
		if err = cmp.Or(err, parseErr); err != nil {
			s.err = errors.Join(s.err, fmt.Errorf("%s: %w", pkg, err))
			return nil
		}
		return structsOf(pkg, file)
	}
	return nil
}

func structsOf(pkg string, file *ast.File) map[string][]goField {
	imports := map[string]string{"": pkg}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		if spec.Name != nil {
			imports[spec.Name.Name] = imported
		} else {
			imports[path.Base(imported)] = imported
		}
	}
	structs := map[string][]goField{}
	for node := range ast.Preorder(file) {
		spec, isType := node.(*ast.TypeSpec)
		if !isType {
			continue
		}
		if declared, isStruct := spec.Type.(*ast.StructType); isStruct {
			for _, field := range declared.Fields.List {
				if name := jsonName(field); name != "-" {
					_, isList := field.Type.(*ast.ArrayType)
					structs[spec.Name.Name] = append(structs[spec.Name.Name], goField{name, namedIn(field.Type, imports), isList})
				}
			}
		}
	}
	return structs
}

func jsonName(field *ast.Field) (name string) {
	if field.Tag != nil {
		name, _, _ = strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
	}
	return name
}

// namedIn gives the type behind pointers and slices. imports has the file's own package under "".
func namedIn(expression ast.Expr, imports map[string]string) goType {
	switch t := expression.(type) {
	case *ast.Ident:
		return goType{imports[""], t.Name}
	case *ast.SelectorExpr:
		return goType{imports[fmt.Sprint(t.X)], t.Sel.Name}
	case *ast.StarExpr:
		return namedIn(t.X, imports)
	case *ast.ArrayType:
		return namedIn(t.Elt, imports)
	default:
		return goType{}
	}
}
