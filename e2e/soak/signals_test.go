//go:build soak && linux

package soak

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A phase starts a run into a folder, and returns once the run has got that far.
type phase func(t *testing.T, out string) *harness.Watched

func upTo(text string, more ...string) phase {
	return func(t *testing.T, out string) *harness.Watched {
		running := typedPut.start(t, nil, append(more, "--out", out)...)
		running.AwaitOutput(t, text)
		return running
	}
}

func building(t *testing.T, out string) *harness.Watched {
	bin := t.TempDir()
	writeFile(t, filepath.Join(bin, "go"), "#!/bin/sh\n: >\"$0.called\"\nexec sleep 600\n")
	env := append(onlyAssets(t, "1.30", http.NotFound), "PATH="+bin+":"+os.Getenv("PATH"))
	profile := writeFile(t, filepath.Join(t.TempDir(), "pinned.yaml"),
		"{apiVersion: kubeskew/v1, name: pinned, type: filter, command: ['go-tool:ytt'], owns: [metadata.labels]}")
	running := harness.StartWatched(t, env, "run", profile, "--k8s", "1.30", "--out", out)
	running.Await(t, "the build", exists(filepath.Join(bin, "go.called")))
	return running
}

func downloading(t *testing.T, out string) *harness.Watched {
	env := onlyAssets(t, "1.31", func(w http.ResponseWriter, r *http.Request) {
		sendHalfAnArchive(w)
		<-r.Context().Done()
	})
	running := typedPut.start(t, env, "--out", out)
	running.Await(t, "the download", exists(filepath.Join(cacheOf(env), "binaries", "*", ".partial-*", "kube-apiserver")))
	t.Cleanup(func() { wantEmptyCache(t, env) })
	return running
}

func upToFile(pattern string) phase {
	return func(t *testing.T, out string) *harness.Watched {
		running := typedPut.start(t, nil, "--out", out)
		running.AwaitOutput(t, "1.30  testing")
		running.Await(t, pattern, func() bool {
			return exists(filepath.Join(out, pattern))() || strings.Contains(running.Output(), "Reports, logs")
		})
		return running
	}
}

// replacing catches the moment at which the new report takes over, which lasts less than a poll.
func replacing(t *testing.T, out string) *harness.Watched {
	events, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
	must(t, err)
	moves := os.NewFile(uintptr(events), "inotify")
	t.Cleanup(func() { moves.Close() })
	_, err = syscall.InotifyAddWatch(events, out, syscall.IN_MOVE|syscall.IN_DELETE)
	must(t, err)
	running := typedPut.start(t, nil, "--out", out)
	must(t, moves.SetReadDeadline(time.Now().Add(mostTime)))
	_, err = moves.Read(make([]byte, 4096))
	must(t, err)
	must(t, running.Cmd.Process.Signal(syscall.SIGSTOP))
	return running
}

func exists(pattern string) func() bool {
	return func() bool {
		found, _ := filepath.Glob(pattern)
		return len(found) > 0
	}
}

func TestSignals(t *testing.T) {
	phases := map[string]phase{
		"building":       building,
		"downloading":    downloading,
		"booting":        upTo("starting kube-apiserver"),
		"starting-tool":  upTo("starting the tool"),
		"testing":        upTo("1.30  testing"),
		"future":         upTo("testing future fields", "--checks", fewChecks+",future"),
		"second-version": secondVersion,
		"saving":         upToFile(".draft-*/*report.*"),
		"replacing":      replacing,
	}
	for name, reach := range phases {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			t.Run(fmt.Sprint(name, "/", signal), func(t *testing.T) {
				t.Parallel()
				running := reach(t, withEarlierReport(t, t.TempDir()))
				running.Send(t, signal)
				running.Send(t, syscall.SIGCONT)
				sent := time.Now()
				outcome := running.Finish(t)
				took, report := time.Since(sent), "the earlier report"
				switch {
				case replacedEarlier(t, outcome):
					report = "a new report"
					if signal == syscall.SIGKILL {
						outcome.Exit = 1 // it had finished, but had no chance to say so
						typedPut.wantRight(t, outcome)
					} else {
						typedPut.wantNothingFalse(t, outcome)
					}
				case signal == syscall.SIGINT:
					outcome.WantExit(t, 3)
				}
				if name == "second-version" && signal == syscall.SIGINT {
					wantOneVersionFinished(t, outcome, result.Interrupted)
				}
				figure(t, "all gone in %.1f s, leaving %s", took.Seconds(), report)
			})
		}
	}
}

// secondVersion returns when one version has finished and the other is being tested.
func secondVersion(t *testing.T, out string) *harness.Watched {
	running := typedPut.start(t, nil, "--k8s", "1.30,1.31", "--parallel", "1", "--out", out)
	running.AwaitOutput(t, "1.30  testing")
	running.AwaitOutput(t, "1.31  testing")
	return running
}

func wantOneVersionFinished(t *testing.T, outcome *harness.Outcome, reason result.Reason) {
	t.Helper()
	if unsure := typedPut.wantNothingFalse(t, outcome); 2*unsure != len(outcome.Report.Results) {
		t.Errorf("%d of %d results are inconclusive, want those of one version", unsure, len(outcome.Report.Results))
	}
	for _, cluster := range outcome.Report.Clusters {
		if cluster.Error != "" {
			outcome.Want(t, want{K8s: cluster.K8s, Outcome: result.Inconclusive, Reason: reason})
			return
		}
	}
	t.Error("no cluster has an error")
}
