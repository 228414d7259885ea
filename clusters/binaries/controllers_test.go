package binaries

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// serveReleases gives a store a release site with these controller managers, and returns the folder that it serves.
func serveReleases(t *testing.T, store *Store, releases ...string) string {
	dir := t.TempDir()
	for _, release := range releases {
		file := put(filepath.Join(dir, releaseFile(ControllerManager, version(release))), content(release))
		put(file+checksumSuffix, fmt.Appendf(nil, "%x\n", sha256.Sum256(content(release))))
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	store.site.address, store.site.system = server.URL, "linux"
	return dir
}

func controllerManagerFor(t *testing.T, store *Store, asked, server string) (Binary, error) {
	return store.ControllerManagerFor(t.Context(), version(asked), Binary{Release: version(server)}, nil)
}

func TestAControllerManagerIsOfTheServersReleaseUnlessThatMeansACompile(t *testing.T) {
	fakeUpstream(t)
	fakeClients(t, map[string]string{"mamba": fakeConda, "go": fakeGo})
	for _, c := range []struct{ asked, server, want string }{
		{"1.30", "1.30.3", "conda 1.30.3"},
		{"1.30", "1.30.2", "dl.k8s.io 1.30.2"},
		{"1.30", "1.30.0", "conda 1.30.3"},
		{"1.30", "1.30", "conda 1.30.3"},
		{"1.30.0", "1.30.0", "compiled 1.30.0"},
		{"1.26", "1.26.1", "compiled 1.26.1"},
		{"1.32", "1.32.0", "dl.k8s.io 1.32.0"}, // its defect is the API server's alone
	} {
		cache := t.TempDir()
		store := newMirror(t).storeWithAllSources("", cache)
		serveReleases(t, store, "1.30.2", "1.32.0")
		g, binary := NewWithT(t), must(controllerManagerFor(t, store, c.asked, c.server))
		g.Expect(fmt.Sprint(binary.Source, " ", binary.Release)).To(Equal(c.want))
		g.Expect(binary.Path).To(HaveSuffix("/" + ControllerManager))

		offline := newMirror(t).storeWithAllSources("", cache)
		g.Expect(offline.locate(controllerManagerRequest(version(c.asked), Binary{Release: version(c.server)}))).To(Equal(binary))
	}
}

func TestAControllerManagerIsCompiledFromItsOwnCommand(t *testing.T) {
	fakeUpstream(t)
	fakeClients(t, map[string]string{"go": fakeGo + `
for word; do [ "$last" = -o ] && install main.go "$word"; last=$word; done; true`})
	binary := must(controllerManagerFor(t, newMirror(t).storeWithAllSources("", t.TempDir()), "1.26", "1.26.15"))
	NewWithT(t).Expect(os.ReadFile(binary.Path)).To(And(
		ContainSubstring(`"k8s.io/kubernetes/cmd/kube-controller-manager/app"`), ContainSubstring("app.NewControllerManagerCommand()")))
}

func TestAControllerManagerWithTheWrongChecksumIsDiscarded(t *testing.T) {
	g := NewWithT(t)
	fakeClients(t, nil)
	store := newMirror(t).storeWithAllSources("", t.TempDir())
	put(filepath.Join(serveReleases(t, store, "1.30.2"), releaseFile(ControllerManager, version("1.30.2"))), content("other"))
	g.Expect(controllerManagerFor(t, store, "1.30", "1.30.2")).Error().To(MatchError(MatchRegexp(
		`^found no kube-controller-manager 1.30 .*\n  conda: no micromamba.*\n  dl.k8s.io: .*wrong SHA-256.*\n  dl.k8s.io: .*404.*\n  compiled: no go on PATH$`)))
	g.Expect(store.Cached()).To(BeEmpty())
}

func TestAnAssetsFolderGivesTheControllerManagerBesideTheServer(t *testing.T) {
	assets := t.TempDir()
	put(filepath.Join(assets, "1.30.2", apiServer), nil)
	beside := put(filepath.Join(assets, "1.30.2", ControllerManager), nil)
	put(filepath.Join(assets, "1.30.9", ControllerManager), nil)
	NewWithT(t).Expect(newMirror(t).store(assets, t.TempDir()).LocateControllerManager(version("1.30")).Path).To(Equal(beside))
}

func TestPruneKeepsTheControllerManagerOfTheServerThatItKeeps(t *testing.T) {
	g := NewWithT(t)
	fakeClients(t, nil)
	store := newMirror(t, "1.30.2").store("", t.TempDir())
	serveReleases(t, store, "1.30.2", "1.30.9", "1.31.0")
	must(store.Get(t.Context(), version("1.30"), nil))
	for _, release := range []string{"1.30.2", "1.30.9", "1.31.0"} {
		must(controllerManagerFor(t, store, release, release))
	}
	g.Expect(store.Cached()).To(HaveExactElements(version("1.30"), version("1.31")))
	g.Expect(store.Prune(t.Context(), version("1.30"), false, nil)).To(ConsistOf(
		And(HaveField("Program", ControllerManager), HaveField("Release", version("1.30.9")))))
	g.Expect(store.Prune(t.Context(), version("1.30"), true, nil)).To(HaveLen(2))
	g.Expect(store.Cached()).To(ConsistOf(version("1.31")))
}
