package inspect

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// anyNamespace is given to a chart, and taken out of its objects again, since only the one who installs it knows the real one.
const anyNamespace = "kubeskew-any-namespace"

// renderer renders as a profile's setup does, for a server of one minor version.
func renderer(ctx context.Context, minor int) manifest.Renderer {
	return func(source string) (objects []*unstructured.Unstructured, files []string, err error) {
		options := setup.Options{
			Namespace: anyNamespace, ServerVersion: fmt.Sprintf("1.%d.0", minor),
			OnRead: func(_, file string) { files = append(files, file) },
		}
		absolute, err := filepath.Abs(source)
		if err != nil {
			return nil, nil, err
		}
		objects, err = setup.Render(ctx, "", []profile.Source{{Path: absolute}}, options)
		if err != nil || !setup.IsChart(source) {
			return objects, files, err
		}
		for _, object := range objects {
			object.Object = fixtures.Copy(object.Object, strings.NewReplacer(anyNamespace, ""))
			object.SetAnnotations(map[string]string{helmRelease: filepath.Base(absolute)})
		}
		return objects, files, nil
	}
}

// explore reads a file or a folder of manifests, or a packaged chart.
func (t *targets) explore(source string) (*manifest.Survey, error) {
	if !isPackagedChart(source) {
		return manifest.ExploreAndRender(source, t.render)
	}
	objects, _, err := t.render(source)
	return surveyOf(source, objects), err
}

func surveyOf(name string, objects []*unstructured.Unstructured) *manifest.Survey {
	survey := &manifest.Survey{}
	for _, object := range objects {
		survey.Objects = append(survey.Objects, manifest.Found{Unstructured: object, File: name})
	}
	return survey
}

// isPackagedChart tells a chart from an image's archive by its first file, which helm package makes Chart.yaml.
func isPackagedChart(name string) bool {
	if !strings.HasSuffix(name, ".tgz") {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	content, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	first, err := tar.NewReader(content).Next()
	return err == nil && path.Base(first.Name) == "Chart.yaml"
}
