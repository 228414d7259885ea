package images

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/kubeskew/kubeskew/framework/profile/yamlfile"
)

// Limits on an OCI layout.
const (
	maxJSONSize   = 16 << 20
	maxIndexDepth = 8
)

var errNoLayout = errors.New("no index.json")

// OpenLayout lists the images in a folder that is an OCI layout.
func OpenLayout(dir string, platform *v1.Platform) ([]Image, error) {
	return layout(func(member string) (io.ReadCloser, error) { return os.OpenInRoot(dir, member) }).images(platform)
}

// A layout opens the files of an OCI layout. The library's own reader takes
// only a folder, and an archive may not be unpacked into one.
type layout func(member string) (io.ReadCloser, error)

func blobPath(digest v1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

func (l layout) read(member string) ([]byte, error) {
	file, err := l(member)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return yamlfile.ReadAll(member, file, maxJSONSize)
}

func (l layout) index(member string) ([]v1.Descriptor, error) {
	text, err := l.read(member)
	if err != nil {
		return nil, err
	}
	index, err := v1.ParseIndexManifest(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", member, err)
	}
	return index.Manifests, nil
}

// images gives one image for each name in index.json.
func (l layout) images(platform *v1.Platform) ([]Image, error) {
	entries, err := l.index("index.json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoLayout
	}
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, errors.New("index.json lists no image")
	}
	var names []string
	byName := map[string][]v1.Descriptor{}
	for _, entry := range entries {
		name := cmp.Or(entry.Annotations["io.containerd.image.name"], entry.Annotations["org.opencontainers.image.ref.name"])
		if name == "" && entry.Platform == nil && len(entries) > 1 {
			name = entry.Digest.String()
		}
		if byName[name] = append(byName[name], entry); len(byName[name]) == 1 {
			names = append(names, name)
		}
	}
	var found []Image
	for _, name := range names {
		content, err := l.image(byName[name], platform)
		if err != nil {
			return nil, err
		}
		found = append(found, Image{name, content})
	}
	return found, nil
}

func (l layout) image(entries []v1.Descriptor, platform *v1.Platform) (v1.Image, error) {
	for range maxIndexDepth {
		chosen, err := choosePlatform(entries, platform)
		if err != nil {
			return nil, err
		}
		if !chosen.MediaType.IsIndex() {
			return partial.CompressedToImage(layoutImage{layoutBlob{l, chosen}})
		}
		if entries, err = l.index(blobPath(chosen.Digest)); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("indexes are nested more than %d deep", maxIndexDepth)
}

// A layoutBlob is a partial.CompressedLayer.
type layoutBlob struct {
	layout     layout
	descriptor v1.Descriptor
}

func (b layoutBlob) Digest() (v1.Hash, error)            { return b.descriptor.Digest, nil }
func (b layoutBlob) Size() (int64, error)                { return b.descriptor.Size, nil }
func (b layoutBlob) MediaType() (types.MediaType, error) { return b.descriptor.MediaType, nil }
func (b layoutBlob) Compressed() (io.ReadCloser, error) {
	return b.layout(blobPath(b.descriptor.Digest))
}

// A layoutImage is a partial.CompressedImageCore, whose blob is its manifest.
type layoutImage struct{ layoutBlob }

func (i layoutImage) RawManifest() ([]byte, error) {
	return i.layout.read(blobPath(i.descriptor.Digest))
}

func (i layoutImage) Manifest() (*v1.Manifest, error) { return partial.Manifest(i) }

func (i layoutImage) RawConfigFile() ([]byte, error) {
	manifest, err := i.Manifest()
	if err != nil {
		return nil, err
	}
	return i.layout.read(blobPath(manifest.Config.Digest))
}

func (i layoutImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	descriptor, err := partial.BlobDescriptor(i, digest)
	if err != nil {
		return nil, err
	}
	return layoutBlob{i.layout, *descriptor}, nil
}
