package tool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
	h.home, h.directHome = filepath.Join(root, "home"), filepath.Join(root, "direct")
	workDir, certDir := filepath.Join(root, "work"), filepath.Join(root, "certs")
	h.vars["workDir"], h.vars["certDir"], h.vars["kubeconfig"] = workDir, certDir, kubeconfigIn(h.home)
	if h.config.Profile.Type == profile.Filter {
		h.vars["input"] = filepath.Join(workDir, "input.yaml")
	}

	files, err := profile.Expand(h.config.Profile.Files, h.vars)
	if err != nil {
		return fmt.Errorf("files: %w", err)
	}
	return errors.Join(h.makeHome(h.home, h.proxyKubeconfig(h.config.Proxy)), h.makeDirectHome(), h.writeCertificate(certDir), h.makeTempDir(root, certDir), writeFiles(workDir, files))
}

// webhookServerDir is where controller-runtime looks for serving-certs unless told otherwise, in the temporary folder.
const webhookServerDir = "k8s-webhook-server"

// makeTempDir puts the certificate in that place, for a webhook that is not told of ${certDir}.
func (h *Host) makeTempDir(root, certDir string) error {
	if p := h.config.Profile; !p.MayServeWebhooks() || profile.Mentions(p.Profile, "certDir") {
		return nil
	}
	h.tempDir = filepath.Join(root, "tmp")
	parent := filepath.Join(h.tempDir, webhookServerDir)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(parent, "serving-certs"), os.DirFS(certDir))
}

func (h *Host) writeCertificate(dir string) error {
	authority, err := pki.NewAuthority()
	if err != nil {
		return err
	}
	pair, err := authority.Server("127.0.0.1", "localhost")
	if err != nil {
		return err
	}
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
