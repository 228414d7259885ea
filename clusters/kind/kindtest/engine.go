// Package kindtest is a stand-in for Docker, on which every cluster fails at
// `kubeadm init`. It tests what kubeskew does around kind. e2e/kind boots real nodes.
package kindtest

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/process"
)

//go:embed engine.sh
var script []byte

// Main is the TestMain of a package that uses the stand-in. It hides every real engine, so that not even a broken test can reach one.
func Main(m *testing.M) {
	dir, remove, err := process.TempDir("kindtest-")
	if err != nil {
		panic(err)
	}
	defer remove()
	for _, name := range kind.Engines {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), script, 0o700))
	}
	if err = errors.Join(err, os.Setenv("PATH", pathWith(dir))); err != nil {
		panic(err)
	}
	m.Run()
}

func pathWith(dir string) string { return dir + string(os.PathListSeparator) + os.Getenv("PATH") }

// An Engine keeps its state in files, so it outlives a killed kubeskew as a daemon would.
type Engine struct {
	t   testing.TB
	dir string
}

// Start puts a running Docker on the test's PATH. before is shell code that sees each command's arguments first.
func Start(t testing.TB, before string) *Engine {
	e := &Engine{t, t.TempDir()}
	e.write("docker", string(script))
	e.write("before", before)
	t.Setenv("PATH", pathWith(e.dir))
	return e
}

func (e *Engine) write(name, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Join(e.dir, "clusters"), 0o700), os.WriteFile(filepath.Join(e.dir, name), []byte(content), 0o700)); err != nil {
		e.t.Fatal(err)
	}
}

func (e *Engine) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(e.dir, name))
	return string(text)
}

// Clusters are the names of those that exist.
func (e *Engine) Clusters() (names []string) {
	entries, _ := os.ReadDir(filepath.Join(e.dir, "clusters"))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// AddCluster adds a cluster that someone else made.
func (e *Engine) AddCluster(name string) { e.write(filepath.Join("clusters", name), "") }

// Commands are the command lines so far, one a line.
func (e *Engine) Commands() string { return e.read("commands") }

// KubeadmConfig is the last that kind has written to a node.
func (e *Engine) KubeadmConfig() string { return e.read("kubeadm.conf") }
