package process

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// awaitExit returns when a child has ended, and leaves it unreaped. For one
// that has ended already, the queue answers at once with an error event.
func awaitExit(pid int) {
	queue, err := unix.Kqueue()
	for err != nil { // out of descriptors; returning now would get the child killed
		time.Sleep(100 * time.Millisecond)
		queue, err = unix.Kqueue()
	}
	defer unix.Close(queue)
	exit := []unix.Kevent_t{{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}}
	for {
		_, err := unix.Kevent(queue, exit, make([]unix.Kevent_t, 1), nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
