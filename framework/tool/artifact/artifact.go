// Package artifact identifies what a run tested, by digests that a certificate can bind.
package artifact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/buildinfo"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// launchers run a program that is somewhere else.
var launchers = regexp.MustCompile(`^(go|env|make|(ba|z|da)?sh|busybox|python[\d.]*|uvx?|node|npx|npm|deno|bun|ruby|perl|java|dotnet|cargo|docker|podman|nerdctl|sudo|timeout|nice)$`)

// Describe identifies a build. manifests are those of its install, rendered.
func Describe(ctx context.Context, build *plan.Build, manifests []*unstructured.Unstructured) (result.Tool, error) {
	d := describer{profile: build.Profile, tool: result.Tool{Name: build.Profile.Name, Type: string(build.Profile.Type)}}
	sources := build.Profile.Setup
	if build.Installed {
		d.images(build.Images(), manifests)
		sources = slices.Concat(sources, build.Profile.Install.From)
	} else {
		d.local(build.Program)
	}
	for _, source := range sources {
		d.source(ctx, source)
	}
	return d.tool, d.err
}

type describer struct {
	profile *profile.Loaded
	tool    result.Tool
	err     error
}

// expand leaves alone what has a value only during the run.
func expand[T any](d *describer, value T) T {
	if expanded, err := profile.Expand(value, d.profile.Variables()); err == nil {
		return expanded
	}
	return value
}

func (d *describer) file(kind, name, path, covers string) {
	sum, err := OfPath(path)
	if err != nil && d.err == nil {
		d.err = err
	}
	d.tool.Artifacts = append(d.tool.Artifacts, result.Artifact{Kind: kind, Name: name, Digest: sum, Covers: covers})
}

func (d *describer) binary(path string) {
	d.file("binary", filepath.Base(path), path, "")
	if info, err := buildinfo.OfBinary(path); err == nil && d.tool.Library == "" {
		d.tool.Version, d.tool.Library, d.tool.ControllerRuntime = info.Version, info.API, info.ControllerRuntime
	}
}

func (d *describer) local(program string) {
	command := d.profile.Command
	if len(command) == 0 {
		command, program = d.firstExec()
	}
	programIsNamed := d.namedInProfile(program)
	switch {
	case program == "", programIsNamed:
	case len(d.profile.Artifacts) > 0:
		d.file("wrapper", filepath.Base(program), program, "the program that starts the tool")
	case launchers.MatchString(filepath.Base(program)) || isScript(program):
		d.file("wrapper", filepath.Base(program), program, "only this launcher or script, not what it runs; the profile's artifacts key can name that")
	default:
		d.binary(program)
	}
	for _, argument := range command[min(1, len(command)):] {
		name := expand(d, argument)
		if info, err := os.Stat(d.profile.Path(name)); err == nil && info.Mode().IsRegular() {
			d.file("file", filepath.Base(name), d.profile.Path(name), "")
		}
	}
}

// namedInProfile adds the profile's artifacts, and says whether the program is one of them.
// The others are marked VendorsWord, since we did not see them run.
func (d *describer) namedInProfile(program string) (found bool) {
	if len(d.profile.Artifacts) == 0 {
		return false
	}
	started, _ := digest.OfFile(program) // without a digest, it is none of them
	for _, name := range d.profile.Artifacts {
		d.binary(d.named(expand(d, name)))
		added := &d.tool.Artifacts[len(d.tool.Artifacts)-1]
		added.VendorsWord = added.Digest != started
		found = found || !added.VendorsWord
	}
	return found
}

// named finds a file beside the profile or, failing that, a program on PATH.
func (d *describer) named(name string) string {
	if _, err := os.Stat(d.profile.Path(name)); err != nil {
		return cmp.Or(lookUp(d.profile, name), d.profile.Path(name))
	}
	return d.profile.Path(name)
}

// firstExec returns the first exec step of a trigger, which is the tool itself if that is a one-shot.
func (d *describer) firstExec() (command []string, program string) {
	for _, variant := range d.profile.Scenarios() {
		for _, step := range variant.Trigger {
			if len(step.Exec) > 0 {
				return step.Exec, lookUp(d.profile, expand(d, step.Exec[0]))
			}
		}
	}
	return nil, ""
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 2)
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == "#!"
}

func (d *describer) images(loaded []string, manifests []*unstructured.Unstructured) {
	images := slices.Clone(loaded)
	for _, object := range manifests {
		if kind, known := fixtures.KindNamed(object.GetKind()); known && kind.HasPod {
			for _, image := range fieldpath.Find(object.Object, kind.PodPath.With(fieldpath.MustParse("spec.*ontainers[*].image")...), fieldpath.NoKeys) {
				images = append(images, fmt.Sprint(image.Value))
			}
		}
	}
	slices.Sort(images)
	for _, image := range slices.Compact(images) {
		found := result.Artifact{Kind: "image", Name: image}
		if _, sum, pinned := strings.Cut(image, "@"); pinned {
			found.Digest = sum
		} else {
			found.Covers = "only the name: a tag can move, so name the image by its digest"
		}
		d.tool.Artifacts = append(d.tool.Artifacts, found)
	}
}

func (d *describer) source(ctx context.Context, source profile.Source) {
	if source.Path == "" {
		return
	}
	name := expand(d, source.Path)
	if kustomizations, _ := fs.Glob(os.DirFS(d.profile.Path(name)), "[Kk]ustomization*"); len(kustomizations) > 0 {
		d.kustomization(ctx, name)
	} else if _, err := os.Stat(d.profile.Path(name)); err == nil {
		d.file("manifests", filepath.Base(name), d.profile.Path(name), "")
	}
	if len(source.Values) > 0 {
		values := map[string]any{}
		for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: source.Values}, fieldpath.NoKeys) {
			values[leaf.Path.String()] = expand(d, leaf.Value)
		}
		text, _ := json.Marshal(values) // they came from YAML
		d.tool.Artifacts = append(d.tool.Artifacts, result.Artifact{Kind: "values", Name: filepath.Base(name), Digest: digest.OfBytes(text)})
	}
}

// kustomization takes the digest of the output, since its bases may lie anywhere.
func (d *describer) kustomization(ctx context.Context, name string) {
	objects, renderErr := setup.Render(ctx, d.profile.Dir, []profile.Source{{Path: name}}, setup.Options{})
	text, encodeErr := manifest.Encode(objects...)
	d.err = errors.Join(d.err, renderErr, encodeErr)
	d.tool.Artifacts = append(d.tool.Artifacts, result.Artifact{Kind: "manifests", Name: filepath.Base(name), Digest: digest.OfBytes(text), Covers: "the kustomization's output"})
}

// OfPath is the digest of a file or, for a folder, of the list of its files' digests and names.
func OfPath(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return digest.OfFile(path)
	}
	var list []byte
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(filepath.Join(path, name)); err != nil || statErr != nil || !info.Mode().IsRegular() {
			return err
		}
		sum, err := digest.OfFile(filepath.Join(path, name))
		list = fmt.Appendf(list, "%s %q\n", sum, name)
		return err
	})
	return digest.OfBytes(list), err
}

func lookUp(p *profile.Loaded, name string) string {
	if strings.ContainsRune(name, filepath.Separator) {
		name = p.Path(name)
	}
	program, _ := exec.LookPath(name) // one that appears only during the run has no digest
	return program
}
