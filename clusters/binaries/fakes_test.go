package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func version(text string) clusters.Version { return must(clusters.ParseVersion(text)) }

// content stands for the server of a release. It does not compress.
func content(release string) []byte {
	bytes := make([]byte, 200_000)
	must(rand.NewChaCha8(sha256.Sum256([]byte(release))).Read(bytes))
	return bytes
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func put(path string, content []byte) string {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, content, 0o755))
	return path
}

func pack(server []byte) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	members := tar.NewWriter(compressor)
	for _, name := range []string{"controller-tools/envtest/etcd", "controller-tools/envtest/kube-apiserver", "../../kubectl"} {
		body := []byte(name)
		if strings.HasSuffix(name, apiServer) {
			body = server
		}
		check(members.WriteHeader(&tar.Header{Name: name, Size: int64(len(body)), Mode: 0o755}))
		must(members.Write(body))
	}
	check(members.Close())
	check(compressor.Close())
	return packed.Bytes()
}

// A mirror serves envtest archives on loopback.
type mirror struct {
	address, hashes string
	// requests counts probes and downloads.
	requests atomic.Int32
	// serve answers a request; the first is the probe.
	serve func(w http.ResponseWriter, r *http.Request, count int32, archive []byte)
}

func newMirror(t *testing.T, releases ...string) *mirror {
	m := &mirror{serve: func(w http.ResponseWriter, _ *http.Request, _ int32, archive []byte) { _, _ = w.Write(archive) }}
	archives := map[string][]byte{}
	for _, release := range releases {
		path := fmt.Sprintf("envtest-v%[1]s/envtest-v%[1]s-%[2]s.tar.gz", release, platform)
		archives["/"+path] = pack(content(release))
		m.hashes += fmt.Sprintf("%x  %s\n", sha512.Sum512(archives["/"+path]), path)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.serve(w, r, m.requests.Add(1), archives[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	m.address = server.URL
	return m
}

// store has the mirror as its only source.
func (m *mirror) store(assetsDir, cacheDir string) *Store {
	store := m.storeWithAllSources(assetsDir, cacheDir)
	store.sources = store.sources[:1]
	return store
}

// storeWithAllSources is for tests that have called fakeClients.
func (m *mirror) storeWithAllSources(assetsDir, cacheDir string) *Store {
	store := NewStore(assetsDir, cacheDir)
	store.envtest.address = m.address
	store.envtest.hashes = m.hashes
	store.envtest.firstRetry = time.Millisecond
	store.site.address = "none://"
	return store
}

// fakeClients makes scripts the only conda and Go clients on PATH, and
// returns what they were called with.
func fakeClients(t *testing.T, scripts map[string]string) (calls func() []string) {
	dir := t.TempDir()
	log := filepath.Join(dir, "calls")
	for name, script := range scripts {
		put(filepath.Join(dir, name), fmt.Appendf(nil, "#!/bin/sh\nPATH=%q\necho %s \"$@\" >>%q\n%s\n", os.Getenv("PATH"), name, log, script))
	}
	check(os.Symlink(must(exec.LookPath("nice")), filepath.Join(dir, "nice")))
	t.Setenv("PATH", dir)
	return func() []string {
		text, _ := os.ReadFile(log)
		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
}

// leftovers lists all in the cache but its locks.
func leftovers(store *Store) (names []string) {
	for _, entry := range must(os.ReadDir(store.Dir())) {
		if !strings.HasPrefix(entry.Name(), ".lock") {
			names = append(names, entry.Name())
		}
	}
	return names
}
