package tool

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// A turn is the exclusive use of some fixed ports of this machine, for a tool that has no
// sandbox. The zero turn has no ports.
type turn struct {
	ports []int
	locks []*flock.Flock
	mutex sync.Mutex
}

func newTurn(cacheDir string, ports []int) *turn {
	// Everyone locks in the same order, so that nobody waits in a circle.
	t := &turn{ports: slices.Compact(slices.Sorted(slices.Values(ports)))}
	for _, port := range t.ports {
		t.locks = append(t.locks, flock.New(filepath.Join(cacheDir, "ports", fmt.Sprintf("%d.lock", port))))
	}
	return t
}

// take returns at once if the turn is ours already.
func (t *turn) take(ctx context.Context, progress func(string)) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for i, port := range t.ports {
		if t.locks[i].Locked() {
			continue
		}
		if err := lock(ctx, t.locks[i], func() { progress(fmt.Sprintf("waiting for another run to finish with port %d", port)) }); err != nil {
			return fmt.Errorf("waiting for port %d: %w", port, err)
		}
		// If another program had the port, its answers would be taken for the tool's.
		probe, err := net.Listen("tcp", loopback(port))
		if err == nil {
			probe.Close()
		} else if errors.Is(err, syscall.EADDRINUSE) {
			t.release()
			return fmt.Errorf("the tool needs port %d, and another program has it", port)
		}
	}
	return nil
}

func (t *turn) release() {
	for _, held := range t.locks {
		_ = held.Unlock()
	}
}

// lock takes a file lock, and calls waiting first if it must wait.
func lock(ctx context.Context, file *flock.Flock, waiting func()) error {
	if err := os.MkdirAll(filepath.Dir(file.Path()), 0o755); err != nil {
		return err
	}
	if locked, err := file.TryLock(); locked || err != nil {
		return err
	}
	waiting()
	_, err := file.TryLockContext(ctx, 50*time.Millisecond)
	return err
}
