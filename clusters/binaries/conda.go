package binaries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// condaPatches pins the patch release of each minor that is known to work.
// For any other minor, the client picks the newest.
var condaPatches = map[int]int{23: 6, 24: 3, 25: 3, 29: 4, 30: 3, 31: 4, 32: 3, 33: 4, 34: 3}

// condaLacks are the minors that conda-forge does not have. We do not ask for them, so that compiling starts at once.
var condaLacks = []int{26, 27, 28}

var condaPackages = map[string]string{
	apiServer:         "kubernetes-server",
	ControllerManager: "kubernetes-server",
	"kube-scheduler":  "kubernetes-server",
	"kubeadm":         "kubernetes-node",
}

// condaProbeLimit allows for reading the channel's index. With no network,
// the client gives up within the seconds that run allows it.
const condaProbeLimit = 3 * time.Minute

// conda is the conda-forge channel, through the user's own client.
type conda struct{}

func (conda) name() string { return "conda" }

func (conda) remedy() string {
	return "put micromamba, mamba or conda on PATH, with access to conda-forge"
}

func (conda) client() (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no micromamba, mamba or conda on PATH")
}

func (c conda) offer(want request) (clusters.Version, error) {
	if condaPackages[want.program] == "" || slices.Contains(condaLacks, want.version.Minor) {
		return clusters.Version{}, errNotOffered
	}
	_, err := c.client()
	return pin(want.version, condaPatches), err
}

// pin gives a minor its patch release, if patches has one.
func pin(version clusters.Version, patches map[int]int) clusters.Version {
	if patch, known := patches[version.Minor]; known && !version.Exact {
		version.Patch, version.Exact = patch, true
	}
	return version
}

func (c conda) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, condaProbeLimit, fmt.Errorf("no answer in %s", condaProbeLimit))
	defer cancel()
	scratch, remove, err := process.TempDir("kubeskew-conda-")
	if err != nil {
		return err
	}
	defer remove()
	return c.install(ctx, filepath.Join(scratch, "env"), "--dry-run", condaPackages[apiServer])
}

func (c conda) install(ctx context.Context, prefix string, arguments ...string) error {
	return c.run(ctx, append([]string{"create", "--yes", "--no-deps",
		"--override-channels", "--channel", "conda-forge", "--prefix", prefix}, arguments...)...)
}

func (c conda) run(ctx context.Context, arguments ...string) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	cmd := exec.Command(client, arguments...)
	cmd.Env = os.Environ()
	for _, setting := range []string{"REMOTE_CONNECT_TIMEOUT_SECS=5", "REMOTE_MAX_RETRIES=1"} {
		cmd.Env = append(cmd.Env, "CONDA_"+setting, "MAMBA_"+setting)
	}
	if err := runQuietly(ctx, cmd); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(client), err)
	}
	return nil
}

func (c conda) fetch(ctx context.Context, want request, scratch string, progress clusters.Progress) (fetched, error) {
	name, prefix := condaPackages[want.program], filepath.Join(scratch, "env")
	progress(fmt.Sprintf("installing %s %s from conda-forge", name, want.version))
	if err := c.install(ctx, prefix, name+"="+want.version.String()); err != nil {
		return fetched{}, err
	}
	// Deleting the folder would leave it in the user's list of environments.
	defer func() { _ = c.run(ctx, "env", "remove", "--yes", "--prefix", prefix) }()
	release, found := installedRelease(prefix, name)
	if !found || !want.version.Admits(release) {
		return fetched{}, fmt.Errorf("the client did not install %s %s", name, want.version)
	}
	// The installed file is a link into the client's cache, so ours is a copy.
	installed, err := os.Open(filepath.Join(prefix, "bin", want.program))
	if err != nil {
		return fetched{}, err
	}
	defer installed.Close()
	got := fetched{filepath.Join(scratch, want.program), release}
	return got, writeProgram(got.path, installed)
}

// installedRelease reads the name of a package's record, NAME-VERSION-BUILD.json.
func installedRelease(prefix, name string) (clusters.Version, bool) {
	records, _ := os.ReadDir(filepath.Join(prefix, "conda-meta"))
	for _, record := range records {
		if rest, ok := strings.CutPrefix(record.Name(), name+"-"); ok {
			text, _, _ := strings.Cut(rest, "-")
			return clusters.ParseRelease(text)
		}
	}
	return clusters.Version{}, false
}
