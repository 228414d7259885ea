package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Read gives the objects in a file, or in the YAML and JSON files at any depth
// of a folder. There it passes over hidden files and documents of other sorts.
func Read(path string) ([]*unstructured.Unstructured, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readFile(path, false)
	}
	var objects []*unstructured.Unstructured
	// The separator makes the walk enter a folder that is a link.
	root := filepath.Clean(path) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == root {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || isChartTemplates(file)) {
			return fs.SkipDir
		}
		if entry.IsDir() || hidden || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))) {
			return nil
		}
		found, err := readFile(file, true)
		objects = append(objects, found...)
		return err
	})
	return objects, err
}

// isChartTemplates recognises a folder whose files are not YAML until helm renders them.
func isChartTemplates(dir string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(dir), "Chart.yaml"))
	return err == nil && filepath.Base(dir) == "templates"
}

func readFile(path string, skipOthers bool) ([]*unstructured.Unstructured, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return decode(path, file, skipOthers)
}
