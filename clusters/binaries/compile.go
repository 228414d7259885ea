package binaries

import (
	"context"
	"errors"
	"fmt"
	goversion "go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/gobuild"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// compiledPatches is the patch release that is compiled for each minor.
// For a newer minor, it is the newest that the module proxy has.
var compiledPatches = map[int]int{
	23: 17, 24: 17, 25: 16, 26: 15, 27: 16, 28: 15, 29: 14, 30: 13, 31: 14, 32: 11, 33: 12, 34: 11,
	35: 12, 36: 8, 37: 3,
}

const (
	kubernetesModule = "k8s.io/kubernetes"
	// oldestGoLine is shared by the older minors, so that they share compiled packages.
	oldestGoLine   = "1.21"
	proxyLimit     = 20 * time.Second
	compileReports = 30 * time.Second
)

// mainFile takes the name of a program, and that of the function which makes its command.
const mainFile = `package main

import (
	"os"
	_ "time/tzdata"

	"k8s.io/component-base/cli"
	"k8s.io/kubernetes/cmd/%s/app"
)

func main() { os.Exit(cli.Run(app.%s())) }
`

var commandConstructors = map[string]string{
	apiServer:         "NewAPIServerCommand",
	ControllerManager: "NewControllerManagerCommand",
}

// compiler builds a program from the Go module of Kubernetes.
type compiler struct{}

func (compiler) name() string { return "compiled" }

func (compiler) remedy() string {
	return "put Go on PATH (https://go.dev/dl), with access to a module proxy (GOPROXY)"
}

func (compiler) offer(want request) (clusters.Version, error) {
	if commandConstructors[want.program] == "" {
		return clusters.Version{}, errNotOffered
	}
	if _, err := exec.LookPath("go"); err != nil {
		return clusters.Version{}, errors.New("no go on PATH")
	}
	return pin(want.version, compiledPatches), nil
}

func (compiler) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, proxyLimit, fmt.Errorf("no answer from the module proxy in %s", proxyLimit))
	defer cancel()
	scratch, remove, err := process.TempDir("kubeskew-go-")
	if err != nil {
		return err
	}
	defer remove()
	_, _, err = lookUp(ctx, scratch, pin(clusters.Version{Minor: clusters.OldestMinor}, compiledPatches))
	return err
}

func (compiler) fetch(ctx context.Context, want request, scratch string, progress clusters.Progress) (fetched, error) {
	release, upstream, err := lookUp(ctx, scratch, want.version)
	if err != nil {
		return fetched{}, err
	}
	goMod, err := serverGoMod(upstream, release)
	if err != nil {
		return fetched{}, err
	}
	module := filepath.Join(scratch, "module")
	if err := errors.Join(
		os.Mkdir(module, 0o755),
		os.WriteFile(filepath.Join(module, "go.mod"), goMod, 0o644),
		os.WriteFile(filepath.Join(module, "main.go"), fmt.Appendf(nil, mainFile, want.program, commandConstructors[want.program]), 0o644),
	); err != nil {
		return fetched{}, err
	}

	got := fetched{filepath.Join(scratch, want.program), release}
	var stamp string
	// The log takes the version from the first, and before 1.28 /version takes it from the second.
	for _, holder := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		stamp += fmt.Sprintf(" -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]d", holder, release, release.Minor)
	}
	// At low priority, so that the versions that are ready can run meanwhile.
	cmd := exec.Command("nice", append([]string{"-n", "10", "go"}, gobuild.Arguments(stamp, "-tags", "providerless", "-o", got.path, ".")...)...)
	cmd.Dir, cmd.Env = module, goEnvironment(scratch)
	built := make(chan error)
	go func() { built <- runQuietly(ctx, cmd) }()

	step := fmt.Sprintf("compiling %s %s, once; it takes 3 to 9 CPU minutes", want.program, release)
	progress(step)
	for start := time.Now(); ; {
		select {
		case err := <-built:
			if err != nil && strings.Contains(err.Error(), "GOTOOLCHAIN=") {
				err = fmt.Errorf("%w; install that Go, or let Go fetch it with GOTOOLCHAIN=auto", err)
			}
			return got, err
		case <-time.After(compileReports):
			progress(fmt.Sprintf("%s (%s so far)", step, time.Since(start).Round(time.Second)))
		}
	}
}

func goEnvironment(scratch string) []string {
	return gobuild.Environment("GOFLAGS=-mod=mod", "GOTMPDIR="+scratch)
}

// lookUp asks the module proxy for the newest final release of a version, and its go.mod.
func lookUp(ctx context.Context, scratch string, version clusters.Version) (release clusters.Version, goMod []byte, err error) {
	// A module of our own hides any that lies above the folder.
	if err := os.WriteFile(filepath.Join(scratch, "go.mod"), []byte("module lookup\n"), 0o644); err != nil {
		return release, nil, err
	}
	var answer strings.Builder
	cmd := exec.Command("go", "list", "-m", "-f", "{{.Version}} {{.GoMod}}", fmt.Sprintf("%s@v%s", kubernetesModule, version))
	cmd.Dir, cmd.Env, cmd.Stdout = scratch, goEnvironment(scratch), &answer
	if err := runQuietly(ctx, cmd); err != nil {
		return release, nil, err
	}
	name, path, _ := strings.Cut(strings.TrimSpace(answer.String()), " ")
	if release, _ = clusters.ParseRelease(name); !release.Exact || !version.Admits(release) {
		return release, nil, fmt.Errorf("the module proxy has %.40q, which is no final release of %s", name, version)
	}
	goMod, err = os.ReadFile(path)
	return release, goMod, err
}

// serverGoMod writes a module that depends on Kubernetes. Go ignores the replace directives of a
// dependency, so we repeat those for the staging modules, with their published versions.
func serverGoMod(upstream []byte, release clusters.Version) ([]byte, error) {
	theirs, err := modfile.Parse(kubernetesModule+"/go.mod", upstream, nil)
	if err != nil {
		return nil, err
	}
	goLine := oldestGoLine
	if theirs.Go != nil && goversion.Compare("go"+theirs.Go.Version, "go"+goLine) > 0 {
		goLine = theirs.Go.Version
	}
	ours := fmt.Appendf(nil, "module apiserver\ngo %s\nrequire %s v%s\n", goLine, kubernetesModule, release)
	for _, setting := range theirs.Godebug {
		ours = fmt.Appendf(ours, "godebug %s=%s\n", setting.Key, setting.Value)
	}
	for _, replacement := range theirs.Replace {
		if strings.HasPrefix(replacement.New.Path, "./staging/") {
			ours = fmt.Appendf(ours, "replace %[1]s => %[1]s v0.%[2]d.%[3]d\n", replacement.Old.Path, release.Minor, release.Patch)
		}
	}
	return ours, nil
}
