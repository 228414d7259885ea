package inspect

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/images"
	"github.com/kubeskew/kubeskew/framework/buildinfo"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

// A program is a row of the report before its risk is known. It has either a Status or a build.
type program struct {
	Tool
	build buildinfo.Info
}

// targets sorts the arguments into programs, CRDs, and images that are still to be read.
type targets struct {
	programs []program
	crds     []CRD
	removed  []RemovedAPI
	images   []*image
	byName   map[string]*image
	// files is the first of the sources.
	files   *source
	sources []*source
	team    []workload
	skipped []manifest.Skipped
	// unread is about folders in which all that may matter was skipped. It counts only if no other target has anything.
	unread error
	// applications counts the cluster's workloads that are no add-ons, and forbidden says that it refused a list.
	applications int
	forbidden    bool
	// cleanUps remove the scratch folders.
	cleanUps []func()
	render   manifest.Renderer
}

func newTargets(render manifest.Renderer) *targets {
	files := &source{name: "the manifests", index: access.NewIndex(false)}
	return &targets{byName: map[string]*image{}, files: files, sources: []*source{files}, render: render}
}

func (t *targets) scratch() (string, error) {
	dir, remove, err := process.TempDir("kubeskew-layout-")
	if err == nil {
		t.cleanUps = append(t.cleanUps, remove)
	}
	return dir, err
}

func (t *targets) close() {
	for _, remove := range t.cleanUps {
		remove()
	}
}

// noManifests is the access of a program that is given by itself.
var noManifests = access.Unseen("there are no manifests for it")

var (
	// An image must show a tag, a digest or a registry, so that a mistyped
	// file's name is not sent to Docker Hub.
	imageLike = regexp.MustCompile(`^\w.*[:@]|^(localhost|[\w-]+(\.[\w-]+)+)/`)
	fileLike  = regexp.MustCompile(`\.(ya?ml|json|tar|t?gz|mod)$`)
)

func (t *targets) add(target string, o Options) error {
	if target == "-" {
		return t.addStream("standard input", o.Stdin, o)
	}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := name.ParseReference(target); err != nil || !imageLike.MatchString(target) || fileLike.MatchString(target) {
			return fmt.Errorf("%s: no such file, and no image reference with a tag, a digest or a registry", target)
		}
		t.addReference(target, start{may: noManifests}, o)
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return t.addFolder(target, o)
	case isPackagedChart(target):
		return t.addExplored(target, o)
	case strings.HasSuffix(target, ".mod"):
		return t.addGoMod(target)
	}
	return t.addFile(target, o)
}

func (t *targets) addFolder(dir string, o Options) error {
	if _, err := os.Stat(filepath.Join(dir, "oci-layout")); err == nil {
		found, err := images.OpenLayout(dir, o.Platform)
		return t.addOpened(dir, found, err)
	}
	goMod := filepath.Join(dir, "go.mod")
	if _, err := os.Stat(goMod); err == nil {
		t.skipped = append(t.skipped, manifest.Skipped{File: dir, Why: "only its go.mod was read; name the folder of its manifests too"})
		return t.addGoMod(goMod)
	}
	return t.addExplored(dir, o)
}

func (t *targets) addExplored(path string, o Options) error {
	survey, err := t.explore(path)
	if err != nil {
		return err
	}
	return t.addManifests(path, survey, o)
}

func (t *targets) addGoMod(path string) error {
	build, err := buildinfo.OfGoMod(path)
	t.programs = append(t.programs, program{Tool{Target: path, Access: noManifests}, build})
	return err
}

// addFile goes by content, since binaries and archives have any name.
func (t *targets) addFile(path string, o Options) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	head, err := content.Peek(images.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch {
	case images.IsArchive(head):
		found, err := images.OpenArchive(path, t.scratch, o.Platform)
		return t.addOpened(path, found, err)
	case bytes.HasPrefix(head, []byte("#!")):
		t.programs = append(t.programs, program{Tool: Tool{Target: path, Access: noManifests, Status: CannotTell, Why: "a script, not a Go binary"}})
	case isBinary(head):
		build, err := buildinfo.Read(file)
		found := program{Tool{Target: path, Access: noManifests}, build}
		if err != nil {
			found.Status, found.Why = CannotTell, err.Error()
		}
		t.programs = append(t.programs, found)
	default:
		return t.addStream(path, content, o)
	}
	return nil
}

// isBinary goes by zero bytes, which text has only in UTF-16.
func isBinary(head []byte) bool {
	isUTF16 := bytes.HasPrefix(head, []byte{0xff, 0xfe}) || bytes.HasPrefix(head, []byte{0xfe, 0xff})
	return bytes.HasPrefix(head, []byte("\x7fELF")) || slices.Contains(head, 0) && !isUTF16
}

func (t *targets) addOpened(path string, found []images.Image, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, opened := range found {
		target := path
		if opened.Name != "" {
			target += " (" + opened.Name + ")"
		}
		open := func(context.Context) (images.Image, error) { return opened, nil }
		local := &image{target: target, open: open}
		t.images, t.byName[fullName(opened.Name)] = append(t.images, local), local
	}
	return nil
}

func (t *targets) addStream(name string, content io.Reader, o Options) error {
	objects, err := manifest.Decode(name, content)
	if err != nil {
		return err
	}
	return t.addManifests(name, surveyOf(name, objects), o)
}

func (t *targets) addManifests(name string, survey *manifest.Survey, o Options) error {
	ofUse := false
	for _, found := range objectsToApply(survey) {
		object := found.Unstructured
		if found.Unused {
			t.addUnused(found)
			continue
		}
		if t.noteIfRemoved(object, found.File, o.K8s.Minor) {
			ofUse = true
		}
		if crd.Is(object) {
			rows := judgeCRD(name, object, o.K8s.Minor)
			t.addCRDs(rows)
			ofUse = ofUse || len(rows) > 0
		} else {
			// A file of RBAC alone is of use beside others.
			ofUse = t.files.add(object) || ofUse || len(o.Targets) > 1 && access.BearsOn(object)
		}
	}
	for _, skipped := range survey.Skipped {
		t.skip(t.files, skipped)
	}
	if ofUse || len(o.Targets) > 1 {
		t.addUnrenderedCharts(survey)
	}
	if ofUse {
		return nil
	}
	err := survey.Lacks(name, "has a container with an image, or is a CRD that serves a version")
	if len(survey.Skipped) == 0 {
		return err
	}
	t.unread = errors.Join(t.unread, err)
	return nil
}

// addUnrenderedCharts keeps an add-on from going missing among the others.
func (t *targets) addUnrenderedCharts(survey *manifest.Survey) {
	for _, skipped := range survey.Skipped {
		if filepath.Base(skipped.File) == "Chart.yaml" && skipped.MayGrant {
			chart := Tool{Target: filepath.Dir(skipped.File), Status: CannotTell, Why: skipped.Why, Access: noManifests}
			t.programs = append(t.programs, program{Tool: chart})
		}
	}
}

// addUnused takes what is most often a patch that is commented out. If it is a role, it may yet be applied by hand.
func (t *targets) addUnused(found manifest.Found) {
	if found.GroupVersionKind().Group == rbacv1.GroupName {
		t.files.index.Add(found.Unstructured)
	} else {
		t.skip(t.files, manifest.Skipped{File: found.File, Why: "the kustomization in its folder does not use it"})
	}
}

var errNotPulled = errors.New("its image was not pulled")

// addReference sees to it that an image is read once, however many containers have it.
func (t *targets) addReference(reference string, how start, o Options) {
	known := t.byName[fullName(reference)]
	if known == nil {
		known = &image{target: reference, open: func(ctx context.Context) (images.Image, error) {
			if o.NoPull {
				return images.Image{}, errNotPulled
			}
			return images.Pull(ctx, reference, o.Platform)
		}}
		t.images, t.byName[fullName(reference)] = append(t.images, known), known
	}
	known.starts = append(known.starts, how)
}

// fullName makes one name of an image's spellings, such as nginx and docker.io/library/nginx:latest.
func fullName(reference string) string {
	if parsed, err := name.ParseReference(reference); err == nil {
		return parsed.Name()
	}
	return reference
}
