//go:build soak && linux

package soak

import (
	"archive/tar"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestKilledMidRun(t *testing.T) {
	for name, victim := range map[string]string{"server": "--etcd-servers", "worker": "internal-worker"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			running := secondVersion(t, withEarlierReport(t, t.TempDir()))
			running.SendBelow(t, victim, syscall.SIGKILL)
			outcome := running.Finish(t)
			replacedEarlier(t, outcome)
			wantOneVersionFinished(t, outcome, result.Harness)
			figure(t, "the finished version is in the report, and the other is inconclusive")
		})
	}
}

// onlyAssets is an environment with one version at hand, an empty cache, and no source but this mirror.
func onlyAssets(t *testing.T, k8s string, mirror http.HandlerFunc) []string {
	assets, server := t.TempDir(), httptest.NewServer(mirror)
	t.Cleanup(server.Close)
	must(t, os.Mkdir(filepath.Join(assets, k8s), 0o755))
	must(t, os.Symlink(apiServer(t, k8s), filepath.Join(assets, k8s, "kube-apiserver")))
	return []string{"KUBESKEW_CACHE=" + t.TempDir(), "KUBESKEW_ASSETS=" + assets, "KUBESKEW_ENVTEST_MIRROR=" + server.URL, "PATH=" + t.TempDir()}
}

func cacheOf(env []string) string { return strings.TrimPrefix(env[0], "KUBESKEW_CACHE=") }

func apiServer(t *testing.T, k8s string) string {
	version, err := clusters.ParseVersion(k8s)
	must(t, err)
	return clustertest.Program(t, version, "kube-apiserver")
}

func wantEmptyCache(t *testing.T, env []string) {
	t.Helper()
	for name := range filesOf(t, cacheOf(env)) {
		if filepath.Base(name) == "kube-apiserver" {
			t.Errorf("the cache holds %s", name)
		}
	}
}

func sendHalfAnArchive(w http.ResponseWriter) {
	const size = 1 << 20
	w.Header().Set("Content-Length", fmt.Sprint(2*size))
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	// A client that hangs up is no error here.
	_ = archive.WriteHeader(&tar.Header{Name: "controller-tools/envtest/kube-apiserver", Size: 2 * size, Mode: 0o755})
	_, _ = io.CopyN(archive, rand.Reader, size)
	_ = compressed.Flush()
}

func TestCorruptCacheAndCutDownload(t *testing.T) {
	t.Parallel()
	env := onlyAssets(t, "1.30", func(w http.ResponseWriter, _ *http.Request) { sendHalfAnArchive(w) })
	entry := filepath.Join(cacheOf(env), "binaries", "kube-apiserver-linux-"+runtime.GOARCH, "1.31.0")
	ran := filepath.Join(t.TempDir(), "ran")
	writeFile(t, filepath.Join(entry, "kube-apiserver"), "#!/bin/sh\n: >"+ran)
	writeFile(t, filepath.Join(entry, "receipt.json"), `{"source": "envtest", "digest": "sha256:`+strings.Repeat("0", 64)+`", "check": "0"}`)

	outcome := typedPut.start(t, env, "--k8s", "1.30,1.31").Finish(t)
	wantOneVersionFinished(t, outcome, result.NoCluster)
	outcome.WantOutput(t, "is damaged", "the download was cut")
	wantEmptyCache(t, env)
	if exists(ran)() {
		t.Error("the damaged program was run")
	}
	figure(t, "neither is run or kept, and the other version finishes")
}

// heldBack writes a program that tells its arguments and waits, the first time, for takePort.
func heldBack(t *testing.T, path, program string) {
	writeFile(t, path, fmt.Sprintf(`#!/bin/sh
PATH=/usr/bin:/bin
echo "$@" >>"$0.args"
until [ -e "$0.go" ]; do sleep 0.1; done
exec '%s' "$@"
`, program))
}

func takePort(t *testing.T, running *harness.Watched, held string) {
	var port [][]byte
	running.Await(t, "a port", func() bool {
		args, _ := os.ReadFile(held + ".args")
		port = regexp.MustCompile(`(?:port=|127\.0\.0\.1:)(\d+)\s`).FindSubmatch(args)
		return port != nil
	})
	listener, err := net.Listen("tcp", "127.0.0.1:"+string(port[1]))
	must(t, err)
	stranger := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.NotFoundHandler()}}
	stranger.StartTLS()
	t.Cleanup(stranger.Close)
	writeFile(t, held+".go", "")
}

func TestPortTaken(t *testing.T) {
	t.Run("server", func(t *testing.T) {
		t.Parallel()
		assets := t.TempDir()
		held := filepath.Join(assets, "1.30", "kube-apiserver")
		heldBack(t, held, apiServer(t, "1.30"))
		running := typedPut.start(t, nil, "--assets", assets)
		takePort(t, running, held)
		typedPut.wantRight(t, running.Finish(t))
		figure(t, "it moves to another port, and all answers are right")
	})
	t.Run("webhook", func(t *testing.T) {
		t.Parallel()
		held := filepath.Join(t.TempDir(), "webhook")
		heldBack(t, held, harness.SpecimenProgram(t, "v0.28"))
		correct := trial{"webhook", "v0.28", "append", "1.30", nil}
		running := correct.start(t, nil, "--set", "binary="+held)
		takePort(t, running, held)
		outcome := running.Finish(t)
		correct.wantRight(t, outcome)
		outcome.WantOutput(t, "worked at the second")
		figure(t, "it is started again, and all answers are right")
	})
}

func TestTwoRunsAtOnce(t *testing.T) {
	t.Parallel()
	env, out := onlyAssets(t, "1.30", http.NotFound), withEarlierReport(t, t.TempDir())
	correct := trial{"deployment", "v0.28", "patch", "1.30", nil}
	runs := []*harness.Watched{typedPut.start(t, env, "--out", out), correct.start(t, env, "--out", out)}
	for _, running := range runs {
		running.AwaitOutput(t, "Reports, logs")
	}
	faulty, clean := runs[0].Finish(t), runs[1].Finish(t)
	faulty.WantExit(t, 1)
	clean.WantExit(t, 0)

	replacedEarlier(t, clean)
	failed, files := clean.Report.Verdict == result.Fail, filesOf(t, out)
	if failed {
		typedPut.wantRight(t, faulty)
	} else {
		correct.wantRight(t, clean)
	}
	hasEvidence := exists(filepath.Join(out, "*", "evidence", "*"))()
	if hasEvidence != failed || strings.Contains(files["junit.xml"], "<failure") != failed || strings.Contains(files["report.md"], "typed-put") != failed {
		t.Error("the folder mixes two runs")
	}
	figure(t, "each has its own verdict, and the folder is wholly one's")
}
