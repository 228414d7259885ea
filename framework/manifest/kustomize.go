package manifest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// An effect is what a folder's kustomizations mean for one of its files, which is read without kustomize.
type effect struct {
	// unapplied says why the file is skipped.
	unapplied string
	// mayGrant says that, whatever its text is, the file may change what a workload is allowed.
	mayGrant bool
	// namespaceReplaced says that its objects get another namespace.
	namespaceReplaced bool
	// unused says that a rendered kustomization has it in its folder, and leaves it out.
	unused bool
}

const renderAdvice = "; render the folder with kustomize build"

// understoodKeys are the keys of a kustomization that we allow for, or that cannot change what a workload is allowed.
var understoodKeys = []string{
	"apiVersion", "kind", "metadata", "buildMetadata", "sortOptions", "openapi", "crds", "configurations",
	"resources", "bases", "components", "namespace", "images", "patches", "patchesJson6902", "patchesStrategicMerge",
	"commonAnnotations", "replicas", "configMapGenerator", "secretGenerator", "generatorOptions",
}

func isKustomization(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file))
}

// A kustomization is one of a folder's, with real paths.
type kustomization struct {
	types.Kustomization
	dir, file string
	// otherKeys are those that it has beyond understoodKeys.
	otherKeys []string
}

func readKustomization(file string) (*kustomization, bool) {
	k := &kustomization{dir: realPath(filepath.Dir(file)), file: realPath(file)}
	var keys map[string]any
	text, err := ReadText(file)
	if err != nil || yaml.Unmarshal(text, &keys) != nil || yaml.Unmarshal(text, &k.Kustomization) != nil {
		return k, false
	}
	k.otherKeys = slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool {
		return keys[key] == nil || slices.Contains(understoodKeys, key)
	})
	return k, true
}

func (k *kustomization) resolve(path string) string { return realPath(filepath.Join(k.dir, path)) }

// resources are files, or the folders of other kustomizations.
func (k *kustomization) resources() (paths []string) {
	for _, resource := range slices.Concat(k.Resources, k.Components, k.Bases) { //nolint:staticcheck // repositories still have the old keys
		paths = append(paths, k.resolve(resource))
	}
	return paths
}

func (k *kustomization) writtenPatches() (written []string) {
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // as above
		written = append(written, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // as above
		written = append(written, string(patch))
	}
	return written
}

func (k *kustomization) patches() (files []string, anyInline bool) {
	for _, patch := range k.writtenPatches() {
		if patch == "" || strings.Contains(patch, "\n") {
			anyInline = true
		} else {
			files = append(files, k.resolve(patch))
		}
	}
	return files, anyInline
}

// ownEffect tells why the kustomization itself is named among the skipped files, if it is.
func (k *kustomization) ownEffect(isRead func(path string) bool) effect {
	patchFiles, anyInline := k.patches()
	usesUnread := slices.ContainsFunc(append(k.resources(), patchFiles...), func(path string) bool { return !isRead(path) })
	switch {
	case usesUnread || len(k.HelmCharts) > 0:
		return effect{unapplied: "it takes resources from outside the folder" + renderAdvice, mayGrant: true}
	case len(k.otherKeys) > 0:
		keys := strings.Join(k.otherKeys, ", ")
		return effect{unapplied: "it has " + keys + ", which only kustomize applies" + renderAdvice, mayGrant: true}
	case len(k.Images) > 0:
		return effect{unapplied: "its images are not applied" + renderAdvice}
	case anyInline:
		return effect{unapplied: "its inline patches are not applied" + renderAdvice}
	}
	return effect{}
}

// kustomizeEffects gives the effects on a folder's files, by their real paths.
func kustomizeEffects(files []string) map[string]effect {
	effects := map[string]effect{}
	byDir := kustomizationsIn(files)
	listed := map[string]bool{}
	for _, file := range files {
		listed[realPath(file)] = true
		if isKustomization(file) && byDir[realPath(filepath.Dir(file))] == nil {
			effects[realPath(file)] = effect{unapplied: "it cannot be read as a kustomization", mayGrant: true}
		}
	}

	var replaceNamespace func(k *kustomization)
	replaceNamespace = func(k *kustomization) {
		for _, path := range k.resources() {
			if _, known := effects[path]; known {
				continue
			}
			effects[path] = effect{namespaceReplaced: true}
			if inner := byDir[path]; inner != nil {
				replaceNamespace(inner)
			}
		}
	}
	for _, k := range byDir {
		// A component's namespace is for the resources of the kustomization that uses it.
		fromComponent := slices.ContainsFunc(k.Components, func(path string) bool {
			component := byDir[k.resolve(path)]
			return component != nil && component.Namespace != ""
		})
		if k.Namespace != "" || fromComponent {
			replaceNamespace(k)
		}
	}

	for _, k := range byDir {
		effects[k.file] = k.ownEffect(func(path string) bool { return listed[path] || byDir[path] != nil })
		patchFiles, _ := k.patches()
		for _, file := range patchFiles {
			effects[file] = effect{unapplied: "a kustomize patch" + renderAdvice}
		}
	}
	return effects
}

// kustomizationOf reads a folder's.
func kustomizationOf(dir string) (*kustomization, bool) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if k, isValid := readKustomization(filepath.Join(dir, name)); isValid {
			return k, true
		}
	}
	return nil, false
}

// plugins are the files and folders of its generators, transformers and validators, less those written inline.
func (k *kustomization) plugins() (paths []string) {
	for _, plugin := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		if !strings.Contains(plugin, "\n") {
			paths = append(paths, k.resolve(plugin))
		}
	}
	return paths
}

// otherInputs are the files that it names beside its resources and plugins, as they are written.
func (k *kustomization) otherInputs() []string {
	inputs := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]}, k.writtenPatches())
	for _, replacement := range k.Replacements {
		inputs = append(inputs, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		inputs = slices.Concat(inputs, generator.FileSources, generator.EnvSources, []string{generator.EnvSource})
	}
	for _, generator := range k.SecretGenerator {
		inputs = slices.Concat(inputs, generator.FileSources, generator.EnvSources, []string{generator.EnvSource})
	}
	return inputs
}
