package tool

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/tool/sandbox"
)

// A launched program has a box if it runs in a sandbox.
type launched struct {
	*process.Process
	box *sandbox.Box
}

// launch starts cmd with the tool's folder and environment. A direct command runs outside
// any sandbox, and gets the kubeconfig that bypasses the proxy.
func (h *Host) launch(cmd *exec.Cmd, direct bool) (launched, error) {
	cmd.Dir = h.config.Profile.Dir
	cmd.Env = append(h.withoutWebProxy(slices.Clone(h.env), cmd.Path, h.sandboxed && !direct), "KUBECONFIG="+kubeconfigIn(h.home))
	if direct {
		for _, texts := range [][]string{cmd.Args, cmd.Env} {
			for i, text := range texts {
				texts[i] = strings.ReplaceAll(text, h.home, h.directHome)
			}
		}
	}
	if direct || !h.sandboxed {
		started, err := process.Start(cmd)
		return launched{Process: started}, err
	}
	cmd.Env = append(cmd.Env, h.podEnvironment()...)
	box, err := sandbox.Start(cmd, h.sandboxConfig())
	if err != nil {
		return launched{}, err
	}
	return launched{box.Process, box}, nil
}
