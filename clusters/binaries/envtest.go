package binaries

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha512"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
)

// envtestHashes is in the format of sha512sum, oldest release first. It holds
// the figures of envtest-releases.yaml in kubernetes-sigs/controller-tools.
//
//go:embed envtest.sha512
var envtestHashes string

// maxUnpacked bounds what we unpack of an archive before its hash is known.
const maxUnpacked = 1 << 30

// envtest is the release archives of controller-tools, or a mirror of them.
type envtest struct {
	host
	hashes string
}

func newEnvtest() *envtest {
	return &envtest{newHost("https://github.com/kubernetes-sigs/controller-tools/releases/download"), envtestHashes}
}

func (*envtest) name() string { return "envtest" }

func (*envtest) remedy() string {
	return "allow HTTPS to github.com (HTTPS_PROXY is honoured), or set KUBESKEW_ENVTEST_MIRROR"
}

type archive struct {
	release    clusters.Version
	path, hash string
}

// archives lists those of this platform, oldest first.
func (e *envtest) archives() []archive {
	var archives []archive
	for line := range strings.Lines(e.hashes) {
		hash, file, _ := strings.Cut(strings.TrimSpace(line), "  ")
		release, ok := clusters.ParseRelease(strings.TrimPrefix(path.Dir(file), "envtest-"))
		if ok && strings.HasSuffix(file, "-"+platform+".tar.gz") {
			archives = append(archives, archive{release, file, hash})
		}
	}
	return archives
}

func (e *envtest) newest(version clusters.Version) (newest archive, found bool) {
	for _, candidate := range e.archives() {
		if version.Admits(candidate.release) {
			newest, found = candidate, true
		}
	}
	return newest, found
}

func (e *envtest) offer(want request) (clusters.Version, error) {
	archive, found := e.newest(want.version)
	if !found || want.program != apiServer {
		return clusters.Version{}, errNotOffered
	}
	if defect := want.defectOf(archive.release); defect != "" {
		return clusters.Version{}, fmt.Errorf("has only %[1]s, which %[2]s; to use it all the same, ask for %[1]s", archive.release, defect)
	}
	return archive.release, nil
}

// probe asks for a real archive, since they are served from a second host.
func (e *envtest) probe(ctx context.Context) error {
	archives := e.archives()
	if len(archives) == 0 {
		return errors.New("has no archives for " + platform)
	}
	return e.reach(ctx, archives[len(archives)-1].path)
}

func (e *envtest) fetch(ctx context.Context, want request, scratch string, progress clusters.Progress) (fetched, error) {
	archive, _ := e.newest(want.version)
	got := fetched{filepath.Join(scratch, want.program), archive.release}
	return got, e.download(ctx, archive.path, progress, func(body io.Reader) error { return archive.extract(got.path, body) })
}

// extract unpacks as it reads, before the hash is checked. After an error, the file must not be used.
func (a archive) extract(destination string, body io.Reader) error {
	hash := sha512.New()
	hashed := io.TeeReader(io.LimitReader(body, maxUnpacked), hash)
	if err := unpack(hashed, destination); err != nil {
		return fmt.Errorf("unpacking %s: %w", path.Base(a.path), err)
	}
	if _, err := io.Copy(io.Discard, hashed); err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != a.hash {
		return fmt.Errorf("%s has the wrong SHA-512: %.16s..., not %.16s...; it was discarded", path.Base(a.path), got, a.hash)
	}
	return nil
}

// unpack writes the one member that is named like destination. No name in
// the archive is ever used as a path.
func unpack(compressed io.Reader, destination string) error {
	plain, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	members := tar.NewReader(io.LimitReader(plain, maxUnpacked))
	for {
		member, err := members.Next()
		if errors.Is(err, io.EOF) {
			return errors.New("it holds no " + filepath.Base(destination))
		} else if err != nil {
			return err
		}
		if member.Typeflag == tar.TypeReg && path.Base(member.Name) == filepath.Base(destination) {
			return writeProgram(destination, members)
		}
	}
}

func writeProgram(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
