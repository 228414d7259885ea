package main

import (
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// A library is one minor of k8s.io/api, as read from its source.
type library struct {
	minor int
	// structs are by bare name, which is unique among those that our kinds are made of.
	structs  map[string]goStruct
	removals []declaredRemoval
}

type goStruct struct {
	// fields gives each JSON name's type, without pointers, slices and package.
	fields map[string]string
	inline []string
}

func readLibraries(ctx context.Context) (libraries []library, err error) {
	for minor := catalogue.OldestLibrary; minor <= clusters.NewestMinor; minor++ {
		library, err := readLibrary(ctx, minor)
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, library)
	}
	// These two hold the API groups that k8s.io/api does not.
	for _, module := range []string{"k8s.io/apiextensions-apiserver", "k8s.io/kube-aggregator"} {
		dir, err := download(ctx, module, clusters.NewestMinor)
		if err != nil {
			return nil, err
		}
		removals, err := readRemovals(filepath.Join(dir, "pkg", "apis"))
		if err != nil {
			return nil, err
		}
		newest := &libraries[len(libraries)-1]
		newest.removals = append(newest.removals, removals...)
	}
	return libraries, nil
}

func readLibrary(ctx context.Context, minor int) (library, error) {
	l := library{minor: minor, structs: map[string]goStruct{}}
	api, err := download(ctx, "k8s.io/api", minor)
	if err != nil {
		return l, err
	}
	machinery, err := download(ctx, "k8s.io/apimachinery", minor)
	if err != nil {
		return l, err
	}
	// Later packages win: batch/v1beta1 only supplies CronJob to the libraries whose batch/v1 lacks it.
	for _, dir := range []string{api + "/batch/v1beta1", api + "/batch/v1", api + "/apps/v1", api + "/core/v1", machinery + "/pkg/apis/meta/v1"} {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, "types.go"), nil, parser.SkipObjectResolution)
		if err != nil {
			return l, err
		}
		maps.Copy(l.structs, structsOf(file))
	}
	l.removals, err = readRemovals(api)
	return l, err
}

// download returns the folder of a module's first release of a minor, in Go's module cache.
func download(ctx context.Context, module string, minor int) (dir string, err error) {
	release := fmt.Sprintf("%s@v0.%d.0", module, minor)
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", release)
	// Outside our module, so that go.sum stays as it is.
	cmd.Dir = os.TempDir()
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go mod download %s: %w\n%s", release, err, output)
	}
	var downloaded struct{ Dir string }
	err = json.Unmarshal(output, &downloaded)
	return downloaded.Dir, err
}

func structsOf(file *ast.File) map[string]goStruct {
	structs := map[string]goStruct{}
	for node := range ast.Preorder(file) {
		if spec, isType := node.(*ast.TypeSpec); isType {
			if declared, isStruct := spec.Type.(*ast.StructType); isStruct {
				structs[spec.Name.Name] = newGoStruct(declared)
			}
		}
	}
	return structs
}

func newGoStruct(declared *ast.StructType) goStruct {
	s := goStruct{fields: map[string]string{}}
	for _, field := range declared.Fields.List {
		var name string
		if field.Tag != nil {
			name, _, _ = strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		}
		if name == "" {
			s.inline = append(s.inline, bareType(field.Type))
		} else {
			s.fields[name] = bareType(field.Type)
		}
	}
	return s
}

func bareType(expression ast.Expr) string {
	switch t := expression.(type) {
	case *ast.Ident:
		return t.Name
	case *ast.SelectorExpr:
		return t.Sel.Name
	case *ast.StarExpr:
		return bareType(t.X)
	case *ast.ArrayType:
		return bareType(t.Elt)
	default:
		return ""
	}
}

func (l library) fieldType(owner, name string) (string, bool) {
	if inner, found := l.structs[owner].fields[name]; found {
		return inner, true
	}
	for _, inline := range l.structs[owner].inline {
		if inner, found := l.fieldType(inline, name); found {
			return inner, true
		}
	}
	return "", false
}

// knows says whether the type of a kind has a field at a path.
func (l library) knows(kind string, absolute fieldpath.Path) bool {
	owner, found := kind, true
	for _, step := range absolute {
		if step.Kind == fieldpath.FieldStep && found {
			owner, found = l.fieldType(owner, step.Name)
		}
	}
	return found
}

// librariesKnowing gives the range of libraries that know all of some fields.
func librariesKnowing(libraries []library, keys ...fieldKey) (span catalogue.Libraries, found bool) {
	knowing := slices.Clone(libraries)
	for _, key := range keys {
		kind, absolute := key.place()
		knowing = slices.DeleteFunc(knowing, func(l library) bool { return !l.knows(kind.Name, absolute) })
	}
	if len(knowing) == 0 {
		return span, false
	}
	if first := knowing[0].minor; first != libraries[0].minor {
		span.Library = fmt.Sprintf("v0.%d", first)
	}
	if last := knowing[len(knowing)-1].minor; last != libraries[len(libraries)-1].minor {
		span.LastLibrary = fmt.Sprintf("v0.%d", last)
	}
	return span, true
}

// place gives a kind that has the field, and the field's absolute path in it.
func (k fieldKey) place() (fixtures.Kind, fieldpath.Path) {
	kind, found := fixtures.KindNamed(k.kind)
	if !found {
		kind, _ = fixtures.KindNamed("Pod")
	}
	absolute, _ := kind.Resolve(fieldpath.MustParse(k.path))
	return kind, absolute
}
