package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/process"
)

var errPortTaken = errors.New("its port was taken")

// server is a kube-apiserver process.
type server struct {
	*process.Process
	logFile string
}

func startServer(program, dir string, port int, spec clusters.Spec) (*server, error) {
	log, err := os.Create(filepath.Join(spec.LogDir, "kube-apiserver.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(program, flags(port, spec)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = serverEnvironment()
	started, err := process.Start(cmd)
	if err != nil {
		return nil, err
	}
	return &server{Process: started, logFile: log.Name()}, nil
}

// serverEnvironment has none of the user's variables: KUBE_* and proxy settings change how it behaves.
func serverEnvironment() []string { return []string{"GOGC=200"} }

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
	if len(spec.Gates) > 0 {
		flags = append(flags, "--feature-gates="+strings.Join(spec.Gates, "=true,")+"=true")
	}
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

// exitError explains why the server ended.
func (s *server) exitError() error {
	tail := s.logTail()
	if strings.Contains(tail, "address already in use") {
		return fmt.Errorf("%w: %s", errPortTaken, tail)
	}
	status := cmp.Or(s.Err(), errors.New("exit status 0"))
	return fmt.Errorf("it ended (%w); the end of %s:\n%s", status, s.logFile, tail)
}

func (s *server) logTail() string {
	const tailBytes, tailLines = 2000, 5
	log, err := os.Open(s.logFile)
	if err != nil {
		return err.Error()
	}
	defer log.Close()
	// This fails for a short log, which is then read whole.
	_, _ = log.Seek(-tailBytes, io.SeekEnd)
	text, _ := io.ReadAll(io.LimitReader(log, tailBytes))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
