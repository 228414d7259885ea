package images

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// HeadSize is how much of a file's beginning IsArchive needs.
const HeadSize = 512

// Limits on what is unpacked. Counting each blob as a MiB or more bounds their number too.
const (
	maxLayoutSize = 16 << 30
	leastBlobSize = 1 << 20
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	blobName  = regexp.MustCompile(`^blobs/sha(256|512)/[0-9a-f]{64,128}$`)
)

// IsArchive says whether a file that begins like this is a tar file, or a compressed one.
func IsArchive(head []byte) bool {
	const magicOffset = 257
	return bytes.HasPrefix(head, gzipMagic) ||
		len(head) > magicOffset && bytes.HasPrefix(head[magicOffset:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0
}

// OpenArchive lists the images in a tar file, in Docker's format or as an OCI layout.
// A layout is unpacked into a folder from scratch, which must last until the images have been read.
func OpenArchive(file string, scratch func() (string, error), platform *v1.Platform) ([]Image, error) {
	archive := tarFile(file)
	// An archive may be in both formats. Only the OCI one tells platforms apart.
	saved, notSaved := tarball.LoadManifest(archive.stream)
	if notSaved != nil || platform != nil {
		dir, err := scratch()
		if err == nil {
			err = archive.unpackLayout(dir)
		}
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(filepath.Join(dir, indexFile)); err == nil {
			return OpenLayout(dir, platform)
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

// A tarFile is the path of one, which may be compressed.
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

// unpackLayout writes only the index and the blobs, whose names are digests.
func (t tarFile) unpackLayout(dir string) error {
	stream, err := t.stream()
	if err != nil {
		return err
	}
	defer stream.Close()
	var size int64
	for members := tar.NewReader(stream); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		member := path.Clean(header.Name)
		if header.Typeflag != tar.TypeReg || member != indexFile && !blobName.MatchString(member) {
			continue
		}
		if size += max(header.Size, leastBlobSize); header.Size > maxLayoutSize || size > maxLayoutSize {
			return fmt.Errorf("an OCI archive may hold %d GiB; unpack it, and name the folder", maxLayoutSize>>30)
		}
		if err := writeMember(filepath.Join(dir, member), members); err != nil {
			return err
		}
	}
}

func writeMember(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
