package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/outputdir"
)

// A listing is what a folder holds at any depth, linked folders included, without hidden files and kubeskew's own output.
type listing struct {
	// files are in YAML or JSON, and templates would need rendering first.
	files, templates []string
	// unfollowed are the links that lead nowhere, or out and around the folder.
	unfollowed []Skipped

	// entered has the real path of each folder, so that none is listed twice.
	entered map[string]bool
	links   []directory
}

type directory struct {
	path string
	// inChart says that it is a chart's folder of templates, or lies in one.
	inChart bool
}

var templateName = regexp.MustCompile(`(?i)\.(ya?ml|json)\.(\w*te?m?pl(ate)?|j2|jinja2?|in|erb|envsubst)$|\.(jsonnet|libsonnet)$`)

func listFolder(root string) (*listing, error) {
	l := &listing{entered: map[string]bool{}}
	if err := l.enter(directory{path: root}); err != nil {
		return nil, err
	}
	// Links come last, so that a folder which is also linked goes by its own name.
	for i := 0; i < len(l.links); i++ {
		link := l.links[i]
		target := realPath(link.path)
		if !l.entered[target] && contains(target, realPath(root)) {
			l.skipLink(link.path, "it links to a folder that contains this one; name that folder instead")
		} else if err := l.enter(link); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *listing) enter(dir directory) error {
	resolved := realPath(dir.path)
	if l.entered[resolved] {
		return nil
	}
	l.entered[resolved] = true
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := l.add(dir, entry); err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) add(parent directory, entry fs.DirEntry) error {
	path := filepath.Join(parent.path, entry.Name())
	if strings.HasPrefix(entry.Name(), ".") || !entry.Type().IsRegular() && outputdir.IsOutput(path) {
		return nil
	}
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
	asFolder := directory{path, parent.inChart || isChartTemplates(path)}
	if entry.Type()&fs.ModeSymlink != 0 {
		target, err := os.Stat(path)
		switch {
		case err == nil && target.IsDir():
			l.links = append(l.links, asFolder)
			return nil
		case err != nil && !isManifest:
			l.skipLink(path, "a link that leads nowhere")
			return nil //nolint:nilerr // the link is named among what was skipped
		}
	}
	switch {
	case entry.IsDir():
		return l.enter(asFolder)
	case templateName.MatchString(path), isManifest && parent.inChart:
		l.templates = append(l.templates, path)
	case isManifest:
		l.files = append(l.files, path)
	}
	return nil
}

func (l *listing) skipLink(path, why string) {
	l.unfollowed = append(l.unfollowed, Skipped{File: path, Why: why, MayGrant: true})
}

func isChartTemplates(dir string) bool {
	if filepath.Base(dir) != "templates" {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(dir), "Chart.yaml"))
	return err == nil
}

// realPath gives one name to a file, however it is reached. One that does not exist keeps its name.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func contains(dir, path string) bool {
	within, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(within)
}
