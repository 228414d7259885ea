package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// mountFolders changes only this mount namespace's view; nothing is written to the host's folders.
func mountFolders(serviceAccount map[string][]byte) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return os.NewSyscallError("making mounts private", err)
	}
	if err := coverRun(); err != nil {
		return fmt.Errorf("covering /var/run: %w", err)
	}
	if err := os.MkdirAll(ServiceAccountDir, 0o755); err != nil {
		return err
	}
	for name, content := range serviceAccount {
		if err := os.WriteFile(filepath.Join(ServiceAccountDir, name), content, 0o400); err != nil {
			return err
		}
	}
	// The kernel refuses this where parts of /proc are masked, as in most
	// containers. The host's /proc then stays, and /proc/self still works.
	_ = unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	return nil
}

// coverRun puts an empty folder over /var/run, and brings back its links and
// folders, but for secrets: programs and temporary files may live there.
func coverRun() error {
	const run = "/var/run"
	original, err := os.Open(run)
	if err != nil {
		return err
	}
	defer original.Close()
	entries, err := original.ReadDir(-1)
	if err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", run, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0755,size=16m"); err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == "secrets" {
			continue
		}
		covered := fmt.Sprintf("/proc/self/fd/%d/%s", original.Fd(), entry.Name())
		if err := restore(covered, filepath.Join(run, entry.Name()), entry.Type()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	return nil
}

func restore(covered, path string, kind fs.FileMode) error {
	switch kind {
	case fs.ModeSymlink:
		target, err := os.Readlink(covered)
		if err != nil {
			return err
		}
		return os.Symlink(target, path)
	case fs.ModeDir:
		if err := os.Mkdir(path, 0o755); err != nil {
			return err
		}
		return unix.Mount(covered, path, "", unix.MS_BIND|unix.MS_REC, "")
	}
	return nil
}
