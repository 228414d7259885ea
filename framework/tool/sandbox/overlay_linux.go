package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/kubeskew/kubeskew/clusters/process"
)

// overlayName is the argument 0 by which this executable knows that it is to mount an overlay, and become a program.
const overlayName = "kubeskew-overlay"

var overlayAvailable = sync.OnceValue(func() error {
	started, err := StartWithOverlay(exec.Command("/bin/sh", "-c", ":"), Overlay{File: os.DevNull, Over: []string{os.DevNull}})
	if err == nil {
		started.Stop(0)
	}
	return err
})

// OverlayAvailable says why StartWithOverlay does not work here, by trying it.
func OverlayAvailable() error { return overlayAvailable() }

// StartWithOverlay runs cmd with mounts of its own. It keeps this machine's network and processes. It takes cmd over.
func StartWithOverlay(cmd *exec.Cmd, overlay Overlay) (*process.Process, error) {
	if !mainWasCalled {
		return nil, errNoMain
	}
	encoded, err := json.Marshal(overlay)
	if err != nil {
		return nil, err
	}
	// The child closes this pipe by starting the program, or writes why it could not.
	failures, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer failures.Close()
	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{overlayName, string(encoded), cmd.Path}, cmd.Args...)
	cmd.ExtraFiles = []*os.File{childsEnd}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:                 unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings:                sameIDs(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings:                sameIDs(os.Getegid(), "/proc/self/gid_map"),
		GidMappingsEnableSetgroups: os.Geteuid() == 0,
		AmbientCaps:                []uintptr{unix.CAP_SYS_ADMIN},
	}
	started, err := process.Start(cmd)
	childsEnd.Close()
	if err != nil {
		return nil, err
	}
	if failure, _ := io.ReadAll(failures); len(failure) > 0 {
		started.Stop(0)
		return nil, errors.New(string(failure))
	}
	return started, nil
}

// sameIDs maps the user's ID to itself. Root maps every ID, and so keeps its rights over other users' files.
func sameIDs(own int, mapFile string) (mappings []syscall.SysProcIDMap) {
	if os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	ranges, _ := os.ReadFile(mapFile) // without it there are no user namespaces, which starting will tell
	for line := range strings.Lines(string(ranges)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			mappings = append(mappings, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return mappings
}

// becomeProgram returns only if it fails.
func becomeProgram(encoded, program string, args []string) error {
	var overlay Overlay
	if err := json.Unmarshal([]byte(encoded), &overlay); err != nil {
		return err
	}
	if err := overlay.mount(); err != nil {
		return err
	}
	if err := dropCapabilities(); err != nil {
		return err
	}
	syscall.CloseOnExec(controlDescriptor)
	return &os.PathError{Op: "exec", Path: program, Err: syscall.Exec(program, args, os.Environ())}
}

// dropCapabilities holds for a program that the calling goroutine starts, since capabilities belong to a thread.
func dropCapabilities() error {
	runtime.LockOSThread()
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

// mount is not seen outside: the kernel passes no mount out of a new user namespace.
func (o Overlay) mount() error {
	for _, path := range o.Over {
		if err := unix.Mount(o.File, path, "", unix.MS_BIND, ""); err != nil {
			return fmt.Errorf("covering %s: %w", path, err)
		}
	}
	return nil
}
