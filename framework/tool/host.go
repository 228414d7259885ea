// Package tool runs a tool on this machine, as its profile describes.
package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
	"github.com/kubeskew/kubeskew/framework/tool/sandbox"
)

// Main must be the first call in main, and in the TestMain of tests that run
// a profile. In a sandbox's init, it does not return.
func Main() { sandbox.Main() }

// HostConfig is what a Host needs.
type HostConfig struct {
	Profile *profile.Loaded
	// Program is what Resolve returned.
	Program string
	// Vars are the profile's own variables, namespace and k8s.
	Vars profile.Vars
	// Proxy is the tool's cluster. Left empty, the tool has none.
	Proxy proxy.Access
	// DirectKubeconfig, if set, leads past the proxy. It is for programs that are not the tool.
	DirectKubeconfig string
	// StepProxy, if set, takes its place: those programs then go through a proxy of their own.
	StepProxy proxy.Access
	// LogFile is appended to.
	LogFile, CacheDir string
	// CleanEnvironment gives the tool an empty home folder, and few of the user's variables.
	CleanEnvironment bool
	Progress         func(string)
	// Listener, if set, gets a copy of all that is written to the log.
	Listener io.Writer

	// sandboxAvailable lets tests pretend that the machine has no sandbox.
	sandboxAvailable func() error
}

// A Host is all that surrounds a tool: its folders, ports, stubs, environment
// and log. Its methods are safe for concurrent use.
type Host struct {
	config           HostConfig
	vars             profile.Vars
	home, directHome string
	// tempDir is set if the tool has a temporary folder of its own.
	tempDir   string
	env       []string
	log       *boundedLog
	sandboxed bool
	// stubPorts are served by us, and toolPorts by the tool.
	stubPorts, toolPorts []int
	turn                 *turn
	// oneShots is held by each one-shot run that needs the fixed ports of this machine.
	oneShots sync.Mutex
	// closed ends at Close.
	closed   context.Context
	execs    sync.WaitGroup
	cleanups []func() error
	close    func() error

	mutex sync.Mutex
	// run is the latest start of the command, or nil.
	run *run
}

// CheckHost says why this machine cannot run the profile's tool, before anything is started.
func CheckHost(p *profile.Loaded) error {
	_, err := useSandbox(p, sandbox.Available)
	return err
}

func useSandbox(p *profile.Loaded, available func() error) (bool, error) {
	if !p.InCluster && len(p.FixedPorts) == 0 {
		return false, nil
	}
	err := available()
	if err == nil || !p.InCluster {
		return err == nil, nil
	}
	return false, fmt.Errorf(`%s has inCluster, which needs a sandbox, and there is none here: %w
Either allow unprivileged user namespaces on Linux (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0),
or give the profile an install and run it with --backend kind`, p.Source, err)
}

// NewHost prepares for the tool without starting it. Where runs must take
// turns at fixed ports, it waits for its turn, which lasts until Stop.
func NewHost(ctx context.Context, config HostConfig) (_ *Host, err error) {
	if config.Progress == nil {
		config.Progress = func(string) {}
	}
	if config.sandboxAvailable == nil {
		config.sandboxAvailable = sandbox.Available
	}
	h := &Host{config: config, vars: config.Vars.With(nil), turn: &turn{}}
	var cancel context.CancelFunc
	h.closed, cancel = context.WithCancel(context.Background())
	h.close = sync.OnceValue(func() (err error) {
		h.mutex.Lock()
		cancel()
		h.mutex.Unlock()
		h.Stop()
		h.execs.Wait()
		for _, cleanup := range slices.Backward(h.cleanups) {
			err = errors.Join(err, cleanup())
		}
		return err
	})
	defer func() {
		if err != nil {
			_ = h.Close()
		}
	}()
	for _, step := range []func() error{
		h.chooseIsolation, h.openLog, h.choosePorts, h.makeFolders, h.makeEnvironment, h.serveStubs, h.bridgePorts,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if err := h.turn.take(ctx, config.Progress); err != nil {
		return nil, err
	}
	return h, nil
}

func (h *Host) chooseIsolation() (err error) {
	if h.sandboxed, err = useSandbox(h.config.Profile, h.config.sandboxAvailable); !h.sandboxed {
		h.turn = newTurn(h.config.CacheDir, h.config.Profile.FixedPorts)
	}
	return err
}

func (h *Host) openLog() (err error) {
	if h.log, err = openLog(h.config.LogFile); err == nil {
		h.log.listener, h.cleanups = h.config.Listener, append(h.cleanups, h.log.Close)
	}
	return err
}

func (h *Host) choosePorts() error {
	p := h.config.Profile
	for _, name := range p.PortNames() {
		port, err := process.FreePort()
		if err != nil {
			return err
		}
		h.vars[name] = strconv.Itoa(port)
		_, stub, _ := strings.Cut(name, ".") // a stub's variable is port.NAME
		if _, isStub := p.Stubs[stub]; isStub {
			h.stubPorts = append(h.stubPorts, port)
		} else {
			h.toolPorts = append(h.toolPorts, port)
		}
	}
	return nil
}

// Vars are the given variables, with workDir, certDir, kubeconfig and the ports.
func (h *Host) Vars() profile.Vars { return h.vars.With(nil) }

// LogTail is the last lines of the tool's log.
func (h *Host) LogTail() string { return h.log.lastLines() }

// Close stops the tool and any Exec, completes the log, and removes the folders.
func (h *Host) Close() error { return h.close() }
