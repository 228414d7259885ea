package outputdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

var errNoName = errors.New("it needs a folder")

// Check refuses a folder in which new output, with entries of the needed names, would
// overwrite anything that kubeskew did not write.
func Check(folder string, needed ...string) error {
	if folder == "" {
		return errNoName
	}
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return withLock(folder, func() error {
		_, err := entriesToReplace(folder, needed)
		return err
	})
}

// entriesToReplace names the entries of folder that must make way for new output: all of the
// earlier output, and whatever has a needed name. It fails if any of that is the user's.
func entriesToReplace(folder string, needed []string) ([]string, error) {
	listed := readList(folder)
	candidates := append(slices.Clone(needed), ListFile)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if listed[entry.Name()] != "" {
			candidates = append(candidates, entry.Name())
		}
	}
	slices.Sort(candidates)

	var replaced, usersFiles []string
	for _, entry := range slices.Compact(candidates) {
		// Asking by name also finds Profile.yaml, where the file system ignores case.
		if _, err := os.Lstat(filepath.Join(folder, entry)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		found, err := usersFilesIn(folder, entry, listed)
		if err != nil {
			return nil, err
		}
		replaced = append(replaced, entry)
		usersFiles = append(usersFiles, found...)
	}
	if len(usersFiles) > 0 {
		return nil, fmt.Errorf("%s has files that would be overwritten, and that are not in its %s or have changed: %s; "+
			"move them, or choose another folder", folder, ListFile, quoteFirst(usersFiles))
	}
	return replaced, nil
}

// usersFilesIn lists what kubeskew did not write, at or under one entry of folder.
func usersFilesIn(folder, entry string, listed list) ([]string, error) {
	var names []string
	err := walkDigests(folder, entry, func(name, sum string) error {
		if listed.allowsReplacing(name, sum) {
			return nil
		}
		names = append(names, name)
		if sum == folderMark {
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

func quoteFirst(names []string) string {
	const mostNamed = 8
	var quoted []string
	for _, name := range names[:min(len(names), mostNamed)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > mostNamed {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-mostNamed))
	}
	return strings.Join(quoted, ", ")
}

// withLock makes two commands that write to one folder take turns.
func withLock(folder string, do func() error) error {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// IsOutput says that kubeskew wrote a folder. A report holds copies of the inputs, which must not be read as more of them.
func IsOutput(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, ListFile))
	return err == nil
}
