package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// The values of --backend.
const (
	apiserverBackend = "apiserver"
	kindBackend      = "kind"
	existingBackend  = "existing"
)

var backendNames = []string{apiserverBackend, kindBackend, existingBackend}

func checkBackendName(name string) error {
	if !slices.Contains(backendNames, name) {
		return fmt.Errorf("unknown --backend %q: use apiserver, kind or existing", name)
	}
	return nil
}

// flagsOfBackend lists the flags that mean something to one back end only.
var flagsOfBackend = []struct {
	backend string
	flags   []string
}{
	{kindBackend, []string{"engine", "node-image", "cluster-timeout"}},
	{existingBackend, []string{"kubeconfig", "context", "audit-log", "may-create"}},
}

// backendFlags choose where clusters come from.
type backendFlags struct {
	cmd        *cobra.Command
	name       string
	openStore  func() (*binaries.Store, error)
	engine     string
	nodeImages []string
	timeout    time.Duration
	target     existing.Target
	auditLog   string
	mayCreate  []string
}

func addBackendFlags(cmd *cobra.Command) *backendFlags {
	f := &backendFlags{cmd: cmd, openStore: addAssetsFlag(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.name, "backend", apiserverBackend, "where to test: apiserver, kind or existing")
	flags.StringVar(&f.engine, "engine", "", "kind: docker, podman or nerdctl (default: the first that is running)")
	flags.StringArrayVar(&f.nodeImages, "node-image", nil, "kind: `1.30=IMAGE` in place of the pinned node image; IMAGE alone if --k8s names one version")
	flags.DurationVar(&f.timeout, "cluster-timeout", kind.DefaultTimeout, "kind: how long it may take to create a cluster, and to load each image")
	flags.StringVar(&f.target.Kubeconfig, "kubeconfig", "", "existing: the `FILE` that names the cluster")
	flags.StringVar(&f.target.Context, "context", "", "existing: the context in that file (default: its current one)")
	flags.StringVar(&f.auditLog, "audit-log", "", "existing: the cluster's audit log, if the `FILE` can be read here")
	flags.StringSliceVar(&f.mayCreate, "may-create", nil, "existing: make fixtures of these `KINDS` too, which have no namespace, such as Node")
	return f
}

// open returns the back end and the versions to test on it. asked is nil without --k8s.
func (f *backendFlags) open(ctx context.Context, asked []clusters.Version, claim profile.Claim) (clusters.Backend, []clusters.Version, error) {
	if err := checkBackendName(f.name); err != nil {
		return nil, nil, err
	}
	for _, of := range flagsOfBackend {
		for _, flag := range of.flags {
			if of.backend != f.name && f.cmd.Flags().Changed(flag) {
				return nil, nil, fmt.Errorf("--%s needs --backend %s", flag, of.backend)
			}
		}
	}
	if f.name == existingBackend {
		return f.openExisting(ctx, asked)
	}
	asked = claim.Choose(asked)
	if f.name == kindBackend {
		backend, err := f.openKind(ctx, asked)
		return backend, asked, err
	}
	store, err := f.openStore()
	if err != nil {
		return nil, nil, err
	}
	return apiserver.New(store), asked, nil
}

func (f *backendFlags) openKind(ctx context.Context, versions []clusters.Version) (clusters.Backend, error) {
	images, err := parseNodeImages(f.nodeImages, versions)
	if err != nil {
		return nil, err
	}
	if f.timeout <= 0 {
		return nil, fmt.Errorf("--cluster-timeout %s: it must be above zero", f.timeout)
	}
	options := kind.Options{Engine: f.engine, NodeImages: images, Timeout: f.timeout}
	for _, version := range versions {
		// A minor that is too new to have a pinned image is not a usage error: only that version is inconclusive.
		if _, err := options.NodeImage(version); err != nil && !version.IsUnmeasured() {
			return nil, err
		}
	}
	backend, err := kind.New(ctx, options)
	if errors.Is(err, kind.ErrNoEngine) {
		return nil, exitError{exitInconclusive, fmt.Errorf("%w\nStart one, or use the default back end, which needs none: --backend apiserver", err)}
	}
	return backend, err
}

func parseNodeImages(values []string, versions []clusters.Version) (map[int]string, error) {
	images := map[int]string{}
	for _, value := range values {
		version, image := versions[0], value
		if before, after, found := strings.Cut(value, "="); found {
			parsed, err := clusters.ParseVersion(before)
			if err != nil {
				return nil, fmt.Errorf("--node-image: %w", err)
			}
			version, image = parsed, after
		} else if len(versions) > 1 {
			return nil, fmt.Errorf("--node-image %q: say which version it is for, as in 1.30=IMAGE, or name one with --k8s", value)
		}
		if err := kind.CheckImageName(image); err != nil {
			return nil, fmt.Errorf("--node-image: %w", err)
		}
		if _, twice := images[version.Minor]; twice {
			return nil, fmt.Errorf("--node-image is given twice for 1.%d", version.Minor)
		}
		images[version.Minor] = image
	}
	return images, nil
}

func (f *backendFlags) openExisting(ctx context.Context, asked []clusters.Version) (clusters.Backend, []clusters.Version, error) {
	if f.target.Kubeconfig == "" {
		return nil, nil, errors.New("--backend existing needs --kubeconfig FILE: kubeskew never takes a cluster from KUBECONFIG or the home folder")
	}
	backend, err := existing.New(ctx, f.target, f.auditLog)
	if err != nil {
		return nil, nil, inconclusiveIfUnreachable(err)
	}
	version, err := backend.Version(asked...)
	if err != nil {
		return nil, nil, err
	}
	return backend, []clusters.Version{version}, nil
}

func inconclusiveIfUnreachable(err error) error {
	if errors.Is(err, existing.ErrUnreachable) {
		return exitError{exitInconclusive, err}
	}
	return err
}

// rerunArgs are the flags that set this back end up again, except --backend, which the report adds.
func (f *backendFlags) rerunArgs() []string {
	var args []string
	for _, name := range []string{"assets", "engine", "cluster-timeout", "kubeconfig", "context", "audit-log"} {
		if flag := f.cmd.Flags().Lookup(name); flag.Changed {
			args = append(args, "--"+name, flag.Value.String())
		}
	}
	for _, kind := range f.mayCreate {
		args = append(args, "--may-create", kind)
	}
	for _, image := range f.nodeImages {
		args = append(args, "--node-image", image)
	}
	return args
}
