package draft

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

const (
	maxCharts    = 8
	chartTimeout = 30 * time.Second
)

// The forms of a source, from least to most preferred.
const (
	chart = iota
	file
	folder
	kustomization
)

// A source is something that a profile's setup can name.
type source struct {
	path    string
	form    int
	objects []object
}

func (s source) isAside() bool { return aside.MatchString(s.path) }

func (s source) hasWebhooks() bool { return slices.ContainsFunc(s.objects, hooks.IsConfiguration) }

func (r *repository) findSources(ctx context.Context) {
	var folders, charts []string
	// A folder is read to any depth, so it is offered only if it is flat and all of it is manifests.
	contents, unfit, kustomizations := map[string][]object{}, map[string]bool{}, map[string]string{}
	for _, name := range r.files {
		dir, base := path.Dir(name), path.Base(name)
		objects, isManifest := r.manifests[name]
		switch {
		case slices.Contains(konfig.RecognizedKustomizationFileNames(), base):
			kustomizations[dir], unfit[dir], folders = name, true, append(folders, dir)
		case isManifest:
			r.sources = append(r.sources, source{name, file, objects})
			contents[dir], folders = append(contents[dir], objects...), append(folders, dir)
		case !isYAML(name):
			continue
		default:
			unfit[dir] = true
		}
		if base == "Chart.yaml" && !aside.MatchString(dir) && !slices.Contains(charts, path.Dir(path.Dir(dir))) {
			charts = append(charts, dir)
		}
		for ; dir != "."; dir = path.Dir(dir) {
			unfit[path.Dir(dir)] = true
		}
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		if objects, isWhole := r.kustomized(dir, kustomizations, map[string]bool{}); isWhole {
			r.sources = append(r.sources, source{dir, kustomization, objects})
		} else if !unfit[dir] && len(contents[dir]) > 0 {
			r.sources = append(r.sources, source{dir, folder, contents[dir]})
		}
	}
	for _, dir := range charts[:min(len(charts), maxCharts)] {
		r.addChart(ctx, dir)
	}
	r.patchWebhooks(ctx)
}

// patchWebhooks gives each configuration the webhooks that its kustomization makes of it.
// controller-gen writes no selectors, so a kubebuilder project has them in patches.
func (r *repository) patchWebhooks(ctx context.Context) {
	r.built = map[string][]object{}
	for _, configuration := range r.objects(hooks.IsConfiguration) {
		from, _ := r.sourceOf(configuration, true)
		if _, isBuilt := r.built[from.path]; !isBuilt && from.form == kustomization && manifest.IsLocalKustomization(r.path(from.path)) {
			objects, err := setup.Render(ctx, r.root, []profile.Source{{Path: from.path}}, setup.Options{})
			if err != nil {
				r.notes = append(r.notes, err.Error())
			}
			r.built[from.path] = objects
		}
		for _, patched := range r.built[from.path] {
			// Its name may have gained a prefix.
			if patched.GetKind() == configuration.GetKind() && strings.Contains(patched.GetName(), configuration.GetName()) {
				configuration.Object["webhooks"] = patched.Object["webhooks"]
			}
		}
	}
}

// kustomized gathers a kustomization's resources, unpatched. Building it could download a remote base.
func (r *repository) kustomized(dir string, kustomizations map[string]string, seen map[string]bool) (objects []object, isWhole bool) {
	var lists struct{ Resources, Bases, Components []string }
	if kustomizations[dir] == "" || seen[dir] {
		return nil, false
	}
	seen[dir] = true
	text, err := yamlfile.ReadFile(r.path(kustomizations[dir]))
	if err != nil || yaml.Unmarshal(text, &lists) != nil {
		return nil, false
	}
	for _, item := range slices.Concat(lists.Resources, lists.Bases, lists.Components) {
		more, found := r.manifests[path.Join(dir, item)]
		if !found {
			if more, found = r.kustomized(path.Join(dir, item), kustomizations, seen); !found {
				return nil, false
			}
		}
		objects = append(objects, more...)
	}
	return objects, true
}

func (r *repository) addChart(ctx context.Context, dir string) {
	ctx, cancel := context.WithTimeout(ctx, chartTimeout)
	defer cancel()
	options := setup.Options{Namespace: "default", ServerVersion: fmt.Sprintf("1.%d.0", catalogue.NewestServer())}
	objects, err := setup.Render(ctx, r.root, []profile.Source{{Path: dir}}, options)
	if err != nil {
		r.notes = append(r.notes, err.Error())
		return
	}
	r.sources = append(r.sources, source{dir, chart, objects})
}

// sourceOf picks the best source that has a copy of an object. It avoids sources with
// webhooks unless the tool serves them.
func (r *repository) sourceOf(wanted object, servesWebhooks bool) (chosen source, itsCopy object) {
	isCopy := func(other object) bool {
		return other == wanted || crd.Is(wanted) && other.GetName() == wanted.GetName() && len(versionsOf(other)) > 0
	}
	having := slices.DeleteFunc(slices.Clone(r.sources), func(s source) bool { return !slices.ContainsFunc(s.objects, isCopy) })
	chosen, _ = best(having, func(s source) []int {
		groups, names := map[string]bool{}, map[string]bool{}
		for _, definition := range s.objects {
			for _, version := range versionsOf(definition) {
				groups[version.Group], names[definition.GetName()] = true, true
			}
		}
		hasSamples := slices.ContainsFunc(s.objects, func(o object) bool { return groups[o.GroupVersionKind().Group] })
		// Prefer the copy of a CRD with the newest fields: a stale one would prune fields that the tool supports.
		library := 0
		if version, found := storedVersion(s.objects[slices.IndexFunc(s.objects, isCopy)]); found {
			for _, part := range version.Parts() {
				library = max(library, part.Oldest)
			}
		}
		return []int{
			one(!s.isAside()), library, one(!hasSamples), one(servesWebhooks || !s.hasWebhooks()),
			one(path.Base(s.path) == "default"), len(names), one(s.hasWebhooks()), s.form, -len(s.objects),
			one(strings.Contains(s.path, "base")), -len(s.path),
		}
	})
	return chosen, chosen.objects[slices.IndexFunc(chosen.objects, isCopy)]
}

// versionsOf is empty for all but a sound CRD.
func versionsOf(definition object) []crd.Version {
	if !crd.Is(definition) {
		return nil
	}
	versions, _ := crd.Versions(definition)
	return versions
}

func storedVersion(definition object) (crd.Version, bool) {
	return best(versionsOf(definition), func(version crd.Version) []int { return []int{one(version.Stored)} })
}
