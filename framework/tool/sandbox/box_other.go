//go:build !linux

package sandbox

import (
	"errors"
	"net"
	"os/exec"

	"github.com/kubeskew/kubeskew/clusters/process"
)

// Box is a running sandbox, which only Linux has.
type Box struct{ *process.Process }

var errNotLinux = errors.New("only Linux has the namespaces that it needs")

// Main has nothing to do here.
func Main() {}

// Available says why there is no sandbox here.
func Available() error { return errNotLinux }

// Start fails.
func Start(*exec.Cmd, Config) (*Box, error) { return nil, errNotLinux }

// OverlayAvailable says why there are no overlays here.
func OverlayAvailable() error { return errNotLinux }

// StartWithOverlay fails.
func StartWithOverlay(*exec.Cmd, Overlay) (*process.Process, error) { return nil, errNotLinux }

// Dial fails.
func (*Box) Dial(string) (net.Conn, error) { return nil, errNotLinux }
