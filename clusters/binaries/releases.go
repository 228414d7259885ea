package binaries

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
)

// releaseSite is where Kubernetes publishes its own builds, or a mirror of that.
type releaseSite struct {
	host
	// system is this machine's. The site has servers for Linux only.
	system string
}

func newReleaseSite() *releaseSite {
	return &releaseSite{newHost("https://dl.k8s.io/release"), runtime.GOOS}
}

func (*releaseSite) name() string { return "dl.k8s.io" }

func (*releaseSite) remedy() string {
	return "allow HTTPS to dl.k8s.io (HTTPS_PROXY is honoured), or set KUBESKEW_RELEASE_MIRROR"
}

func (r *releaseSite) offer(want request) (clusters.Version, error) {
	release := pin(want.version, compiledPatches)
	if r.system != "linux" || !release.Exact {
		return clusters.Version{}, errNotOffered
	}
	return release, nil
}

func releaseFile(program string, release clusters.Version) string {
	return fmt.Sprintf("v%s/bin/linux/%s/%s", release, runtime.GOARCH, program)
}

const checksumSuffix = ".sha256"

func (r *releaseSite) probe(ctx context.Context) error {
	newest := pin(clusters.Version{Minor: clusters.LastDefaultMinor}, compiledPatches)
	return r.reach(ctx, releaseFile(ControllerManager, newest)+checksumSuffix)
}

func (r *releaseSite) fetch(ctx context.Context, want request, scratch string, progress clusters.Progress) (fetched, error) {
	file := releaseFile(want.program, want.version)
	var published string
	if err := r.download(ctx, file+checksumSuffix, progress, func(body io.Reader) error {
		digits, err := io.ReadAll(io.LimitReader(body, 2*sha256.Size))
		published = strings.ToLower(string(digits))
		return err
	}); err != nil {
		return fetched{}, err
	}
	got := fetched{filepath.Join(scratch, want.program), want.version}
	return got, r.download(ctx, file, progress, func(body io.Reader) error {
		hash := sha256.New()
		if err := writeProgram(got.path, io.TeeReader(io.LimitReader(body, maxUnpacked), hash)); err != nil {
			return err
		}
		if actual := fmt.Sprintf("%x", hash.Sum(nil)); actual != published {
			return fmt.Errorf("%s has the wrong SHA-256: %.16s..., not %.16q...; it was discarded", want.program, actual, published)
		}
		return nil
	})
}
