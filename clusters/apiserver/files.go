package apiserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/pki"
)

const loopback = "127.0.0.1"

// The files in a cluster's private folder, where the server runs.
const (
	authorityFile   = "ca.crt"
	servingCertFile = "server.crt"
	servingKeyFile  = "server.key"
	tokenKeyFile    = "service-account.key"
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.log"
	kubeconfigFile  = "kubeconfig"
	etcdSocket      = "etcd.sock"

	controllersKubeconfigFile = "controllers.kubeconfig"
)

// files is a cluster's private folder, with what a kubeconfig needs.
type files struct {
	dir          string
	authorityPEM []byte
	// clients are the credentials in each kubeconfig file.
	clients map[string]pki.Pair
}

func writeFiles(dir string) (files, error) {
	authority, err := pki.NewAuthority()
	if err != nil {
		return files{}, err
	}
	serving, servingErr := authority.Server(loopback, "localhost")
	admin, adminErr := authority.Client("kubeskew-admin", "system:masters")
	controllers, controllersErr := authority.Client("system:kube-controller-manager", "system:masters")
	tokenKey, tokenErr := keyutil.MakeEllipticPrivateKeyPEM()
	if err := errors.Join(servingErr, adminErr, controllersErr, tokenErr); err != nil {
		return files{}, err
	}
	for name, content := range map[string][]byte{
		authorityFile:   authority.CertPEM,
		servingCertFile: serving.CertPEM,
		servingKeyFile:  serving.KeyPEM,
		tokenKeyFile:    tokenKey,
		auditPolicyFile: []byte(clusters.AuditPolicy),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return files{}, err
		}
	}
	clients := map[string]pki.Pair{kubeconfigFile: admin, controllersKubeconfigFile: controllers}
	return files{dir: dir, authorityPEM: authority.CertPEM, clients: clients}, nil
}

func (f files) writeKubeconfigs(port int) error {
	for file, client := range f.clients {
		if err := clientcmd.WriteToFile(f.kubeconfig(port, client), filepath.Join(f.dir, file)); err != nil {
			return err
		}
	}
	return nil
}

func (f files) kubeconfig(port int, client pki.Pair) clientcmdapi.Config {
	const name = "kubeskew"
	return clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: fmt.Sprintf("https://%s:%d", loopback, port), CertificateAuthorityData: f.authorityPEM},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{
			name: {ClientCertificateData: client.CertPEM, ClientKeyData: client.KeyPEM},
		},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
}
