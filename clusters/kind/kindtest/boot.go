package kindtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// ClusterConfiguration is the part of kubeadm's that shapes the API server.
type ClusterConfiguration struct {
	Kind      string
	APIServer struct {
		ExtraArgs    extraArgs
		ExtraVolumes []struct {
			HostPath, MountPath string
		}
	}
	Networking struct{ ServiceSubnet string }
}

// extraArgs are a map in kubeadm's v1beta3, and a list in v1beta4.
type extraArgs map[string]string

func (e *extraArgs) UnmarshalJSON(text []byte) error {
	var list []struct{ Name, Value string }
	if json.Unmarshal(text, &list) != nil {
		return json.Unmarshal(text, (*map[string]string)(e))
	}
	*e = extraArgs{}
	for _, arg := range list {
		(*e)[arg.Name] = arg.Value
	}
	return nil
}

// ParseClusterConfiguration picks that document out of a kubeadm configuration.
func ParseClusterConfiguration(config string) (ClusterConfiguration, error) {
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(config))
	for {
		var document ClusterConfiguration
		if err := decoder.Decode(&document); err != nil || document.Kind == "ClusterConfiguration" {
			return document, err
		}
	}
}

// launcher runs kube-apiserver with kubeadm's flags in place of the apiserver back end's own.
const launcher = `#!/bin/sh
for flag; do
	shift
	case $flag in --authorization-mode=* | --service-cluster-ip-range=*) ;; *) set -- "$@" "$flag" ;; esac
done
exec %s "$@" --authorization-mode=Node,RBAC --enable-admission-plugins=NodeRestriction %s
`

// boot plays `kubeadm init`.
func (n *node) boot() error {
	server, err := n.server()
	if err != nil {
		return err
	}
	dir := filepath.Dir(n.logDir())
	assets := filepath.Join(dir, "assets", server.Release.String())
	if err := errors.Join(os.MkdirAll(assets, 0o700), os.MkdirAll(n.logDir(), 0o700)); err != nil {
		return err
	}
	flags, err := n.serverFlags(dir)
	if err != nil {
		return err
	}
	script := fmt.Appendf(nil, launcher, shellescape.Quote(server.Path), shellescape.QuoteCommand(flags))
	if err := os.WriteFile(filepath.Join(assets, "kube-apiserver"), script, 0o700); err != nil {
		return err
	}
	cluster, err := apiserver.New(binaries.NewStore(filepath.Dir(assets), dir)).
		Start(n.running, clusters.Spec{Version: server.Release, LogDir: n.logDir()}, nil)
	if err != nil {
		return err
	}
	n.processes.Go(func() {
		<-n.running.Done()
		_ = cluster.Stop(context.Background())
	})
	return n.join(cluster.Info())
}

// join does what kubeadm, the kubelet and the controller manager do once the server is up.
func (n *node) join(info clusters.Info) error {
	kubeconfig, err := os.ReadFile(info.Kubeconfig)
	if err != nil {
		return err
	}
	config, err := info.RESTConfig()
	if err != nil {
		return err
	}
	address, err := url.Parse(config.Host)
	if err != nil {
		return err
	}
	n.files[adminConfig], n.port = string(kubeconfig), address.Port()
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	if _, err := client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Create(n.running, account, metav1.CreateOptions{}); err != nil {
		return err
	}
	if err := registerNode(n.running, client, n.name); err != nil {
		return err
	}
	if len(n.engine.options.Images)+len(n.engine.options.Registry) > 0 {
		n.processes.Go((&kubelet{node: n, config: config, client: client}).run)
	}
	if n.engine.options.Booted != nil {
		n.engine.options.Booted(info)
	}
	return nil
}

// serverFlags reads the kubeadm configuration. A path counts only if both the
// node and the server's pod mount it, and is then replaced by this machine's.
func (n *node) serverFlags(scratch string) ([]string, error) {
	config, err := ParseClusterConfiguration(n.files[kubeadmConfig])
	if err != nil {
		return nil, err
	}
	var pairs []string
	for _, volume := range config.APIServer.ExtraVolumes {
		if here, ok := n.mounts[volume.HostPath]; ok {
			pairs = append(pairs, volume.MountPath+"/", here+"/")
		}
	}
	mounted := strings.NewReplacer(pairs...)
	flags := []string{"--service-cluster-ip-range=" + config.Networking.ServiceSubnet}
	for name, value := range config.APIServer.ExtraArgs {
		here := mounted.Replace(value)
		if filepath.IsAbs(value) && here == value {
			return nil, fmt.Errorf("--%s: %s is not mounted", name, value)
		}
		if name == "egress-selector-config-file" {
			content, err := os.ReadFile(here)
			if err != nil {
				return nil, err
			}
			here = filepath.Join(scratch, "egress.yaml")
			if err := os.WriteFile(here, []byte(mounted.Replace(string(content))), 0o600); err != nil {
				return nil, err
			}
		}
		flags = append(flags, "--"+name+"="+here)
	}
	return flags, nil
}
