package bundle

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/profile"
)

// A layout gives files their places. Those that find each other by relative
// paths share a tree, so that no file has to be rewritten.
type layout struct {
	profile *profile.Loaded
	main    *tree
	// byVariable has a tree for each variable that holds an absolute path, and byPath one for each other such path.
	byVariable, byPath map[string]*tree
}

// A tree mirrors the vendor's folder root in the bundle's folder dir.
type tree struct{ dir, root string }

func newLayout(p *profile.Loaded) *layout {
	return &layout{profile: p, main: &tree{root: p.Dir}, byVariable: map[string]*tree{}, byPath: map[string]*tree{}}
}

// treeFor gives the tree of a path as the profile writes it, with its variables filled in.
func (l *layout) treeFor(written string) *tree {
	if !filepath.IsAbs(written) {
		return l.main
	}
	trees, key, anchor := l.byPath, written, written
	if name := l.variableThatStarts(written); name != "" {
		trees, key, anchor = l.byVariable, name, l.valueOf(name)
	}
	switch {
	case trees[key] != nil:
	case isWithin(anchor, l.profile.Dir):
		trees[key] = l.main
	default:
		number := len(l.byVariable) + len(l.byPath) + 1
		trees[key] = &tree{dir: fmt.Sprint("kubeskew-files/", number), root: filepath.Dir(filepath.Clean(anchor))}
	}
	return trees[key]
}

func (l *layout) valueOf(variable string) string {
	return strings.ReplaceAll(l.profile.Vars[variable], "$$", "$")
}

func (l *layout) variableThatStarts(path string) (longest string) {
	for _, name := range slices.Sorted(maps.Keys(l.profile.Vars)) {
		value := l.valueOf(name)
		startsIt := path == value || strings.HasPrefix(path, strings.TrimSuffix(value, "/")+"/")
		if filepath.IsAbs(value) && startsIt && len(value) > len(l.valueOf(longest)) {
			longest = name
		}
	}
	return longest
}

// include moves the tree's root up until it holds the file. That changes every place, so do it first.
func (t *tree) include(path string) {
	for !isWithin(path, t.root) {
		t.root = filepath.Dir(t.root)
	}
}

func (t *tree) placeOf(path string) string {
	relative, _ := filepath.Rel(t.root, path) // both are absolute
	return filepath.Join(t.dir, relative)
}

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
