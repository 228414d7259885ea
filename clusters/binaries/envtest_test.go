package binaries

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
)

func TestEveryMinorHasArchivesAndAPatchToCompile(t *testing.T) {
	g := NewWithT(t)
	for _, minor := range clusters.AllVersions() {
		g.Expect(compiledPatches).To(HaveKey(minor.Minor))
		for _, patches := range []map[int]int{compiledPatches, condaPatches} {
			g.Expect(request{program: apiServer, version: minor}.defectOf(pin(minor, patches))).To(BeEmpty())
		}
		archive, _ := newEnvtest().newest(minor)
		for _, system := range []string{"linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64"} {
			g.Expect(envtestHashes).To(MatchRegexp(`(?m)^[0-9a-f]{128}  envtest-v%[1]s/envtest-v%[1]s-%[2]s\.tar\.gz\r?$`, archive.release, system))
		}
	}
}

func cut(w http.ResponseWriter, archive []byte, missing int) {
	w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
	_, _ = w.Write(archive[:len(archive)-missing])
}

func TestABadDownloadNeverReachesTheCache(t *testing.T) {
	for _, fault := range []struct {
		name, message string
		serve         func(w http.ResponseWriter, r *http.Request, archive []byte)
	}{
		{"cut in the server", "was cut", func(w http.ResponseWriter, _ *http.Request, a []byte) { cut(w, a, len(a)/2) }},
		{"cut after the server", "was cut", func(w http.ResponseWriter, _ *http.Request, a []byte) { cut(w, a, 1) }},
		{"wrong hash", "wrong SHA-512", func(w http.ResponseWriter, _ *http.Request, _ []byte) { _, _ = w.Write(pack(content("other"))) }},
		{"login page", "invalid header", func(w http.ResponseWriter, _ *http.Request, _ []byte) { _, _ = w.Write([]byte("<html>Log in</html>")) }},
		{"absent", "404", func(w http.ResponseWriter, r *http.Request, _ []byte) { http.NotFound(w, r) }},
	} {
		t.Run(fault.name, func(t *testing.T) {
			g := NewWithT(t)
			m := newMirror(t, "1.30.3")
			m.serve = func(w http.ResponseWriter, r *http.Request, _ int32, archive []byte) { fault.serve(w, r, archive) }
			store := m.store("", t.TempDir())
			g.Expect(store.Get(t.Context(), version("1.30"), nil)).Error().To(MatchError(ContainSubstring(fault.message)))
			g.Expect(leftovers(store)).To(BeEmpty())
		})
	}
}

func TestAStalledDownloadIsGivenUp(t *testing.T) {
	m := newMirror(t, "1.30.3")
	m.serve = func(w http.ResponseWriter, r *http.Request, _ int32, archive []byte) {
		cut(w, archive, len(archive)/2)
		<-r.Context().Done()
	}
	store := m.store("", t.TempDir())
	store.envtest.stallLimit = 100 * time.Millisecond
	NewWithT(t).Expect(store.Get(t.Context(), version("1.30"), nil)).Error().To(MatchError(ContainSubstring("nothing came for 100ms")))
}

func TestACutDownloadIsTriedAgain(t *testing.T) {
	m := newMirror(t, "1.30.3")
	m.serve = func(w http.ResponseWriter, _ *http.Request, count int32, archive []byte) {
		cut(w, archive, int(3-count)*1000)
	}
	NewWithT(t).Expect(m.store("", t.TempDir()).Get(t.Context(), version("1.30"), nil)).To(HaveField("Digest", digestOf(content("1.30.3"))))
}

func TestABusyServerIsAskedAgain(t *testing.T) {
	m := newMirror(t, "1.30.3")
	// The third request is the probe that succeeds.
	busy := map[int32]int{1: http.StatusBadGateway, 2: http.StatusTooManyRequests, 4: http.StatusServiceUnavailable, 5: http.StatusTooManyRequests}
	m.serve = func(w http.ResponseWriter, _ *http.Request, count int32, archive []byte) {
		if count == 5 {
			w.Header().Set("Retry-After", "1")
		}
		w.WriteHeader(cmp.Or(busy[count], http.StatusOK))
		_, _ = w.Write(archive)
	}
	g, began := NewWithT(t), time.Now()
	g.Expect(m.store("", t.TempDir()).Get(t.Context(), version("1.30"), nil)).To(HaveField("Digest", digestOf(content("1.30.3"))))
	g.Expect(time.Since(began)).To(BeNumerically(">=", time.Second))
}

// getAll asks for every minor at once, as a run does.
func getAll(t *testing.T, store *Store) []error {
	failures := make([]error, len(clusters.AllVersions()))
	var gets sync.WaitGroup
	for i, minor := range clusters.AllVersions() {
		gets.Go(func() { _, failures[i] = store.Get(t.Context(), minor, nil) })
	}
	gets.Wait()
	return failures
}

func mirrorOfAll(t *testing.T) *mirror {
	var releases []string
	for _, minor := range clusters.AllVersions() {
		releases = append(releases, minor.String()+".9")
	}
	return newMirror(t, releases...)
}

func TestASilentSourceIsWaitedForOnce(t *testing.T) {
	g := NewWithT(t)
	m := mirrorOfAll(t)
	m.serve = func(_ http.ResponseWriter, r *http.Request, _ int32, _ []byte) { <-r.Context().Done() }
	store := m.store("", t.TempDir())
	store.envtest.probeLimit = 200 * time.Millisecond
	g.Expect(getAll(t, store)).To(HaveEach(MatchError(ContainSubstring("no answer in 200ms"))))
	g.Expect(m.requests.Load()).To(BeNumerically("<=", 1))
}

func TestFourDownloadsRunAtOnce(t *testing.T) {
	g := NewWithT(t)
	m, proceed := mirrorOfAll(t), make(chan struct{})
	m.serve = func(w http.ResponseWriter, _ *http.Request, count int32, archive []byte) {
		if count > 1 {
			select {
			case <-proceed:
			case <-t.Context().Done():
			}
		}
		_, _ = w.Write(archive)
	}
	failures := make(chan []error, 1)
	go func() { failures <- getAll(t, m.store("", t.TempDir())) }()
	g.Eventually(m.requests.Load, time.Minute).Should(BeEquivalentTo(1 + 4))
	g.Consistently(m.requests.Load).Should(BeEquivalentTo(1 + 4))
	close(proceed)
	g.Expect(<-failures).To(HaveEach(BeNil()))
}
