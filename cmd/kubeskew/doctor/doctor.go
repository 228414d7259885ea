// Package doctor finds out what a machine lacks for running kubeskew.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/tool/sandbox"
)

// State says how much a finding matters.
type State string

const (
	// OK needs nothing.
	OK State = "ok"
	// Limited means that only some runs need what is absent.
	Limited State = "limited"
	// Missing means that a run on the default versions cannot finish.
	Missing State = "missing"
)

// A Finding is about one thing that kubeskew uses.
type Finding struct {
	State           State
	Subject, Detail string
	// Remedy is empty if State is OK.
	Remedy string
}

// The room that a cached API server takes, and that a run's clusters take while they last.
const (
	serverBytes    = 150e6
	temporaryBytes = 200e6
)

// Examine looks at everything at once, so it takes as long as the slowest probe.
func Examine(ctx context.Context, store *binaries.Store, cacheDir string) []Finding {
	var sources []binaries.SourceStatus
	var controllers, toolchain, engine Finding
	var probes sync.WaitGroup
	probes.Go(func() { sources = store.CheckSources(ctx) })
	probes.Go(func() { controllers = examineControllerManagers(ctx, store) })
	probes.Go(func() { toolchain = examineGo(ctx) })
	probes.Go(func() { engine = examineEngine(ctx) })
	absent := absentVersions(store.Locate)
	probes.Wait()

	findings := []Finding{examineServers(absent, sources), controllers}
	for _, source := range sources {
		findings = append(findings, judge("source: "+source.Name, "can be reached", source.Problem, Limited, source.Remedy))
	}
	cacheNeed := Missing
	if len(absent) == 0 {
		cacheNeed = Limited
	}
	return append(findings,
		examineFolder("cache", cacheDir, uint64(len(absent))*serverBytes, cacheNeed, "KUBESKEW_CACHE"),
		examineFolder("temporary folder", os.TempDir(), temporaryBytes, Missing, "TMPDIR"),
		toolchain, engine, examineNamespaces())
}

func judge(subject, good string, problem error, need State, remedy string) Finding {
	if problem != nil {
		return Finding{State: need, Subject: subject, Detail: problem.Error(), Remedy: "To fix: " + remedy}
	}
	return Finding{State: OK, Subject: subject, Detail: good}
}

func absentVersions(locate func(clusters.Version) binaries.Binary) []clusters.Version {
	return slices.DeleteFunc(clusters.DefaultVersions(), func(v clusters.Version) bool { return locate(v).Path != "" })
}

func examineServers(absent []clusters.Version, sources []binaries.SourceStatus) Finding {
	detail, problem := takeStock(absent, "a run or `kubeskew versions pull`", func(version clusters.Version) bool {
		return slices.ContainsFunc(sources, func(s binaries.SourceStatus) bool { return s.Problem == nil && slices.Contains(s.Offers, version) })
	})
	return judge("API servers", detail, problem, Missing, "mend one source below, or bring the binaries and pass --assets DIR")
}

func examineControllerManagers(ctx context.Context, store *binaries.Store) Finding {
	detail, problem := takeStock(absentVersions(store.LocateControllerManager), "a profile with `controllers: true`",
		func(version clusters.Version) bool { return store.CanFetchControllerManager(ctx, version) })
	return judge("controllers", detail, problem, Limited,
		"mend conda or compiled below, allow HTTPS to dl.k8s.io (Linux only), set KUBESKEW_RELEASE_MIRROR, or pass --assets DIR\n"+
			"Only a profile with `controllers: true` needs kube-controller-manager")
}

// takeStock counts a program's default versions. It is a problem if one is absent and cannot be fetched.
func takeStock(absent []clusters.Version, fetcher string, canFetch func(clusters.Version) bool) (detail string, problem error) {
	detail = fmt.Sprintf("%d of %d are here", len(clusters.DefaultVersions())-len(absent), len(clusters.DefaultVersions()))
	var unobtainable []string
	for _, version := range absent {
		if !canFetch(version) {
			unobtainable = append(unobtainable, version.String())
		}
	}
	if len(unobtainable) > 0 {
		return "", fmt.Errorf("%s; no source for %s", detail, strings.Join(unobtainable, " "))
	}
	if len(absent) > 0 {
		detail += "; " + fetcher + " fetches the rest"
	}
	return detail, nil
}

func examineFolder(subject, dir string, wanted uint64, need State, variable string) Finding {
	free, err := writableBytes(dir)
	detail := fmt.Sprintf("%s has %d MB free", dir, free/1e6)
	if err == nil && free < wanted {
		err = fmt.Errorf("%s, of about %d MB needed", detail, wanted/1e6)
	}
	return judge(subject, detail, err, need, "point "+variable+" at a writable folder with room")
}

func writableBytes(dir string) (uint64, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return 0, fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}

func examineGo(ctx context.Context) Finding {
	var version strings.Builder
	cmd := exec.Command("go", "env", "GOVERSION")
	// Outside any module, whose go line could start the download of a toolchain.
	cmd.Dir, cmd.Stdout = "/", &version
	err := process.Run(ctx, cmd)
	return judge("Go", strings.TrimSpace(version.String()), err, Limited,
		"install it from https://go.dev/dl; built-in profiles build their tools with it")
}

func examineEngine(ctx context.Context) Finding {
	_, err := kind.New(ctx, kind.Options{})
	return judge("container engine", "is running", err, Limited,
		"start one of "+strings.Join(kind.Engines, ", ")+"; only --backend kind needs it")
}

func examineNamespaces() Finding {
	return judge("user namespaces", "work", sandbox.Available(), Limited,
		"on Ubuntu, sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\n"+
			"Without them, runs with fixedPorts take turns, and inCluster needs --backend kind")
}
