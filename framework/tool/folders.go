package tool

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubeskew/kubeskew/clusters/pki"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func (h *Host) makeFolders() error {
	root, remove, err := process.TempDir("kubeskew-tool-")
	if err != nil {
		return err
	}
	h.cleanups = append(h.cleanups, func() error { remove(); return nil })
	h.home = filepath.Join(root, "home")
	workDir, certDir := filepath.Join(root, "work"), filepath.Join(root, "certs")
	h.vars["workDir"], h.vars["certDir"], h.vars["kubeconfig"] = workDir, certDir, h.kubeconfig()
	if h.config.Profile.Type == profile.Filter {
		h.vars["input"] = filepath.Join(workDir, "input.yaml")
	}

	files, err := profile.Expand(h.config.Profile.Files, h.vars)
	if err != nil {
		return fmt.Errorf("files: %w", err)
	}
	return errors.Join(h.makeHome(), h.writeCertificate(certDir), writeFiles(workDir, files))
}

func (h *Host) kubeconfig() string { return filepath.Join(h.home, ".kube", "config") }

func (h *Host) namespace() string {
	namespace, _ := h.vars["namespace"].(string)
	return cmp.Or(namespace, "default")
}

// makeHome mirrors the user's home folder in links, but for .kube: many
// tools read ~/.kube/config whatever KUBECONFIG says, and wrappers need the rest.
func (h *Host) makeHome() error {
	if err := os.MkdirAll(filepath.Dir(h.kubeconfig()), 0o700); err != nil {
		return err
	}
	// A user may have no home, or an unreadable one.
	usersHome, _ := os.UserHomeDir()
	entries, _ := os.ReadDir(usersHome)
	for _, entry := range entries {
		if name := entry.Name(); !strings.EqualFold(name, ".kube") {
			if err := os.Symlink(filepath.Join(usersHome, name), filepath.Join(h.home, name)); err != nil {
				return err
			}
		}
	}

	const name = "kubeskew"
	access := h.config.Proxy
	// Nothing can listen on port 0. With no server at all, clients try localhost:8080.
	server := "https://" + cmp.Or(access.Address, "127.0.0.1:0")
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: access.CAPEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: cmp.Or(access.Token, "none")}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: h.namespace()}},
		CurrentContext: name,
	}, h.kubeconfig())
}

func (h *Host) writeCertificate(dir string) error {
	authority, err := pki.NewAuthority()
	if err != nil {
		return err
	}
	pair, err := authority.Server(append([]string{"127.0.0.1", "localhost"}, h.config.ServerNames...)...)
	if err != nil {
		return err
	}
	h.secrets = append(h.secrets, base64.StdEncoding.EncodeToString(pair.KeyPEM))
	return writeFiles(dir, map[string]string{
		"tls.crt": string(pair.CertPEM),
		"tls.key": string(pair.KeyPEM),
		"ca.crt":  string(authority.CertPEM),
	})
}

// writeFiles makes a new folder. A file that starts with #! is executable.
func writeFiles(dir string, files map[string]string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("files: %q is not a name inside ${workDir}", name)
		}
		mode := os.FileMode(0o600)
		if strings.HasPrefix(content, "#!") {
			mode = 0o700
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			return err
		}
	}
	return nil
}
