package tool

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/profile"
)

// clusterVariables start the names by which Kubernetes clients, in any
// language, are told of a cluster or of credentials for one.
var clusterVariables = []string{"KUBECONFIG", "KUBECACHEDIR", "KUBERNETES_", "KUBE_", "K8S_AUTH_", "HELM_KUBE"}

// sourceFolders keep their real paths: reached through the links of our home
// folder, they would make a wrapper such as go run compile everything again.
var sourceFolders = map[string]string{"GOPATH": "go", "CARGO_HOME": ".cargo"}

func leadsToCluster(name string) bool {
	return slices.ContainsFunc(clusterVariables, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) })
}

// basicVariables are all that a clean environment inherits.
var basicVariables = []string{"PATH", "LANG", "LC_ALL", "TZ", "TMPDIR"}

func (h *Host) inherits(variable string) bool {
	if h.config.CleanEnvironment {
		return slices.Contains(basicVariables, variable)
	}
	return !leadsToCluster(variable)
}

// makeEnvironment sets all but what depends on the kubeconfig, which launch adds.
func (h *Host) makeEnvironment() error {
	own, err := profile.Expand(h.config.Profile.Env, h.vars)
	if err != nil {
		return fmt.Errorf("env: %w", err)
	}
	env := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); h.inherits(name) {
			env[name] = value
		}
	}
	for name, folder := range sourceFolders {
		if target, err := os.Readlink(filepath.Join(h.home, folder)); err == nil && env[name] == "" {
			env[name] = target
		}
	}
	env["HOME"] = h.home
	if h.tempDir != "" {
		env["TMPDIR"] = h.tempDir
	}
	delete(env, "PWD")
	maps.Copy(env, own)
	for _, ours := range []string{"KUBECONFIG", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"} {
		delete(env, ours)
	}
	if direct := cmp.Or(env["NO_PROXY"], env["no_proxy"]); direct != "*" {
		env["NO_PROXY"] = strings.TrimPrefix(direct+",127.0.0.1,localhost,::1", ",")
		env["no_proxy"] = env["NO_PROXY"]
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		h.env = append(h.env, name+"="+env[name])
	}
	return nil
}

// podEnvironment is what a kubelet would add.
func (h *Host) podEnvironment() []string {
	host, port, err := net.SplitHostPort(h.config.Proxy.Address)
	if err != nil {
		return nil
	}
	return []string{"KUBERNETES_SERVICE_HOST=" + host, "KUBERNETES_SERVICE_PORT=" + port}
}
