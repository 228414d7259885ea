package tool

import (
	"os/exec"
	"slices"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/sandbox"
)

// A launched program has a box if it runs in a sandbox.
type launched struct {
	*process.Process
	box *sandbox.Box
}

// launch starts cmd in the tool's surroundings. With a kubeconfig other than
// the tool's, it runs outside any sandbox, from where that cluster is in reach.
func (h *Host) launch(cmd *exec.Cmd, kubeconfig string, besideTool bool) (launched, error) {
	cmd.Dir = h.config.Profile.Dir
	cmd.Env = append(slices.Clone(h.env), "KUBECONFIG="+kubeconfig)
	if !h.sandboxed || kubeconfig != h.kubeconfig() {
		started, err := process.Start(cmd)
		return launched{Process: started}, err
	}
	cmd.Env = append(cmd.Env, h.podEnvironment()...)
	box, err := sandbox.Start(cmd, h.sandboxConfig(besideTool))
	if err != nil {
		return launched{}, err
	}
	return launched{box.Process, box}, nil
}
