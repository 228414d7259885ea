package clustertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// StartControllers runs a real controller manager and scheduler against a
// server until the test ends. They serve no port, and like those in a kind
// node they have no gates turned on. Every default controller runs, but for those that are left out.
func StartControllers(t testing.TB, version clusters.Version, kubeconfig string, leftOut ...string) {
	dir, controllers := t.TempDir(), strings.Join(append([]string{"*"}, leftOut...), ",-")
	for name, flags := range map[string][]string{
		"kube-scheduler": nil,
		"kube-controller-manager": {
			"--use-service-account-credentials", "--flex-volume-plugin-dir=" + dir,
			"--controllers=" + controllers,
		},
	} {
		log, err := os.Create(filepath.Join(dir, name+".log"))
		if err != nil {
			t.Error(err)
			return
		}
		cmd := exec.Command(Program(t, version, name), append(flags, "--kubeconfig="+kubeconfig, "--secure-port=0", "--leader-elect=false")...)
		cmd.Stdout, cmd.Stderr, cmd.Env = log, log, []string{}
		running, err := process.Start(cmd)
		log.Close()
		if err != nil {
			t.Error(err)
			return
		}
		t.Cleanup(func() {
			if err := running.Err(); err != nil {
				text, _ := os.ReadFile(log.Name())
				t.Errorf("%s ended early: %v\n%s", name, err, text[max(0, len(text)-2000):])
			}
			running.Stop(0)
		})
	}
}
