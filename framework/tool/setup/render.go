// Package setup turns a profile's sources into objects, puts them in a
// cluster, and takes them out again.
package setup

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// Options are what a chart is told about the cluster, and the variables for a file that asks for them.
type Options struct {
	Namespace, ServerVersion string
	// Server tells which APIs there are. Before one has started it is nil, and they follow from ServerVersion.
	Server discovery.ServerResourcesInterface
	Vars   profile.Vars
	// OnRead, if set, is told of each file that is read for the source with a path.
	OnRead func(sourcePath, file string)
}

// release is the name under which charts are rendered.
const release = "kubeskew"

// Render gives the objects of expanded sources, in order. Paths start at dir.
func Render(ctx context.Context, dir string, sources []profile.Source, o Options) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, source := range sources {
		if source.Object != nil {
			objects = append(objects, (&unstructured.Unstructured{Object: source.Object}).DeepCopy())
			continue
		}
		path := source.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		rendered, err := render(ctx, path, source, objects, o)
		if err != nil {
			return nil, err
		}
		if len(rendered) == 0 {
			return nil, fmt.Errorf("%s holds no Kubernetes objects", path)
		}
		if err := o.noteFilesOf(source, path); err != nil {
			return nil, err
		}
		objects = append(objects, rendered...)
	}
	return objects, nil
}

// render gives the objects of one source. earlier are those of the sources before it.
func render(
	ctx context.Context, path string, source profile.Source, earlier []*unstructured.Unstructured, o Options,
) ([]*unstructured.Unstructured, error) {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	}
	kustomizations := konfig.RecognizedKustomizationFileNames()
	switch {
	case source.Expand:
		return renderTemplate(path, o.Vars)
	case IsChart(path):
		apis, err := apiVersions(o, earlier)
		if err != nil {
			return nil, fmt.Errorf("listing the server's APIs for the chart %s: %w", path, err)
		}
		return renderChart(ctx, path, source.Values, apis, o)
	case source.Values != nil:
		return nil, fmt.Errorf("%s has values but is not a chart: it has no Chart.yaml", path)
	case slices.ContainsFunc(kustomizations, has):
		return renderKustomization(path, o.noteFor(source))
	case slices.Contains(kustomizations, filepath.Base(path)):
		return renderKustomization(filepath.Dir(path), o.noteFor(source))
	default:
		return manifest.Read(path)
	}
}

// IsChart says that what a path renders to may depend on the cluster.
func IsChart(path string) bool {
	_, err := os.Stat(filepath.Join(path, "Chart.yaml"))
	return err == nil || strings.HasSuffix(path, ".tgz")
}

func renderTemplate(path string, vars profile.Vars) ([]*unstructured.Unstructured, error) {
	data, err := manifest.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, err := profile.Expand(string(data), vars)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return manifest.Decode(path, strings.NewReader(text))
}

// kustomizing guards the library's global schema.
var kustomizing sync.Mutex

func renderKustomization(dir string, note func(file string)) ([]*unstructured.Unstructured, error) {
	kustomizing.Lock()
	defer kustomizing.Unlock()
	options := krusty.MakeDefaultOptions()
	// A profile's kustomization often patches files of the tool's repo, outside its own folder.
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(notingDisk{filesys.MakeFsOnDisk(), dir, note}, dir)
	if err != nil {
		return nil, fmt.Errorf("kustomization %s: %w", dir, err)
	}
	text, err := resources.AsYaml()
	if err != nil {
		return nil, fmt.Errorf("kustomization %s: %w", dir, err)
	}
	return manifest.Decode("the output of kustomization "+dir, bytes.NewReader(text))
}

func renderChart(
	ctx context.Context, chart string, values profile.Object, apis []string, o Options,
) ([]*unstructured.Unstructured, error) {
	valuesJSON, err := json.Marshal(profile.Merge(profile.Object{}, values))
	if err != nil {
		return nil, err
	}
	var stdout, stderr bytes.Buffer
	args := []string{
		"template", "--include-crds", "--skip-tests", "--values=-", "--kube-version=" + o.ServerVersion, "--namespace=" + o.Namespace,
	}
	// One flag for each, since older Helms do not split the value at commas.
	for _, api := range apis {
		args = append(args, "--api-versions="+api)
	}
	helm := exec.Command("helm", append(args, "--", release, chart)...)
	// Rendering needs no cluster, and must not read the user's.
	helm.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	helm.Stdin, helm.Stdout, helm.Stderr = bytes.NewReader(valuesJSON), &stdout, &stderr
	if err := process.Run(ctx, helm); err != nil {
		return nil, fmt.Errorf("helm template %s: %w: %s", chart, err, bytes.TrimSpace(stderr.Bytes()))
	}
	objects, err := manifest.Decode("the output of chart "+chart, &stdout)
	return slices.DeleteFunc(objects, isForLaterInRelease), err
}

// isForLaterInRelease recognises the hooks of upgrades and removals, which helm template prints too.
func isForLaterInRelease(object *unstructured.Unstructured) bool {
	hooks := object.GetAnnotations()["helm.sh/hook"]
	return hooks != "" && !strings.Contains(hooks, "install")
}

// WithoutWorkloads leaves out what would run the tool in the cluster, and the
// APIServices that only those pods could serve.
func WithoutWorkloads(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool {
		_, isWorkload := manifest.WorkloadKind(object)
		return isWorkload || object.GroupVersionKind().GroupKind() == apiServiceKind
	})
}
