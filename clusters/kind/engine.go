package kind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/clusters/process"
)

// Engines are the container engines that kind can drive, in order of preference.
var Engines = []string{"docker", "podman", "nerdctl"}

// ErrNoEngine means that no container engine answered.
var ErrNoEngine = errors.New("no container engine is running")

// probeTimeout bounds the wait for a client whose daemon hangs.
const probeTimeout = 30 * time.Second

// machineNames are the names by which a container in each engine's virtual machine reaches the host.
var machineNames = map[string]string{
	"docker":  "host.docker.internal",
	"podman":  "host.containers.internal",
	"nerdctl": "host.lima.internal",
}

// engine is a container engine that has answered.
type engine struct {
	name string
	// inVM says that containers run under another kernel, which a unix socket cannot cross.
	inVM bool
	// usesContainerdStore is the default from Docker 29.
	usesContainerdStore bool
}

// CheckEngineName accepts one of Engines, or none.
func CheckEngineName(name string) error {
	if name != "" && !slices.Contains(Engines, name) {
		return fmt.Errorf("unknown engine %q: use one of %s", name, strings.Join(Engines, ", "))
	}
	return nil
}

// runningEngines returns the engines that answer, trying only the named one if there is a name.
// It asks the daemon, whereas kind only checks that a client is installed.
func runningEngines(ctx context.Context, name string) ([]engine, error) {
	if err := CheckEngineName(name); err != nil {
		return nil, err
	}
	names := Engines
	if name != "" {
		names = []string{name}
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	engines, problems := make([]engine, len(names)), make([]error, len(names))
	var probes sync.WaitGroup
	for i, name := range names {
		probes.Go(func() { engines[i], problems[i] = probe(ctx, name) })
	}
	probes.Wait()

	var running []engine
	var reasons strings.Builder
	for i, problem := range problems {
		if problem != nil {
			fmt.Fprintf(&reasons, "\n  %v", problem)
			continue
		}
		running = append(running, engines[i])
	}
	if len(running) == 0 {
		return nil, fmt.Errorf("%w:%s", ErrNoEngine, &reasons)
	}
	return running, nil
}

func probe(ctx context.Context, name string) (engine, error) {
	if _, err := exec.LookPath(name); err != nil {
		return engine{}, fmt.Errorf("%s is not on PATH", name)
	}
	e := engine{name: name}
	info, err := e.run(ctx, "info")
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return engine{}, fmt.Errorf("%s did not answer within %s", name, probeTimeout)
	}
	e.inVM = runtime.GOOS != "linux" || strings.Contains(info, "Operating System: Docker Desktop")
	e.usesContainerdStore = strings.Contains(info, "io.containerd.snapshotter.v1")
	if err == nil && name == "docker" {
		// Podman installs a script of that name, which kind cannot drive as Docker.
		if version, _ := e.run(ctx, "-v"); !strings.HasPrefix(version, "Docker version") {
			return engine{}, fmt.Errorf("docker is not Docker, but %q", version)
		}
	}
	return e, err
}

// run calls the engine's client and returns its standard output.
func (e engine) run(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(e.name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := process.RunSparingDaemons(ctx, cmd); err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", e.name, strings.Join(args, " "), err, lastLines(stderr.String(), 3))
	}
	return strings.TrimSpace(stdout.String()), nil
}

// imageID fails if the engine does not hold the image.
func (e engine) imageID(ctx context.Context, image string) (string, error) {
	id, err := e.run(ctx, "image", "inspect", "--format", "{{.ID}}", image)
	return "sha256:" + strings.TrimPrefix(id, "sha256:"), err
}

// mountableTempDir is a private folder that a container can mount.
func (e engine) mountableTempDir() (dir string, remove func(), err error) {
	const prefix = "kubeskew-kind-"
	if !e.inVM || runtime.GOOS != "linux" {
		return process.TempDir(prefix)
	}
	// Docker Desktop for Linux shares only the home folder with its virtual machine.
	home, err := os.UserHomeDir()
	if err != nil {
		return "", nil, err
	}
	return process.TempDirIn(home, "."+prefix)
}
