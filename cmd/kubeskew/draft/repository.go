package draft

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

// manifestBudget bounds the memory for a repository that keeps every release's bundle.
const manifestBudget = 64 << 20

var (
	// foreign folders hold other people's code, or broken files on purpose.
	foreign = regexp.MustCompile(`^(\..*|_.*|vendor|node_modules|testdata|third[_-]party)$`)
	// aside matches the paths of what is not the tool as it ships today.
	aside = regexp.MustCompile(`(?i)(^|/)(tests?|testing|e2e|dev|dev-env|examples?|samples?|demos?|hack|tools|scripts|docs?|documentation|site|releases?|contrib|experimental)(/|$)`)
)

type object = *unstructured.Unstructured

// A repository is a folder, of which only regular files are read. Paths start at its root and have slashes.
type repository struct {
	root  string
	files []string
	// manifests has the objects of each file that is nothing but objects.
	manifests map[string][]object
	sources   []source
	// built has the objects of the kustomizations that were built, by path.
	built map[string][]object
	// notes say what could not be read.
	notes []string
}

func readRepository(ctx context.Context, root string) (*repository, error) {
	r := &repository{root: root, manifests: map[string][]object{}}
	sizes := map[string]int64{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case entry.IsDir() && (err != nil || foreign.MatchString(entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), "."):
			if info, err := entry.Info(); err == nil {
				r.files, sizes[name] = append(r.files, name), info.Size()
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	candidates := slices.DeleteFunc(slices.Clone(r.files), func(name string) bool { return !isYAML(name) })
	slices.SortStableFunc(candidates, func(a, b string) int {
		return cmp.Or(cmp.Compare(one(aside.MatchString(a)), one(aside.MatchString(b))), cmp.Compare(sizes[a], sizes[b]))
	})
	left := int64(manifestBudget)
	for _, name := range candidates {
		if sizes[name] > min(left, manifest.MaxSize) {
			if !aside.MatchString(name) {
				r.notes = append(r.notes, name+" is too large")
			}
			continue
		}
		// Templates, values and patches are YAML files too, so one that does not read is no fault.
		if objects, err := manifest.Read(r.path(name)); err == nil {
			r.manifests[name], left = objects, left-sizes[name]
		} else if r.mayHoldUnreadRole(name) {
			r.notes = append(r.notes, name+" seems to hold a role, but is no plain manifest")
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	r.findSources(ctx)
	return r, nil
}

var roleKind = regexp.MustCompile(`(?m)^kind: *(Cluster)?Role(Binding)?\s*$`)

// mayHoldUnreadRole is for a file that does not parse. A chart's templates are read when it is rendered.
func (r *repository) mayHoldUnreadRole(name string) bool {
	if aside.MatchString(name) || slices.Contains(strings.Split(name, "/"), "templates") {
		return false
	}
	text, err := manifest.ReadText(r.path(name))
	return err == nil && roleKind.Match(text)
}

func (r *repository) path(name string) string { return filepath.Join(r.root, filepath.FromSlash(name)) }

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// objects lists those of the tool as it ships. Only if there is none does it look among examples and tests.
func (r *repository) objects(wanted func(object) bool) (found []object) {
	for _, isAside := range []bool{false, true} {
		if found = r.objectsIn(isAside, wanted); len(found) > 0 {
			break
		}
	}
	return found
}

func (r *repository) objectsIn(isAside bool, wanted func(object) bool) (found []object) {
	seen := map[object]bool{}
	for _, source := range r.sources {
		for _, candidate := range source.objects {
			if source.form != folder && source.form != kustomization && source.isAside() == isAside && !seen[candidate] && wanted(candidate) {
				found, seen[candidate] = append(found, candidate), true
			}
		}
	}
	return found
}

// valuesAt lists the values of one type at a path with wildcards.
func valuesAt[T any](fields map[string]any, pattern string) (values []T) {
	for _, match := range fieldpath.Find(fields, fieldpath.MustParse(pattern), fieldpath.NoKeys) {
		if value, fits := match.Value.(T); fits {
			values = append(values, value)
		}
	}
	return values
}

// best takes the first item with the highest rank. Ranks are compared element by element.
func best[T any](items []T, rank func(T) []int) (chosen T, found bool) {
	var highest []int
	for _, item := range items {
		if itsRank := rank(item); slices.Compare(itsRank, highest) > 0 {
			chosen, highest = item, itsRank
		}
	}
	return chosen, highest != nil
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
