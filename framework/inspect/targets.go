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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/inspect/crd"
	"github.com/kubeskew/kubeskew/framework/inspect/images"
	"github.com/kubeskew/kubeskew/framework/profile/manifest"
	"github.com/kubeskew/kubeskew/framework/tool/buildinfo"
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
	images   []*image
	pulled   map[string]*image
}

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
		t.addReference(target, start{}, o)
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return t.addFolder(target, o)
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
		return t.addGoMod(goMod)
	}
	objects, err := manifest.Read(dir)
	if err != nil {
		return err
	}
	return t.addManifests(dir, objects, o)
}

func (t *targets) addGoMod(path string) error {
	build, err := buildinfo.OfGoMod(path)
	t.programs = append(t.programs, program{Tool{Target: path}, build})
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
		found, err := images.OpenArchive(path, o.Platform)
		return t.addOpened(path, found, err)
	case bytes.HasPrefix(head, []byte("#!")):
		t.programs = append(t.programs, program{Tool: Tool{Target: path, Status: CannotTell, Why: "a script, not a Go binary"}})
	case isBinary(head):
		build, err := buildinfo.Read(file)
		found := program{Tool{Target: path}, build}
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
		t.images = append(t.images, &image{target, open, []start{{}}})
	}
	return nil
}

func (t *targets) addStream(source string, content io.Reader, o Options) error {
	objects, err := manifest.Decode(source, content)
	if err != nil {
		return err
	}
	return t.addManifests(source, objects, o)
}

func (t *targets) addManifests(source string, objects []*unstructured.Unstructured, o Options) error {
	count := 0
	for _, object := range objects {
		if crd.Is(object) {
			rows := judgeCRD(source, object, o.K8s.Minor)
			t.addCRDs(rows)
			count += len(rows)
			continue
		}
		containers := containersIn(object.Object["spec"])
		for _, container := range containers {
			t.addReference(container.Image, start{describe(object) + ", container " + container.Name, container.Container}, o)
		}
		count += len(containers)
	}
	if count == 0 {
		return fmt.Errorf("%s: none of its %d objects has a container with an image, or is a CRD that serves a version", source, len(objects))
	}
	return nil
}

// addReference sees to it that an image is read once, however many containers have it.
func (t *targets) addReference(reference string, how start, o Options) {
	known := t.pulled[reference]
	if known == nil {
		known = &image{target: reference, open: func(ctx context.Context) (images.Image, error) {
			return images.Pull(ctx, reference, o.Platform)
		}}
		t.images, t.pulled[reference] = append(t.images, known), known
	}
	known.starts = append(known.starts, how)
}
