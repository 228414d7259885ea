package tool

import (
	"encoding/base64"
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
	return errors.Join(makeHome(h.home, h.proxyKubeconfig()), h.makeDirectHome(), h.writeCertificate(certDir), writeFiles(workDir, files))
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
