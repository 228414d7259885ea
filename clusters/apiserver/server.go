package apiserver

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
)

func startServer(program, dir string, port int, spec clusters.Spec) (*component, error) {
	cmd := exec.Command(program, flags(port, spec)...)
	cmd.Dir, cmd.Env = dir, serverEnvironment()
	if spec.Controllers {
		cmd.Env = frugalEnvironment()
	}
	return startComponent(cmd, filepath.Join(spec.LogDir, "kube-apiserver.log"))
}

// serverEnvironment has none of the user's variables: KUBE_* and proxy settings change how it behaves.
func serverEnvironment() []string { return []string{"GOGC=200"} }

// frugalEnvironment trades some CPU for memory, since Pods and their every change fill the caches of a cluster with controllers.
func frugalEnvironment() []string { return []string{"GOGC=50"} }

func flags(port int, spec clusters.Spec) []string {
	flags := []string{
		"--etcd-servers=unix://" + etcdSocket,
		"--bind-address=" + loopback,
		"--secure-port=" + strconv.Itoa(port),
		// Without these two, the server exits on a machine that has no default route.
		"--advertise-address=" + loopback,
		"--endpoint-reconciler-type=none",
		"--cert-dir=.",
		"--tls-cert-file=" + servingCertFile,
		"--tls-private-key-file=" + servingKeyFile,
		"--client-ca-file=" + authorityFile,
		"--anonymous-auth=false",
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file=" + tokenKeyFile,
		"--service-account-signing-key-file=" + tokenKeyFile,
		"--service-cluster-ip-range=10.96.0.0/16,fd00:10:96::/112",
		"--allow-privileged=true",
	}
	flags = append(flags, gateFlags(spec.Gates)...)
	// With this gate, admission watches an API that is not served by default, and the server is not ready until it is.
	if spec.Version.Minor == 36 && slices.Contains(spec.Gates, "GenericWorkload") {
		flags = append(flags, "--runtime-config=scheduling.k8s.io/v1alpha2=true")
	}
	if spec.Audit {
		flags = append(flags,
			"--audit-policy-file="+auditPolicyFile,
			"--audit-log-path="+auditLogFile,
			// In megabytes. A rotation would take the file from under its reader.
			"--audit-log-maxsize=1000000")
	}
	return flags
}

func gateFlags(gates []string) []string {
	if len(gates) == 0 {
		return nil
	}
	return []string{"--feature-gates=" + strings.Join(gates, "=true,") + "=true"}
}
