package tool

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubeskew/kubeskew/framework/record/proxy"
)

func kubeconfigIn(home string) string { return filepath.Join(home, ".kube", "config") }

func (h *Host) namespace() string {
	namespace, _ := h.vars["namespace"].(string)
	return cmp.Or(namespace, "default")
}

// makeHome mirrors the user's home folder in links, except .kube: many
// tools read ~/.kube/config whatever KUBECONFIG says, and wrappers need the rest.
func (h *Host) makeHome(home string, kubeconfig clientcmdapi.Config) error {
	if err := os.MkdirAll(filepath.Dir(kubeconfigIn(home)), 0o700); err != nil {
		return err
	}
	if h.config.CleanEnvironment {
		return clientcmd.WriteToFile(kubeconfig, kubeconfigIn(home))
	}
	// A user may have no home, or an unreadable one.
	usersHome, _ := os.UserHomeDir()
	entries, _ := os.ReadDir(usersHome)
	for _, entry := range entries {
		if name := entry.Name(); !strings.EqualFold(name, ".kube") {
			if err := os.Symlink(filepath.Join(usersHome, name), filepath.Join(home, name)); err != nil {
				return err
			}
		}
	}
	return clientcmd.WriteToFile(kubeconfig, kubeconfigIn(home))
}

func (h *Host) proxyKubeconfig(access proxy.Access) clientcmdapi.Config {
	const name = "kubeskew"
	// Nothing can listen on port 0. With no server at all, clients try localhost:8080.
	server := "https://" + cmp.Or(access.Address, "127.0.0.1:0")
	return clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: access.CAPEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: cmp.Or(access.Token, "none")}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: h.namespace()}},
		CurrentContext: name,
	}
}

func (h *Host) makeDirectHome() error {
	if h.config.StepProxy.Address != "" {
		return h.makeHome(h.directHome, h.proxyKubeconfig(h.config.StepProxy))
	}
	if h.config.DirectKubeconfig == "" {
		return nil
	}
	kubeconfig, err := clientcmd.LoadFromFile(h.config.DirectKubeconfig)
	if err != nil {
		return err
	}
	for _, context := range kubeconfig.Contexts {
		context.Namespace = h.namespace()
	}
	return h.makeHome(h.directHome, *kubeconfig)
}
