package kindtest

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
)

const (
	kubeadmConfig = "/kind/kubeadm.conf"
	adminConfig   = "/etc/kubernetes/admin.conf"
)

var nodeImageTag = regexp.MustCompile(`/node:v(1\.[0-9]+)`)

// node plays a container of kind's node image.
type node struct {
	engine      *Engine
	name, image string
	labels      map[string]string
	// mounts maps a folder in the node to one on this machine.
	mounts map[string]string

	// running ends with the node's processes, and stop waits for them.
	running   context.Context
	cancel    context.CancelFunc
	processes sync.WaitGroup

	mutex sync.Mutex
	files map[string]string
	// images maps those that the node has to the programs that play them.
	images map[string]string
	port   string
}

func newNode(e *Engine, name string, labels map[string]string) *node {
	n := &node{engine: e, name: name, labels: labels, mounts: map[string]string{}, images: map[string]string{},
		files: map[string]string{"/kind/manifests/default-cni.yaml": "", "/kind/manifests/default-storage.yaml": ""}}
	n.running, n.cancel = context.WithCancel(context.Background())
	return n
}

func (n *node) stop() {
	n.cancel()
	// A boot holds the mutex until it has counted its processes.
	n.mutex.Lock()
	n.port = ""
	n.mutex.Unlock()
	n.processes.Wait()
}

func (n *node) logDir() string { return filepath.Join(n.engine.dir, n.name, "log") }

// server is the local kube-apiserver of the minor in the image's tag.
func (n *node) server() (binaries.Binary, error) {
	version, err := clusters.ParseVersion(nodeImageTag.FindStringSubmatch(n.image)[1])
	if err != nil {
		return binaries.Binary{}, err
	}
	return clustertest.Store(n.engine.t).Get(n.running, version, nil)
}

// describe is the part of `inspect` that kind reads.
func (n *node) describe() map[string]any {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return map[string]any{
		"Config": map[string]any{"Labels": n.labels},
		"NetworkSettings": map[string]any{
			// The address only goes into the kubeadm configuration.
			"Networks": map[string]any{"kind": map[string]string{"IPAddress": "172.18.0.2", "GlobalIPv6Address": ""}},
			"Ports":    map[string]any{"6443/tcp": []map[string]string{{"HostIp": "127.0.0.1", "HostPort": n.port}}},
		},
	}
}

func (n *node) exec(args []string, stdin []byte) (string, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	last := args[len(args)-1]
	switch {
	case args[0] == "mkdir", args[0] == "kubectl", slices.Equal(args, []string{"crictl", "images"}):
		return "", nil
	case args[0] == "journalctl":
		return "-- journal of " + n.name + " --\n", nil
	case args[0] == "cp":
		n.write(last, string(stdin))
		return "", nil
	case args[0] == "cat":
		return n.read(last)
	case args[0] == "kubeadm" && args[1] == "init":
		return "", n.boot()
	case args[0] == "containerd":
		return "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".containerd]\nsnapshotter = \"overlayfs\"\n", nil
	case args[0] == "ctr" && slices.Contains(args, "import"):
		return "", n.receive(string(stdin), n.engine.options.Images)
	case args[0] == "crictl" && args[1] == "pull":
		return "", n.receive(last, n.engine.options.Registry)
	case args[0] == "sh" && strings.HasPrefix(last, "tar "):
		return n.archiveLogs()
	}
	return "", fmt.Errorf("the stand-in node does not know %q", args)
}

func (n *node) write(path, content string) {
	n.files[path] = content
	if path == kubeadmConfig {
		n.engine.mutex.Lock()
		defer n.engine.mutex.Unlock()
		n.engine.configs = append(n.engine.configs, content)
	}
}

func (n *node) read(path string) (string, error) {
	if path == "/kind/version" {
		server, err := n.server()
		return fmt.Sprintf("v1.%d.%d\n", server.Release.Minor, server.Release.Patch), err
	}
	content, ok := n.files[path]
	if !ok {
		return "", fmt.Errorf("cat: %s: no such file", path)
	}
	return content, nil
}

func (n *node) receive(image string, from map[string]string) error {
	if from[image] == "" {
		return fmt.Errorf("%s: not found", image)
	}
	n.images[image] = from[image]
	return nil
}

func (n *node) archiveLogs() (string, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	logs, _ := os.ReadDir(n.logDir())
	for _, log := range logs {
		content, err := os.ReadFile(filepath.Join(n.logDir(), log.Name()))
		if err != nil {
			return "", err
		}
		if err := writer.WriteHeader(&tar.Header{Name: log.Name(), Mode: 0o600, Size: int64(len(content))}); err != nil {
			return "", err
		}
		if _, err := writer.Write(content); err != nil {
			return "", err
		}
	}
	err := writer.Close()
	return archive.String(), err
}
