// Package kindtest is a stand-in container engine for tests. It answers the
// commands that the kind library gives to docker, podman and nerdctl, and the
// "node" that it boots is a real local API server, with the flags of the
// kubeadm configuration that kind wrote. It starts no container.
package kindtest

import (
	"fmt"
	"maps"
	"net"
	"net/rpc"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/kind/kindtest/wire"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// Options shape an Engine.
type Options struct {
	// Name is the engine that is running. The others, and all if it is empty, answer that they are not.
	Name string
	// Images are those that the engine holds, and Registry those that a node
	// can pull. Each maps to the local program that plays the image.
	Images, Registry map[string]string
	// Before sees each command line first. It may block, or fail the command.
	Before func(command string) error
	// Booted is called with each API server, before kind goes on.
	Booted func(clusters.Info)
}

// An Engine lives in the test's process, so it outlives a killed kubeskew as a daemon would.
type Engine struct {
	t       testing.TB
	options Options
	dir     string

	mutex    sync.Mutex
	commands []string
	pulled   map[string]bool
	nodes    map[string]*node
	configs  []string
}

// Start runs an engine until the test ends.
func Start(t testing.TB, options Options) *Engine {
	t.Helper()
	dir, remove, err := process.TempDir("kindtest-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(remove)
	e := &Engine{t: t, options: options, dir: dir, pulled: map[string]bool{}, nodes: map[string]*node{}}
	if client == "" {
		t.Fatal("TestMain must call kindtest.Main")
	}
	for _, name := range kind.Engines {
		if err := os.Link(client, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "engine.sock"))
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer()
	if err := server.RegisterName("Engine", daemon{e}); err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() { server.ServeConn(connection) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
		for _, n := range e.nodes {
			n.stop()
		}
	})
	return e
}

// Env is what a process needs to find this engine, and no other.
func (e *Engine) Env() []string {
	return []string{
		"PATH=" + e.dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		wire.SocketVariable + "=" + filepath.Join(e.dir, "engine.sock"),
	}
}

// Use puts Env into the test's own environment.
func (e *Engine) Use() *Engine {
	for _, variable := range e.Env() {
		name, value, _ := strings.Cut(variable, "=")
		e.t.Setenv(name, value)
	}
	return e
}

// Clusters are the names of those that exist.
func (e *Engine) Clusters() []string {
	var names []string
	for _, n := range e.allNodes() {
		names = append(names, n.labels[clusterLabel])
	}
	slices.Sort(names)
	return names
}

// AddCluster adds a cluster that someone else made.
func (e *Engine) AddCluster(name string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.nodes[name+"-control-plane"] = newNode(e, name+"-control-plane", map[string]string{clusterLabel: name})
}

// Crash ends the processes of every node, and leaves their containers.
func (e *Engine) Crash() {
	for _, n := range e.allNodes() {
		n.stop()
	}
}

// Commands are the command lines so far, one a line.
func (e *Engine) Commands() string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return strings.Join(e.commands, "\n")
}

// KubeadmConfigs are those that kind has written to nodes, in order.
func (e *Engine) KubeadmConfigs() []string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.Clone(e.configs)
}

func (e *Engine) allNodes() []*node {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.Collect(maps.Values(e.nodes))
}

// daemon is what a client calls. Like a real one, it finishes its work even if the client is killed.
type daemon struct{ engine *Engine }

func (d daemon) Answer(request wire.Request, stdout *string) (err error) {
	*stdout, err = d.engine.answer(request)
	return err
}

func (e *Engine) answer(request wire.Request) (string, error) {
	if request.Program != e.options.Name {
		return "", fmt.Errorf("cannot connect to the %s daemon", request.Program)
	}
	command := strings.Join(request.Args, " ")
	e.mutex.Lock()
	e.commands = append(e.commands, command)
	e.mutex.Unlock()
	if e.options.Before != nil {
		if err := e.options.Before(command); err != nil {
			return "", err
		}
	}
	return e.perform(request.Args, request.Stdin)
}
