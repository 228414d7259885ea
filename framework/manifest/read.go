package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/outputdir"
)

// Read gives the objects in a file, or in the YAML and JSON files at any depth
// of a folder. There it passes over hidden files and documents of other sorts.
func Read(path string) (objects []*unstructured.Unstructured, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readFile(path, false)
	}
	files, _, err := filesIn(path)
	for i := 0; err == nil && i < len(files); i++ {
		var found []*unstructured.Unstructured
		found, err = readFile(files[i], true)
		objects = append(objects, found...)
	}
	return objects, err
}

var templateName = regexp.MustCompile(`(?i)\.(ya?ml|json)\.(\w*te?m?pl(ate)?|j2|jinja2?|in|erb|envsubst)$|\.(jsonnet|libsonnet)$`)

// FilesIn lists the files of a folder that Read reads.
func FilesIn(dir string) ([]string, error) {
	files, _, err := filesIn(dir)
	return files, err
}

// filesIn lists a folder's YAML and JSON files, and separately the templates that would need rendering.
func filesIn(dir string) (files, unrendered []string, err error) {
	// The separator makes the walk enter a folder that is a link.
	const separator = string(filepath.Separator)
	root, templates := filepath.Clean(dir)+separator, ""
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		inTemplates := templates != "" && strings.HasPrefix(file, templates)
		switch hidden := file != root && strings.HasPrefix(entry.Name(), "."); {
		case entry.IsDir() && (hidden || file != root && outputdir.IsOutput(file)):
			return fs.SkipDir
		case entry.IsDir():
			if !inTemplates && file != root && isChartTemplates(file) {
				templates = file + separator
			}
		case !hidden && templateName.MatchString(file):
			unrendered = append(unrendered, file)
		case hidden || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))):
		case inTemplates:
			unrendered = append(unrendered, file)
		default:
			files = append(files, file)
		}
		return nil
	})
	return files, unrendered, err
}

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
