package sandbox

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// An order asks init for one thing.
type order struct {
	SetUp          bool
	ServiceAccount map[string][]byte
	InTmp          string
	Overlay        Overlay
	// Listen and Dial are addresses. They are answered with a socket, which
	// stays in the sandbox's network whoever holds it.
	Listen, Dial string
	// Run is the path of the program. Its arguments are init's own.
	Run string
}

type reply struct{ Error string }

const maxMessage = 64 << 10

var errEnded = errors.New("the sandbox has ended")

// control is one end of the line between us and init.
type control struct {
	*net.UnixConn
	asking sync.Mutex
	buffer [maxMessage]byte
}

func newControl() (ours *control, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	if ours, err = openControl(pair[0]); err != nil {
		unix.Close(pair[1])
		return nil, nil, err
	}
	return ours, os.NewFile(uintptr(pair[1]), "control"), nil
}

func openControl(descriptor int) (*control, error) {
	file := os.NewFile(uintptr(descriptor), "control")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return &control{UnixConn: conn.(*net.UnixConn)}, nil
}

func (c *control) ask(o order) (socket *os.File, err error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	if json.NewEncoder(c).Encode(o) != nil {
		return nil, errEnded
	}
	rights := make([]byte, unix.CmsgSpace(4))
	n, rightsLength, _, _, err := c.ReadMsgUnix(c.buffer[:], rights)
	var r reply
	if err != nil || json.Unmarshal(c.buffer[:n], &r) != nil {
		return nil, errEnded
	}
	if r.Error != "" {
		return nil, errors.New(r.Error)
	}
	messages, err := unix.ParseSocketControlMessage(rights[:rightsLength])
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptors[0]), "socket"), nil
}

func (c *control) next() (o order, err error) {
	n, err := c.Read(c.buffer[:])
	if err == nil {
		err = json.Unmarshal(c.buffer[:n], &o)
	}
	return o, err
}

// A socket is a TCP listener or connection.
type socket interface {
	syscall.Conn
	Close() error
}

// answer hands the socket over, if there is one, and closes init's own copy.
func (c *control) answer(s socket, failure error) error {
	var r reply
	if failure != nil {
		r.Error = failure.Error()
	}
	message, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if s == nil {
		_, err = c.Write(message)
		return err
	}
	defer s.Close()
	raw, err := s.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(descriptor uintptr) {
		_, _, sendErr = c.WriteMsgUnix(message, unix.UnixRights(int(descriptor)), nil)
	})
	return errors.Join(err, sendErr)
}
