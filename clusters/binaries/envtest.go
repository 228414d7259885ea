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
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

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
	address, hashes string
	// probeLimit bounds the first answer, and stallLimit a silence in a download.
	probeLimit, stallLimit time.Duration
	// firstRetry is the wait before a second try. Each further wait is twice as long.
	firstRetry time.Duration
}

func newEnvtest() *envtest {
	return &envtest{
		address:    "https://github.com/kubernetes-sigs/controller-tools/releases/download",
		hashes:     envtestHashes,
		probeLimit: 8 * time.Second,
		stallLimit: 20 * time.Second,
		firstRetry: time.Second,
	}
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

func (e *envtest) get(ctx context.Context, a archive) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(e.address, "/")+"/"+a.path, nil)
	if err != nil {
		return nil, err
	}
	// The hash is of the compressed bytes, which the client must not unpack for us.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The whole URL would push the cause off the end of a line.
		err = fmt.Errorf("%s: %w", request.URL.Host, failure.Err)
	}
	return response, err
}

// probe asks for a real archive, since they are served from a second host.
func (e *envtest) probe(ctx context.Context) error {
	archives := e.archives()
	if len(archives) == 0 {
		return errors.New("has no archives for " + platform)
	}
	return e.retry(ctx, func(string) {}, func() error { return e.askFor(ctx, archives[len(archives)-1]) })
}

func (e *envtest) askFor(ctx context.Context, a archive) error {
	ctx, cancel := context.WithTimeoutCause(ctx, e.probeLimit, fmt.Errorf("no answer in %s", e.probeLimit))
	defer cancel()
	response, err := e.get(ctx, a)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// A mirror need not have every release.
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		return statusError{response}
	}
	return nil
}

func (e *envtest) fetch(ctx context.Context, want request, scratch string, progress clusters.Progress) (fetched, error) {
	archive, _ := e.newest(want.version)
	got := fetched{filepath.Join(scratch, want.program), archive.release}
	progress("downloading " + path.Base(archive.path))
	return got, e.retry(ctx, progress, func() error { return e.download(ctx, archive, got.path, progress) })
}

var errCut = errors.New("the download was cut")

// download unpacks as it reads, before the hash is checked. After an error, the file must not be used.
func (e *envtest) download(ctx context.Context, a archive, destination string, progress clusters.Progress) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(e.stallLimit, func() { cancel(fmt.Errorf("nothing came for %s", e.stallLimit)) })
	defer stall.Stop()
	response, err := e.get(ctx, a)
	if err != nil {
		return fmt.Errorf("%w: %w", errCut, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%w for %s", statusError{response}, a.path)
	}

	reported := time.Now()
	body := &watchedBody{Reader: response.Body, onRead: func(bytes int64) {
		stall.Reset(e.stallLimit)
		if time.Since(reported) > 5*time.Second {
			reported = time.Now()
			progress(fmt.Sprintf("downloading %s: %d MB", path.Base(a.path), bytes/1e6))
		}
	}}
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

// A watchedBody counts what comes, and tells the network's errors from the archive's.
type watchedBody struct {
	io.Reader
	total  int64
	onRead func(total int64)
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	n, err := b.Reader.Read(buffer)
	b.total += int64(n)
	b.onRead(b.total)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errCut, err)
	}
	return n, err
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
