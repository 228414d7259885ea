package manifest

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

// A Renderer gives the objects of the chart or kustomization in a folder, and the files that it read for them.
type Renderer func(dir string) (objects []*unstructured.Unstructured, files []string, err error)

// addRendered renders a folder's charts and kustomizations. It returns the files that need no reading after that,
// and an effect for each chart or kustomization that does not render. Both go by real paths.
func (s *Survey) addRendered(files []string, render Renderer) (used map[string]bool, failures map[string]effect) {
	used, failures = map[string]bool{}, map[string]effect{}
	add := func(file string) error {
		objects, read, err := render(filepath.Dir(file))
		if err != nil {
			return err
		}
		for _, object := range objects {
			s.Objects = append(s.Objects, Found{Unstructured: object, File: filepath.Dir(file)})
		}
		for _, name := range read {
			used[realPath(name)] = true
		}
		return nil
	}
	kustomizations := outermostKustomizations(files)
	for _, file := range files {
		var err error
		switch k := kustomizations[realPath(file)]; {
		case k != nil && !k.isLocal(map[string]bool{}):
			err = errRemote
		case k != nil, isOutermostChart(file, files):
			err = add(file)
		}
		if err != nil {
			failures[realPath(file)] = effect{unapplied: "it was not rendered: " + err.Error(), mayGrant: true}
		}
	}
	return used, failures
}

// liesBesideKustomization says that a file is in the folder of one of the kustomizations among some files, or in its patches.
func liesBesideKustomization(file string, files map[string]bool) bool {
	dir := filepath.Dir(realPath(file))
	if filepath.Base(dir) == "patches" {
		dir = filepath.Dir(dir)
	}
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool { return files[filepath.Join(dir, name)] })
}

// isOutermostChart is false for a subchart, which its parent renders.
func isOutermostChart(file string, files []string) bool {
	const chartFile = "Chart.yaml"
	charts := filepath.Dir(filepath.Dir(file))
	parent := filepath.Join(filepath.Dir(charts), chartFile)
	isSubchart := filepath.Base(charts) == "charts" && slices.Contains(files, parent)
	return filepath.Base(file) == chartFile && !isSubchart
}

// kustomizationsIn gives those that can be read, by folder.
func kustomizationsIn(files []string) map[string]*kustomization {
	all := map[string]*kustomization{}
	for _, file := range files {
		if !isKustomization(file) {
			continue
		}
		if k, isValid := readKustomization(file); isValid {
			all[k.dir] = k
		}
	}
	return all
}

// outermostKustomizations leaves out the bases and components, which mean something only as parts of others. They go by real paths.
func outermostKustomizations(files []string) map[string]*kustomization {
	all, isPart := kustomizationsIn(files), map[string]bool{}
	for _, k := range all {
		for _, path := range k.resources() {
			isPart[path] = true
		}
	}
	outermost := map[string]*kustomization{}
	for _, k := range all {
		if !isPart[k.dir] && k.Kind != types.ComponentKind {
			outermost[k.file] = k
		}
	}
	return outermost
}

var (
	errRemote = errors.New("it names something that is not on this machine" + renderAdvice)
	webURL    = regexp.MustCompile(`^([^=\s]+=)?https?://`)
)

// IsLocalKustomization says that a folder has one, and that building it downloads nothing.
func IsLocalKustomization(dir string) bool {
	k, found := kustomizationOf(dir)
	return found && k.isLocal(map[string]bool{})
}

// isLocal is false if kustomize would download a file or clone a repository for it.
func (k *kustomization) isLocal(seen map[string]bool) bool {
	if seen[k.dir] {
		return true
	}
	seen[k.dir] = true
	if slices.ContainsFunc(k.otherInputs(), webURL.MatchString) {
		return false
	}
	for _, path := range append(k.resources(), k.plugins()...) {
		if _, err := os.Stat(path); err != nil {
			return false
		}
		if inner, found := kustomizationOf(path); found && !inner.isLocal(seen) {
			return false
		}
	}
	return true
}
