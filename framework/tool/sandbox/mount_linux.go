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
func mountFolders(serviceAccount map[string][]byte, inTmp string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return os.NewSyscallError("making mounts private", err)
	}
	// Programs and temporary files may live in folders there. Its sockets lead to the machine's daemons.
	if err := cover("/var/run", "mode=0755,size=16m", func(entry fs.DirEntry) bool {
		return entry.Name() != "secrets" && (entry.IsDir() || entry.Type() == fs.ModeSymlink)
	}); err != nil {
		return fmt.Errorf("covering /var/run: %w", err)
	}
	if err := showInTmp(inTmp); err != nil {
		return fmt.Errorf("covering /tmp: %w", err)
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

func showInTmp(folder string) error {
	if folder == "" {
		return nil
	}
	name := filepath.Base(folder)
	if err := cover("/tmp", "mode=1777", func(entry fs.DirEntry) bool { return entry.Name() != name }); err != nil {
		return err
	}
	return restore(folder, filepath.Join("/tmp", name), fs.ModeDir)
}

// cover puts an empty folder over another, and brings back the entries that stay.
func cover(folder, options string, stays func(fs.DirEntry) bool) error {
	original, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer original.Close()
	entries, err := original.ReadDir(-1)
	if err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", folder, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return err
	}
	for _, entry := range entries {
		if !stays(entry) {
			continue
		}
		covered := fmt.Sprintf("/proc/self/fd/%d/%s", original.Fd(), entry.Name())
		if err := restore(covered, filepath.Join(folder, entry.Name()), entry.Type()); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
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
	default:
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	return unix.Mount(covered, path, "", unix.MS_BIND|unix.MS_REC, "")
}
