package binaries

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"golang.org/x/mod/modfile"
)

// fakeConda has 1.30.3 and 1.31.1.
const fakeConda = `
[ "$1" = create ] || exit
for word; do [ "$last" = --prefix ] && prefix=$word; last=$word; done
case $last in
kubernetes-server) exit ;;
*=1.30.3) release=1.30.3 ;;
*=1.31.1) release=1.31.1 ;;
*) echo "$last does not exist" >&2; exit 1 ;;
esac
mkdir -p "$prefix/bin" "$prefix/conda-meta"
touch "$prefix/conda-meta/${last%=*}-$release-h1_0.json"
case $last in kubernetes-node*) names=kubeadm ;; *) names="kube-apiserver kube-controller-manager" ;; esac
for name in $names; do printf "$name $release" >"$prefix/bin/$name"; done`

// fakeGo "compiles" the go.mod that it finds, and fails if another build is running.
// Its proxy has 1.60.2, 1.61.0-rc.0, nothing of 1.62, and a 1.63.0 that needs a newer Go.
const fakeGo = `
if [ "$1" = list ]; then
	case ${5#*@} in
	v1.60) echo "v1.60.2 $UPSTREAM" ;;
	v1.61) echo "v1.61.0-rc.0 $UPSTREAM" ;;
	v1.62) echo "no matching versions" >&2; exit 1 ;;
	*) echo "${5#*@} $UPSTREAM" ;;
	esac
	exit
fi
grep -q v1.63.0 go.mod && { echo "go.mod requires go >= 1.40.0 (running go 1.26.0; GOTOOLCHAIN=local)" >&2; exit 1; }
mkdir "$UPSTREAM.building" || exit
for word; do [ "$last" = -o ] && install go.mod "$word"; last=$word; done
sleep 0.02; rmdir "$UPSTREAM.building"`

func fakeUpstream(t *testing.T) {
	t.Setenv("UPSTREAM", put(filepath.Join(t.TempDir(), "go.mod"), []byte(`module k8s.io/kubernetes
go 1.19
replace (
	k8s.io/api => ./staging/src/k8s.io/api
	example.com/other => example.com/other v1.0.0
)`)))
}

func TestSourcesAreAskedInOrder(t *testing.T) {
	g := NewWithT(t)
	fakeUpstream(t)
	calls := fakeClients(t, map[string]string{"mamba": fakeConda, "go": fakeGo})
	store := newMirror(t, "1.33.0").storeWithAllSources("", t.TempDir())
	for asked, want := range map[string]string{"1.33": "envtest 1.33.0", "1.30": "conda 1.30.3", "1.31.1": "conda 1.31.1", "1.29": "compiled 1.29.14", "1.26": "compiled 1.26.15"} {
		binary := must(store.Get(t.Context(), version(asked), nil))
		g.Expect(fmt.Sprint(binary.Source, " ", binary.Release)).To(Equal(want))
	}
	g.Expect(leftovers(store)).To(ConsistOf("1.26.15", "1.29.14", "1.30.3", "1.31.1", "1.33.0"))
	g.Expect(os.ReadFile(store.Locate(version("1.26")).Path)).To(BeEquivalentTo(
		"module apiserver\ngo 1.21\nrequire k8s.io/kubernetes v1.26.15\nreplace k8s.io/api => k8s.io/api v0.26.15\n"))
	g.Expect(calls()).To(ContainElements(
		MatchRegexp(`^mamba create .*--no-deps --override-channels --channel conda-forge .* kubernetes-server=1\.30\.3$`),
		HavePrefix("mamba env remove"),
		MatchRegexp(`^go build .*component-base/version.gitVersion=v1\.26\.15 .*gitMinor=26 .*client-go/pkg/version.gitVersion=v1\.26\.15 `)))

	g.Expect(calls()).NotTo(ContainElement(HaveSuffix("kubernetes-server=1.26")))

	kubeadm := must(store.Program(t.Context(), "kubeadm", version("1.30"), nil))
	g.Expect(os.ReadFile(kubeadm.Path)).To(BeEquivalentTo("kubeadm 1.30.3"))
}

func TestCondaOfflineIsAskedOnceAndCompilesTakeTurns(t *testing.T) {
	g := NewWithT(t)
	fakeUpstream(t)
	calls := fakeClients(t, map[string]string{"conda": "exit 1", "go": fakeGo})
	g.Expect(getAll(t, newMirror(t).storeWithAllSources("", t.TempDir()))).To(HaveEach(BeNil()))
	var condaCalls []string
	g.Expect(calls()).To(ContainElement(HavePrefix("conda "), &condaCalls))
	g.Expect(condaCalls).To(HaveLen(1))
}

func TestWithNoSourceEachSaysWhy(t *testing.T) {
	g := NewWithT(t)
	fakeClients(t, map[string]string{"micromamba": "echo no route to the channel >&2; exit 1"})
	m := mirrorOfAll(t)
	m.serve = func(w http.ResponseWriter, _ *http.Request, _ int32, _ []byte) { w.WriteHeader(http.StatusForbidden) }
	store := m.storeWithAllSources("", t.TempDir())
	g.Expect(store.Get(t.Context(), version("1.30"), nil)).Error().To(MatchError(MatchRegexp(
		`kubeskew doctor.*\n  envtest: .*403.*\n  conda: .*no route to the channel\n  compiled: no go on PATH$`)))
	g.Expect(store.CheckSources(t.Context())).To(And(HaveLen(3), HaveEach(HaveField("Problem", HaveOccurred()))))
}

func TestANewerServerKeepsItsGoSettings(t *testing.T) {
	g := NewWithT(t)
	text := must(serverGoMod([]byte("module k8s.io/kubernetes\ngo 1.24.0\ngodebug default=go1.24\n"), version("1.34.3")))
	module := must(modfile.Parse("go.mod", text, nil))
	g.Expect(module.Go.Version).To(Equal("1.24.0"))
	g.Expect(module.Godebug).To(ConsistOf(HaveField("Value", "go1.24")))
}

func TestAMinorWithNoPinIsCompiledFromItsNewestFinalRelease(t *testing.T) {
	g := NewWithT(t)
	fakeUpstream(t)
	fakeClients(t, map[string]string{"go": fakeGo})
	store := newMirror(t).storeWithAllSources("", t.TempDir())
	binary := must(store.Get(t.Context(), version("1.60"), nil))
	g.Expect(binary.Release).To(Equal(version("1.60.2")))
	g.Expect(os.ReadFile(binary.Path)).To(ContainSubstring("k8s.io/api v0.60.2"))
	for asked, why := range map[string]string{"1.61": "no final release", "1.62": "no matching versions", "1.63.0": "GOTOOLCHAIN=auto"} {
		g.Expect(store.Get(t.Context(), version(asked), nil)).Error().To(MatchError(MatchRegexp(`(?s)may not be released yet.*--assets.*compiled: .*` + why)))
	}
	g.Expect(store.Cached()).To(ConsistOf(version("1.60")))
}

func TestAReleaseWithADefectMustOtherwiseBeAskedForExactly(t *testing.T) {
	g := NewWithT(t)
	fakeUpstream(t)
	fakeClients(t, map[string]string{"go": fakeGo})
	cache, m := t.TempDir(), newMirror(t, "1.32.0")
	g.Expect(m.store("", cache).Get(t.Context(), version("1.32.0"), nil)).To(HaveField("Source", "envtest"))
	g.Expect(m.store("", cache).Get(t.Context(), version("1.32"), nil)).Error().To(MatchError(MatchRegexp(`panics .* ask for 1\.32\.0`)))
	store := m.storeWithAllSources("", cache)
	g.Expect(store.Get(t.Context(), version("1.32"), nil)).To(HaveField("Source", "compiled"))
	g.Expect(leftovers(store)).To(ConsistOf("1.32.0", "1.32.11"))
}

func TestAReleaseWithADefectIsUsedWithTheGateThatAvoidsIt(t *testing.T) {
	g, store := NewWithT(t), newMirror(t, "1.32.0").store("", t.TempDir())
	g.Expect(store.Locate(version("1.32"))).To(HaveField("Source", "envtest"))
	g.Expect(store.GetForGates(t.Context(), version("1.32"), fixtures.Gates(32), nil)).To(HaveField("Release", version("1.32.0")))
	g.Expect(store.GetForGates(t.Context(), version("1.32"), []string{"ImageVolume"}, nil)).Error().To(MatchError(ContainSubstring("panics")))
	g.Expect(store.Prune(t.Context(), version("1.32"), false, nil)).To(BeEmpty())

	for minor := range defects {
		g.Expect(avoidsDefect(clusters.Version{Minor: minor}, fixtures.Gates(minor))).To(BeTrue(), "defaultRunRequest relies on it")
	}
}

func TestACompileSaysWhyThereWasNoDownload(t *testing.T) {
	g := NewWithT(t)
	fakeUpstream(t)
	fakeClients(t, map[string]string{"go": fakeGo})
	m := newMirror(t, "1.30.3")
	m.serve = func(w http.ResponseWriter, _ *http.Request, _ int32, _ []byte) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	var steps []string
	binary, err := m.storeWithAllSources("", t.TempDir()).Get(t.Context(), version("1.30"), func(step string) { steps = append(steps, step) })
	g.Expect(binary, err).To(HaveField("Source", "compiled"))
	g.Expect(steps).To(ContainElement(MatchRegexp(`envtest: .*503.*compiling`)))
}
