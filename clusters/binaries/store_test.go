package binaries

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAssetsComeFirstInEveryLayout(t *testing.T) {
	g := NewWithT(t)
	assets, m := t.TempDir(), newMirror(t, "1.30.3")
	put(filepath.Join(assets, "1.30.99", "README"), nil)
	store := m.store(assets, t.TempDir())
	for asked, folder := range map[string]string{
		"1.30.2": "1.30.2",
		"1.30":   "v1.30.10/bin",
		"1.31":   "1.31",
		"1.32":   "1.32.0-" + platform,
	} {
		path := put(filepath.Join(assets, folder, apiServer), content(folder))
		g.Expect(store.Get(t.Context(), version(asked), nil)).To(And(
			HaveField("Path", path), HaveField("Source", "assets"), HaveField("Digest", digestOf(content(folder)))))
	}
	g.Expect(store.Locate(version("1.30")).Release).To(Equal(version("1.30.10")))
	g.Expect(m.requests.Load()).To(BeZero())
	g.Expect(store.Get(t.Context(), version("1.31.4"), nil)).Error().To(MatchError(ContainSubstring("no 1.31.4/kube-apiserver in " + assets)))
}

func TestAnAssetIsHashedOnceUntilItChanges(t *testing.T) {
	g := NewWithT(t)
	assets, cache, m := t.TempDir(), t.TempDir(), newMirror(t)
	path := put(filepath.Join(assets, "1.30.3", apiServer), content("old"))
	digest := func() string { return must(m.store(assets, cache).Get(t.Context(), version("1.30"), nil)).Digest }
	g.Expect(digest()).To(Equal(digestOf(content("old"))))

	put(must(filepath.Glob(cache + "/binaries/digests/*"))[0], []byte(digestOf(content("remembered"))))
	g.Expect(digest()).To(Equal(digestOf(content("remembered"))))

	modified := must(os.Stat(path)).ModTime()
	check(os.Chtimes(put(path, content("new")), modified, modified))
	g.Expect(digest()).To(Equal(digestOf(content("new"))))
}

func TestADownloadIsCachedAndServesAsAssets(t *testing.T) {
	g := NewWithT(t)
	cache, m := t.TempDir(), newMirror(t, "1.30.2", "1.30.3", "1.31.0")
	store := m.store("", cache)
	g.Expect(store.Locate(version("1.30"))).To(Equal(Binary{Release: version("1.30.3"), Source: "envtest"}))
	var steps []string
	binary := must(store.Get(t.Context(), version("1.30"), func(step string) { steps = append(steps, step) }))
	g.Expect(binary).To(Equal(Binary{filepath.Join(store.Dir(), "1.30.3", apiServer), version("1.30.3"), "envtest", digestOf(content("1.30.3"))}))
	g.Expect(os.ReadFile(binary.Path)).To(Equal(content("1.30.3")))
	g.Expect(steps).To(ContainElement(HavePrefix("downloading envtest-v1.30.3")))
	g.Expect(leftovers(store)).To(ConsistOf("1.30.3"))

	g.Expect(m.store("", cache).Get(t.Context(), version("1.30"), nil)).To(Equal(binary))
	g.Expect(m.store(store.Dir(), t.TempDir()).Get(t.Context(), version("1.30"), nil)).To(HaveField("Path", binary.Path))
	g.Expect(m.requests.Load()).To(BeEquivalentTo(2))
}

func TestADamagedEntryIsFetchedAgain(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		"one bit, at the same time stamp": func(path string) error {
			modified, bytes := must(os.Stat(path)).ModTime(), must(os.ReadFile(path))
			bytes[len(bytes)/2] ^= 1
			return os.Chtimes(put(path, bytes), modified, modified)
		},
		"cut short":      func(path string) error { return os.Truncate(path, 100) },
		"gone":           os.Remove,
		"not executable": func(path string) error { return os.Chmod(path, 0o644) },
		"empty receipt":  func(path string) error { return os.Truncate(filepath.Join(filepath.Dir(path), receiptFile), 0) },
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			cache, m := t.TempDir(), newMirror(t, "1.30.3")
			binary := must(m.store("", cache).Get(t.Context(), version("1.30"), nil))
			check(damage(binary.Path))
			var steps []string
			g.Expect(m.store("", cache).Get(t.Context(), version("1.30"), func(step string) { steps = append(steps, step) })).To(Equal(binary))
			g.Expect(os.ReadFile(binary.Path)).To(Equal(content("1.30.3")))
			g.Expect(steps).To(ContainElement(ContainSubstring("damaged")))
		})
	}
}

// Each store opens the lock file itself, so the kernel treats them as it does two processes.
func TestTwoRunsAtOnceDownloadOnce(t *testing.T) {
	g := NewWithT(t)
	cache, m := t.TempDir(), newMirror(t, "1.30.3")
	oneIsWaiting := make(chan struct{})
	m.serve = func(w http.ResponseWriter, _ *http.Request, _ int32, archive []byte) {
		<-oneIsWaiting
		_, _ = w.Write(archive)
	}
	var binaries [2]Binary
	var runs sync.WaitGroup
	for i := range binaries {
		store := m.store("", cache)
		store.envtest.probeLimit = time.Minute
		runs.Go(func() {
			binaries[i] = must(store.Get(t.Context(), version("1.30"), func(step string) {
				if step == "waiting for another run that is fetching 1.30" {
					close(oneIsWaiting)
				}
			}))
		})
	}
	runs.Wait()
	g.Expect(binaries[0]).To(Equal(binaries[1]))
	g.Expect(m.requests.Load()).To(BeEquivalentTo(2))
}

func TestAnInterruptedDownloadLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	ctx, interrupt := context.WithCancel(t.Context())
	m := newMirror(t, "1.30.3")
	m.serve = func(w http.ResponseWriter, r *http.Request, count int32, archive []byte) {
		_, _ = w.Write(archive[:len(archive)/2])
		if count > 1 {
			interrupt()
			<-r.Context().Done()
		}
	}
	store := m.store("", t.TempDir())
	g.Expect(store.Get(ctx, version("1.30"), nil)).Error().To(MatchError(context.Canceled))
	g.Expect(leftovers(store)).To(BeEmpty())
}

func TestPrune(t *testing.T) {
	g := NewWithT(t)
	assets := t.TempDir()
	asset := put(filepath.Join(assets, "1.30.9", apiServer), nil)
	store := newMirror(t, "1.30.0", "1.30.2", "1.30.3", "1.31.0").store(assets, t.TempDir())
	g.Expect(store.Prune(t.Context(), version("1.30"), true, nil)).To(BeEmpty())
	for _, release := range []string{"1.30.0", "1.30.2", "1.30.3", "1.31.0"} {
		must(store.Get(t.Context(), version(release), nil))
	}
	put(filepath.Join(store.Dir(), "1.30.3", apiServer), []byte("damaged"))
	put(filepath.Join(store.Dir(), scratchPrefix(30)+"123", apiServer), nil)
	seed := put(filepath.Join(must(store.Get(t.Context(), version("1.30.2"), nil)).SeedDir(), "seed"), nil)

	g.Expect(store.Prune(t.Context(), version("1.30"), false, nil)).To(HaveLen(2))
	g.Expect(seed).NotTo(BeAnExistingFile())
	g.Expect(leftovers(store)).To(ConsistOf("1.30.2", "1.31.0"))
	g.Expect(store.Prune(t.Context(), version("1.30"), true, nil)).To(ConsistOf(HaveField("Bytes", BeNumerically(">", 200_000))))
	g.Expect(leftovers(store)).To(ConsistOf("1.31.0"))
	g.Expect(asset).To(BeARegularFile())
	g.Expect(must(store.Get(t.Context(), version("1.30.2"), nil)).Path).To(BeARegularFile(), "a run fetches what was pruned under it")
}

func TestPruneLeavesTheUsersBinariesInsideTheCache(t *testing.T) {
	g, cache, m := NewWithT(t), t.TempDir(), newMirror(t, "1.30.2", "1.30.3")
	store := m.store("", cache)
	fetched := must(store.Get(t.Context(), version("1.30.3"), nil)).Path
	byHand := put(filepath.Join(store.Dir(), "1.30.9", apiServer), nil)
	link := filepath.Join(t.TempDir(), "assets")
	check(os.Symlink(store.Dir(), link))
	for _, assets := range []string{store.Dir(), link, filepath.Dir(fetched)} {
		g.Expect(m.store(assets, cache).Prune(t.Context(), version("1.30"), true, nil)).To(BeEmpty())
	}
	g.Expect(store.Prune(t.Context(), version("1.30"), true, nil)).To(HaveLen(1))
	g.Expect(store.Get(t.Context(), version("1.30"), nil)).To(HaveField("Source", "envtest"))
	g.Expect(byHand).To(BeARegularFile())
}

func TestAPrereleaseAmongAssetsStandsForItsMinorUntilThereIsARelease(t *testing.T) {
	assets := t.TempDir()
	put(filepath.Join(assets, "1.60.9-plan9-mips", apiServer), nil)
	for _, folder := range []string{"v1.60.0-beta.1", "1.60.0-rc.0-" + platform, "v1.60.0-rc.1", "1.60", "1.60.0"} {
		path := put(filepath.Join(assets, folder, apiServer), nil)
		NewWithT(t).Expect(newMirror(t).store(assets, t.TempDir()).Locate(version("1.60")).Path).To(Equal(path))
	}
}
