// Package binaries finds, fetches and caches the kube-apiserver of each version, and its kube-controller-manager.
package binaries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/kubeskew/kubeskew/clusters"
)

// ControllerManager is the name of the program that runs Kubernetes' own controllers.
const ControllerManager = "kube-controller-manager"

const (
	apiServer = "kube-apiserver"
	platform  = runtime.GOOS + "-" + runtime.GOARCH
)

// A Binary is a program on this machine, ready to run.
type Binary struct {
	Path string `json:"-"`
	// Release is exact, unless an assets folder is named for a minor alone.
	Release clusters.Version `json:"-"`
	// Source is where it first came from: assets, envtest, conda, dl.k8s.io or compiled.
	Source string `json:"source"`
	// Digest is sha256: and the file's hash.
	Digest string `json:"digest"`
}

// SeedDir is a folder for what the program's first boot wrote, which goes when the program does.
// It is "" for a program of the user's own, which may be a script that runs another.
func (b Binary) SeedDir() string {
	if b.Source == sourceAssets {
		return ""
	}
	return filepath.Join(filepath.Dir(b.Path), seedFolder)
}

// A Store hands out binaries. It is safe for concurrent use, and several
// processes may share its cache.
type Store struct {
	assets  assets
	root    string
	envtest *envtest
	site    *releaseSite
	// sources are in the order of use. The controller manager has its own, as envtest lacks it.
	sources, controllerSources []*sharedSource

	// found holds the Binary of each request, so that a run reads a file once.
	found sync.Map
}

// CacheDir is KUBESKEW_CACHE, or else kubeskew in the user's cache folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("KUBESKEW_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder; set KUBESKEW_CACHE: %w", err)
	}
	return filepath.Join(dir, "kubeskew"), nil
}

// NewStore looks in assetsDir, which may be empty, then in cacheDir, and then
// asks each source in turn.
func NewStore(assetsDir, cacheDir string) *Store {
	root := filepath.Join(cacheDir, "binaries")
	archives, site := newEnvtest(), newReleaseSite()
	// Conda locks its own cache, and one compile takes every core.
	channel, build := share(conda{}, 1), share(compiler{}, 1)
	return &Store{
		assets:            assets{dir: assetsDir, digests: filepath.Join(root, "digests")},
		root:              root,
		envtest:           archives,
		site:              site,
		sources:           []*sharedSource{share(archives, 4), channel, build},
		controllerSources: []*sharedSource{channel, share(site, 4), build},
	}
}

// OpenStore is the store that the environment describes. assetsDir, if given, replaces KUBESKEW_ASSETS.
func OpenStore(assetsDir string) (*Store, error) {
	// A mistyped folder must not turn into a download.
	if assetsDir = cmp.Or(assetsDir, os.Getenv("KUBESKEW_ASSETS")); assetsDir != "" {
		if _, err := os.ReadDir(assetsDir); err != nil {
			return nil, fmt.Errorf("the folder of --assets or KUBESKEW_ASSETS: %w", err)
		}
	}
	cacheDir, err := CacheDir()
	if err != nil {
		return nil, err
	}
	store := NewStore(assetsDir, cacheDir)
	// The embedded hashes apply to a mirror too.
	store.envtest.address = cmp.Or(os.Getenv("KUBESKEW_ENVTEST_MIRROR"), store.envtest.address)
	store.site.address = cmp.Or(os.Getenv("KUBESKEW_RELEASE_MIRROR"), store.site.address)
	return store, nil
}

// Dir holds the cached API servers, laid out as an assets folder.
func (s *Store) Dir() string { return s.cache(apiServer).dir }

func (s *Store) cache(program string) cache {
	return cache{dir: filepath.Join(s.root, program+"-"+platform), program: program, assetsDir: s.assets.dir}
}

// Get returns a kube-apiserver of a version that is sound with any feature gates, fetching it if need be.
func (s *Store) Get(ctx context.Context, version clusters.Version, progress clusters.Progress) (Binary, error) {
	return s.Program(ctx, apiServer, version, progress)
}

// GetForGates is Get for a server that will run with these feature gates on, which more releases may suit.
func (s *Store) GetForGates(ctx context.Context, version clusters.Version, gates []string, progress clusters.Progress) (Binary, error) {
	return s.get(ctx, request{program: apiServer, version: version, avoidsDefect: avoidsDefect(version, gates)}, progress)
}

// ControllerManagerFor returns a kube-controller-manager of a version, and of the server's own release if it can.
func (s *Store) ControllerManagerFor(ctx context.Context, version clusters.Version, server Binary, progress clusters.Progress) (Binary, error) {
	return s.get(ctx, controllerManagerRequest(version, server), progress)
}

// Program is Get for any program of a Kubernetes release that a source has.
func (s *Store) Program(ctx context.Context, name string, version clusters.Version, progress clusters.Progress) (Binary, error) {
	return s.get(ctx, request{program: name, version: version}, progress)
}

func (s *Store) get(ctx context.Context, want request, progress clusters.Progress) (Binary, error) {
	if progress == nil {
		progress = func(string) {}
	}
	if known, ok := s.found.Load(want); ok {
		// Another process may have pruned it since.
		if binary := known.(Binary); isFile(binary.Path) {
			return binary, nil
		}
	}
	binary, err := s.obtain(ctx, want, progress)
	if err != nil {
		return Binary{}, err
	}
	s.found.Store(want, binary)
	return binary, nil
}

func (s *Store) obtain(ctx context.Context, want request, progress clusters.Progress) (Binary, error) {
	if binary, ok := want.findWith(s.assets.find); ok {
		var err error
		binary.Digest, err = s.assets.digest(binary.Path)
		return binary, err
	}
	cache := s.cache(want.program)
	// Reading takes no lock, so that a read-only cache works.
	if binary, ok := want.findWith(cache.find); ok {
		return binary, nil
	}
	unlock, err := cache.lock(ctx, want.version.Minor, progress)
	if err != nil {
		return Binary{}, err
	}
	defer unlock()
	if binary, ok := want.findWith(cache.find); ok {
		return binary, nil
	}
	for _, release := range cache.releases(want.version) {
		if _, sound := cache.open(release); sound || !cache.owns(release) {
			continue
		}
		progress(fmt.Sprintf("the cached %s %s is damaged; fetching it again", want.program, release))
		if err := cache.remove(release); err != nil {
			return Binary{}, err
		}
	}
	return s.fetch(ctx, cache, want, progress)
}

func (s *Store) fetch(ctx context.Context, cache cache, want request, progress clusters.Progress) (Binary, error) {
	var reasons strings.Builder
	if s.assets.dir != "" {
		fmt.Fprintf(&reasons, "\n  %s: no %s/%s in %s", sourceAssets, want.version, want.program, s.assets.dir)
	}
	// A display shows only the latest step, so each step of a slower source says why the first was not used.
	var why string
	progressWithWhy := func(step string) { progress(why + step) }
	for _, try := range s.attempts(want) {
		binary, err := try.source.fetchInto(ctx, cache, try.want, progressWithWhy)
		switch {
		case err == nil:
			return binary, nil
		case ctx.Err() != nil:
			return Binary{}, context.Cause(ctx)
		case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
			return Binary{}, fmt.Errorf("no room for %s %s; free some, or set KUBESKEW_CACHE: %w", want.program, want.version, err)
		}
		if reason := fmt.Sprintf("\n  %s: %v", try.source.name(), err); !strings.Contains(reasons.String(), reason) {
			reasons.WriteString(reason)
		}
		why = cmp.Or(why, fmt.Sprintf("[%s: %.100v] ", try.source.name(), err))
	}
	advice := "`kubeskew doctor` says how to get one"
	if want.version.IsUnmeasured() {
		advice = fmt.Sprintf("it may not be released yet. If you have one, put it in DIR/%s and pass --assets DIR", want.version)
	}
	return Binary{}, fmt.Errorf("found no %s %s for %s; %s%s", want.program, want.version, platform, advice, reasons.String())
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
