package images

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// HeadSize is how much of a file's beginning IsArchive needs.
const HeadSize = 512

var gzipMagic = []byte{0x1f, 0x8b}

// IsArchive says whether a file that begins like this is a tar file, or a compressed one.
func IsArchive(head []byte) bool {
	const magicOffset = 257
	return bytes.HasPrefix(head, gzipMagic) ||
		len(head) > magicOffset && bytes.HasPrefix(head[magicOffset:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0
}

// OpenArchive lists the images in a tar file, in Docker's format or as an OCI layout.
func OpenArchive(file string, platform *v1.Platform) ([]Image, error) {
	archive := tarFile(file)
	// An archive may be in both formats. Only the OCI one tells platforms apart.
	saved, notSaved := tarball.LoadManifest(archive.stream)
	if notSaved != nil || platform != nil {
		found, err := layout(archive.open).images(platform)
		if !errors.Is(err, errNoLayout) {
			return found, err
		}
	}
	if notSaved != nil || len(saved) == 0 {
		return nil, errors.New("no image archive: it has neither a manifest.json that lists images nor an index.json")
	}
	var found []Image
	for _, entry := range saved {
		image, err := archive.saved(entry, len(saved) == 1)
		if err != nil {
			return nil, err
		}
		found = append(found, image)
	}
	return found, nil
}

// A tarFile is read from its start for each member, so that nothing is unpacked.
type tarFile string

type readCloser struct {
	io.Reader
	io.Closer
}

func (t tarFile) saved(entry tarball.Descriptor, alone bool) (image Image, err error) {
	if len(entry.RepoTags) > 0 {
		image.Name = entry.RepoTags[0]
	}
	if alone {
		image.content, err = tarball.Image(t.stream, nil)
		return image, err
	}
	tag, err := name.NewTag(image.Name)
	if err != nil {
		return Image{}, fmt.Errorf("in an archive of several images, each needs a tag: %w", err)
	}
	image.content, err = tarball.Image(t.stream, &tag)
	return image, err
}

func (t tarFile) stream() (io.ReadCloser, error) {
	file, err := os.Open(string(t))
	if err != nil {
		return nil, err
	}
	magic := make([]byte, len(gzipMagic))
	if _, err := file.ReadAt(magic, 0); err == nil && bytes.Equal(magic, gzipMagic) {
		unzipped, err := gzip.NewReader(file)
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return readCloser{unzipped, file}, nil
	}
	return file, nil
}

func (t tarFile) open(member string) (io.ReadCloser, error) {
	stream, err := t.stream()
	if err != nil {
		return nil, err
	}
	members := tar.NewReader(stream)
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			err = fs.ErrNotExist
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", member, err), stream.Close())
		}
		if path.Clean(header.Name) == member {
			return readCloser{members, stream}, nil
		}
	}
}
