package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/kubeskew/kubeskew/clusters/process"
)

// Box is a running sandbox. Its process is the sandbox's init, which ends
// with the program's exit status, or with 128 plus the signal that killed it.
type Box struct {
	*process.Process
	control *control
}

var errNoMain = errors.New("this executable cannot be a sandbox's init, for it has not called Main")

var available = sync.OnceValue(func() error {
	box, err := prepare(&exec.Cmd{}, Config{})
	if err == nil {
		box.Stop(0)
	}
	return err
})

// Available says why sandboxes do not work here, by trying one.
func Available() error { return available() }

// Start runs cmd in a new sandbox. It takes cmd over.
func Start(cmd *exec.Cmd, config Config) (*Box, error) {
	program := cmd.Path
	box, err := prepare(cmd, config)
	if err != nil {
		return nil, err
	}
	if _, err := box.control.ask(order{Run: program}); err != nil {
		box.Stop(0)
		return nil, err
	}
	return box, nil
}

// prepare starts this same executable as the init of new namespaces.
func prepare(cmd *exec.Cmd, config Config) (*Box, error) {
	if !mainWasCalled {
		return nil, errNoMain
	}
	ours, theirs, err := newControl()
	if err != nil {
		return nil, err
	}
	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{initName}, cmd.Args...)
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		// The user keeps their own ID, so these would be lost at exec. They hold only inside.
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE},
	}
	started, err := process.Start(cmd)
	theirs.Close()
	if err != nil {
		ours.Close()
		return nil, fmt.Errorf("creating unprivileged user namespaces: %w", err)
	}
	box := &Box{Process: started, control: ours}
	box.closeAtEnd(ours.Close)
	if err := box.furnish(config); err != nil {
		box.Stop(0)
		return nil, fmt.Errorf("setting up unprivileged user namespaces: %w", err)
	}
	return box, nil
}

func (b *Box) furnish(config Config) error {
	setUp := order{SetUp: true, ServiceAccount: config.ServiceAccount, InTmp: config.InTmp, Overlay: config.Overlay}
	if _, err := b.control.ask(setUp); err != nil {
		return err
	}
	for port, route := range config.Routes {
		socket, err := b.control.ask(order{Listen: net.JoinHostPort("127.0.0.1", strconv.Itoa(port))})
		if err != nil {
			return err
		}
		listener, err := net.FileListener(socket)
		socket.Close()
		if err != nil {
			return err
		}
		b.closeAtEnd(listener.Close)
		go Bridge(listener, route)
	}
	return nil
}

func (b *Box) closeAtEnd(closeIt func() error) {
	go func() {
		<-b.Done()
		_ = closeIt()
	}()
}

// Dial connects to a TCP address inside.
func (b *Box) Dial(address string) (net.Conn, error) {
	socket, err := b.control.ask(order{Dial: address})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FileConn(socket)
}
