package images

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// Limits on an OCI layout.
const (
	maxJSONSize   = 16 << 20
	maxIndexDepth = 8
)

const indexFile = "index.json"

// OpenLayout lists the images in a folder that is an OCI layout: one for each name in its index.
func OpenLayout(dir string, platform *v1.Platform) ([]Image, error) {
	if err := checkJSONSize(filepath.Join(dir, indexFile)); err != nil {
		return nil, err
	}
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, err
	}
	listing, err := index.IndexManifest()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", indexFile, err)
	}
	if len(listing.Manifests) == 0 {
		return nil, errors.New(indexFile + " lists no image")
	}
	var names []string
	byName := map[string][]v1.Descriptor{}
	for _, entry := range listing.Manifests {
		name := cmp.Or(entry.Annotations["io.containerd.image.name"], entry.Annotations["org.opencontainers.image.ref.name"])
		if name == "" && entry.Platform == nil && len(listing.Manifests) > 1 {
			name = entry.Digest.String()
		}
		if byName[name] = append(byName[name], entry); len(byName[name]) == 1 {
			names = append(names, name)
		}
	}
	var found []Image
	for _, name := range names {
		content, err := imageIn(dir, index, byName[name], platform)
		if err != nil {
			return nil, err
		}
		found = append(found, Image{name, content})
	}
	return found, nil
}

// imageIn follows nested indexes down to one platform's image.
func imageIn(dir string, index v1.ImageIndex, entries []v1.Descriptor, platform *v1.Platform) (v1.Image, error) {
	for range maxIndexDepth {
		chosen, err := choosePlatform(entries, platform)
		if err == nil {
			err = checkJSONSize(filepath.Join(dir, blobPath(chosen.Digest)))
		}
		if err != nil {
			return nil, err
		}
		if !chosen.MediaType.IsIndex() {
			return index.Image(chosen.Digest)
		}
		if index, err = index.ImageIndex(chosen.Digest); err != nil {
			return nil, err
		}
		listing, err := index.IndexManifest()
		if err != nil {
			return nil, err
		}
		entries = listing.Manifests
	}
	return nil, fmt.Errorf("indexes are nested more than %d deep", maxIndexDepth)
}

func blobPath(digest v1.Hash) string { return filepath.Join("blobs", digest.Algorithm, digest.Hex) }

// checkJSONSize comes first, since the library reads such a file whole.
func checkJSONSize(path string) error {
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxJSONSize) {
		return fmt.Errorf("%s must be a file of at most %d MiB", filepath.Base(path), maxJSONSize>>20)
	}
	return err
}
