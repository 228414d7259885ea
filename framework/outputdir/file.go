package outputdir

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/kubeskew/kubeskew/clusters/digest"
)

// WriteFile writes one file, in one step, and notes its digest in the list of the folder listDir.
// It replaces a file only if that list has it as it is. The file keeps its permissions.
func WriteFile(path string, content []byte, listDir string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A device or a pipe has nothing to lose.
		return os.WriteFile(path, content, 0o644)
	}
	name, err := nameInList(path, listDir)
	if err != nil {
		return err
	}
	if err := checkFile(path, content, readList(listDir)[name]); err != nil {
		return err
	}
	if info, statErr := os.Lstat(path); statErr == nil && info.Mode().Type() == os.ModeSymlink {
		// A rename would replace the link, and not the file that it leads to.
		err = os.WriteFile(path, content, 0o644)
	} else {
		err = renameio.WriteFile(path, content, 0o644, renameio.WithTempDir(filepath.Dir(path)))
	}
	if err != nil {
		return err
	}
	// If the list cannot be written, as in a read-only cache, the file is only never replaced.
	_ = addToList(listDir, name, digest.OfBytes(content))
	return nil
}

// nameInList is relative for a file that lies in listDir, and absolute for any other.
func nameInList(path, listDir string) (string, error) {
	if SameFile(filepath.Dir(path), listDir) {
		return filepath.Base(path), nil
	}
	return filepath.Abs(path)
}

// checkFile refuses to write content to path if something of the user's would be lost.
func checkFile(path string, content []byte, listedSum string) error {
	sum, err := digest.OfFile(path)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	if sum == listedSum || sum == digest.OfBytes(content) || sum == digest.OfBytes(nil) {
		return nil
	}
	return fmt.Errorf("%s exists, and is not as this command last wrote it; remove it, or name another file", path)
}

func addToList(listDir, name, sum string) error {
	if err := os.MkdirAll(listDir, 0o755); err != nil {
		return err
	}
	return withLock(listDir, func() error {
		listed := readList(listDir)
		if listed == nil {
			if _, err := os.Lstat(filepath.Join(listDir, ListFile)); err == nil {
				return fmt.Errorf("%s in %s is not a list of digests", ListFile, listDir)
			}
			listed = list{}
		}
		maps.DeleteFunc(listed, func(name, _ string) bool {
			_, err := os.Lstat(name)
			return filepath.IsAbs(name) && os.IsNotExist(err)
		})
		listed[name] = sum
		return listed.write(listDir)
	})
}

// HasList says that a folder's files are listed, so that a later command may replace them.
func HasList(folder string) bool { return readList(folder) != nil }

// SameFile says that two paths exist, and lead to one file or folder.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
