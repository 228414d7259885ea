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
// any sandbox, and gets the kubeconfig that bypasses the tool's proxy.
func (h *Host) launch(cmd *exec.Cmd, direct bool) (launched, error) {
	cmd.Dir = h.config.Profile.Dir
	cmd.Env = append(h.withoutWebProxy(slices.Clone(h.env), cmd.Path, h.sandboxed && !direct), "KUBECONFIG="+kubeconfigIn(h.home))
	overlay := sandbox.Overlay{File: kubeconfigIn(h.home), Over: usersKubeconfigs()}
	if direct {
		overlay.File = kubeconfigIn(h.directHome)
		for _, texts := range [][]string{cmd.Args, cmd.Env} {
			for i, text := range texts {
				texts[i] = strings.ReplaceAll(text, h.home, h.directHome)
			}
		}
	}
	if direct || !h.sandboxed {
		started, err := startOutsideSandbox(cmd, overlay)
		return launched{Process: started}, err
	}
	cmd.Env = append(cmd.Env, h.podEnvironment()...)
	box, err := sandbox.Start(cmd, h.sandboxConfig(overlay))
	if err != nil {
		return launched{}, err
	}
	return launched{box.Process, box}, nil
}

// startOutsideSandbox hides the user's kubeconfigs wherever this machine and the program allow it.
func startOutsideSandbox(cmd *exec.Cmd, overlay sandbox.Overlay) (*process.Process, error) {
	if len(overlay.Over) == 0 || needsHostUsers(cmd) || sandbox.OverlayAvailable() != nil {
		return process.Start(cmd)
	}
	return sandbox.StartWithOverlay(cmd, overlay)
}
