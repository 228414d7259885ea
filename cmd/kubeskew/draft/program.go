package draft

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// A program is what the Go source of one main package says, with the repository's packages that it imports.
type program struct {
	// dir is the main package, and module the folder of its go.mod.
	dir, module string
	imports     map[string]bool
	// flags are by package.
	flags map[string][]flag
	// names are the identifiers after a dot, texts the string literals, and owned the kinds in Owns(&v1.Kind{}).
	names, texts, owned map[string]bool
	// ownedBy has those kinds again, by the kind that their controller is For.
	ownedBy map[string][]string
}

// A flag is one that the source defines. It has a value only if its default can be read from the source.
type flag struct {
	name, value string
	hasValue    bool
}

var (
	definesFlag = regexp.MustCompile(`^(String|Bool|U?[Ii]nt(16|32|64)?)(Var)?(P)?$`)
	toolLike    = regexp.MustCompile(`^(\.|cmd)$|manager|operator|controller`)
	webhookLike = regexp.MustCompile(`webhook|inject|admission`)
)

// goSource finds packages by their import paths.
type goSource struct {
	*repository
	packages map[string][]string
	// modules has each module's path, by its folder.
	modules map[string]string
}

func (r *repository) goSource() goSource {
	s := goSource{r, map[string][]string{}, map[string]string{}}
	for _, name := range r.files {
		dir := path.Dir(name)
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			s.packages[dir] = append(s.packages[dir], name)
		}
		if path.Base(name) == "go.mod" {
			if text, err := yamlfile.ReadFile(r.path(name)); err == nil {
				s.modules[dir] = modfile.ModulePath(text)
			}
		}
	}
	return s
}

// parse passes over files that are huge, which are generated, and those that are no Go.
func (s goSource) parse(dir string, mode parser.Mode) (files []*ast.File) {
	for _, name := range s.packages[dir] {
		if text, err := yamlfile.ReadFile(s.path(name)); err == nil {
			if parsed, err := parser.ParseFile(token.NewFileSet(), name, text, mode|parser.SkipObjectResolution); err == nil {
				files = append(files, parsed)
			}
		}
	}
	return files
}

// program reads the main package that looks most like the tool. Without one, dir is empty.
func (s goSource) program(name string, isWebhook bool) program {
	mains := slices.DeleteFunc(slices.Sorted(maps.Keys(s.packages)), func(dir string) bool {
		return aside.MatchString(dir) || strings.Contains(dir, "internal/") || !slices.ContainsFunc(s.parse(dir, parser.PackageClauseOnly), func(f *ast.File) bool { return f.Name.Name == "main" })
	})
	p := program{
		imports: map[string]bool{}, flags: map[string][]flag{},
		names: map[string]bool{}, texts: map[string]bool{}, owned: map[string]bool{}, ownedBy: map[string][]string{},
	}
	p.dir, _ = best(mains, func(dir string) []int {
		base := path.Base(dir)
		return []int{one(webhookLike.MatchString(base) == isWebhook), one(base == name || toolLike.MatchString(base)), -len(dir)}
	})
	if p.dir == "" {
		return p
	}
	p.module = p.dir
	for p.module != "." && s.modules[p.module] == "" {
		p.module = path.Dir(p.module)
	}
	for queue := []string{p.dir}; len(queue) > 0; queue = queue[1:] {
		files := s.parse(queue[0], 0)
		p.read(queue[0], files)
		for _, file := range files {
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				if rest, isOwn := strings.CutPrefix(imported, s.modules[p.module]+"/"); isOwn && !p.imports[imported] {
					queue = append(queue, path.Join(p.module, rest))
				}
				p.imports[imported] = true
			}
		}
	}
	return p
}

func (p program) read(dir string, files []*ast.File) {
	constants := map[string]ast.Expr{}
	var calls []*ast.CallExpr
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.ValueSpec:
				for i := range min(len(node.Names), len(node.Values)) {
					constants[node.Names[i].Name] = node.Values[i]
				}
			case *ast.SelectorExpr:
				p.names[node.Sel.Name] = true
			case *ast.BasicLit:
				p.texts[strings.Trim(node.Value, "\"`")] = true
			case *ast.CallExpr:
				calls = append(calls, node)
			}
			return true
		})
	}
	valueOf := func(expression ast.Expr) (string, bool) {
		if name, isName := expression.(*ast.Ident); isName {
			expression = cmp.Or(constants[name.Name], expression)
		}
		if value, isLiteral := expression.(*ast.BasicLit); isLiteral {
			return strings.Trim(value.Value, "\"`"), true
		}
		return "", false
	}
	for _, call := range calls {
		method, isMethod := call.Fun.(*ast.SelectorExpr)
		if !isMethod {
			continue
		}
		if method.Sel.Name == "Owns" && len(call.Args) > 0 {
			kind, owner := kindIn(call.Args[0]), reconciledKind(method.X)
			p.owned[kind], p.ownedBy[owner] = true, append(p.ownedBy[owner], kind)
		}
		// The arguments are: perhaps a variable, the name, perhaps a letter, the default and the usage.
		if form := definesFlag.FindStringSubmatch(method.Sel.Name); form != nil && len(call.Args) == 3+one(form[3] != "")+one(form[4] != "") {
			if name, isPlain := valueOf(call.Args[one(form[3] != "")]); isPlain {
				value, hasValue := valueOf(call.Args[len(call.Args)-2])
				p.flags[dir] = append(p.flags[dir], flag{name, value, hasValue})
			}
		}
	}
}

// kindIn reads an expression such as &appsv1.Deployment{}.
func kindIn(expression ast.Expr) string {
	for node := range ast.Preorder(expression) {
		if name, isQualified := node.(*ast.SelectorExpr); isQualified {
			return name.Sel.Name
		}
	}
	return ""
}

// reconciledKind finds the call of For in a chain of calls that builds a controller.
func reconciledKind(chain ast.Expr) string {
	for node := range ast.Preorder(chain) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall || len(call.Args) == 0 {
			continue
		}
		if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod && method.Sel.Name == "For" {
			return kindIn(call.Args[0])
		}
	}
	return ""
}

func (p program) importsAny(prefixes ...string) bool {
	for imported := range p.imports {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(imported, prefix) }) {
			return true
		}
	}
	return false
}

// mayServeWebhooks is true too where there is no source to say.
func (p program) mayServeWebhooks() bool {
	return p.dir == "" || p.names["NewWebhookManagedBy"] || p.names["GetWebhookServer"] ||
		p.importsAny("sigs.k8s.io/controller-runtime/pkg/webhook", "k8s.io/api/admission/")
}

// needsServiceAccount goes by how it finds the server. A tool that only reads its namespace there has a default for it.
func (p program) needsServiceAccount() bool {
	return p.names["InClusterConfig"] && !p.importsAny("k8s.io/client-go/tools/clientcmd") && !p.names["GetConfigOrDie"]
}

var (
	annotationKey = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+/[a-z][a-z-]*$`)
	switchKey     = regexp.MustCompile(`/([a-z]+-)?(inject|injection|enabled?|auto)$`)
	standardKey   = regexp.MustCompile(`(^|\.)(kubernetes|k8s)\.io/`)
)

// optInKey is the text in the source, if any, that reads like an annotation of its own which turns it on.
func (p program) optInKey() (string, bool) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(p.texts)), func(text string) bool {
		isOwnKey := annotationKey.MatchString(text) && !standardKey.MatchString(text) && !p.imports[text]
		return !isOwnKey || !switchKey.MatchString(text)
	})
	return best(keys, func(key string) []int { return []int{one(strings.Contains(key, "inject")), -len(key)} })
}
