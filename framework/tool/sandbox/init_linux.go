package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// initName is the argument 0 by which this executable knows that it is a sandbox's init.
	initName          = "kubeskew-sandbox"
	controlDescriptor = 3
	dialLimit         = 5 * time.Second
)

var mainWasCalled bool

// Main must be the first call of an executable that starts sandboxes. In a
// sandbox's init, it does not return.
func Main() {
	mainWasCalled = true
	if os.Args[0] == overlayName {
		fmt.Fprint(os.NewFile(controlDescriptor, "failures"), becomeProgram(os.Args[1], os.Args[2], os.Args[3:]))
		os.Exit(1)
	}
	if os.Args[0] != initName || os.Getpid() != 1 {
		return
	}
	// Signals go to the whole group. Init must outlast the program's shutdown, for its end kills all.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	fmt.Fprintln(os.Stderr, initName+":", serveOrders())
	os.Exit(1)
}

// answering keeps init from exiting with a program that ends before Run is answered.
var answering sync.Mutex

func serveOrders() error {
	line, err := openControl(controlDescriptor)
	for err == nil {
		var next order
		if next, err = line.next(); err == nil {
			answering.Lock()
			err = line.answer(obey(next))
			answering.Unlock()
		}
	}
	return err
}

func obey(o order) (socket, error) {
	switch {
	case o.SetUp:
		return nil, errors.Join(raiseLoopback(), o.Overlay.mount(), mountFolders(o.ServiceAccount, o.InTmp))
	case o.Listen != "":
		listener, err := net.Listen("tcp", o.Listen)
		if err != nil {
			return nil, err
		}
		return listener.(*net.TCPListener), nil
	case o.Dial != "":
		conn, err := net.DialTimeout("tcp", o.Dial, dialLimit)
		if err != nil {
			return nil, err
		}
		return conn.(*net.TCPConn), nil
	}
	return nil, run(o.Run, os.Args[1:])
}

func raiseLoopback() error {
	descriptor, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(descriptor)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return os.NewSyscallError("raising the loopback", unix.IoctlIfreq(descriptor, unix.SIOCSIFFLAGS, request))
}

func run(program string, args []string) error {
	// The program inherits only the capability for ports such as 443.
	if err := dropCapabilities(); err != nil {
		return err
	}
	pid, err := syscall.ForkExec(program, args, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{AmbientCaps: []uintptr{unix.CAP_NET_BIND_SERVICE}},
	})
	if err != nil {
		return &os.PathError{Op: "exec", Path: program, Err: err}
	}
	go func() {
		code := reapUntil(pid)
		answering.Lock()
		os.Exit(code)
	}()
	return nil
}

// reapUntil reaps orphans too, as an init must, and returns the exit code of pid.
func reapUntil(pid int) int {
	for {
		var status unix.WaitStatus
		if ended, _ := unix.Wait4(-1, &status, 0, nil); ended != pid {
			continue
		}
		if status.Signaled() {
			return 128 + int(status.Signal())
		}
		return status.ExitStatus()
	}
}
