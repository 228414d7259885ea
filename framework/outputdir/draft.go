// Package outputdir writes a command's output without harm to the user's files.
//
// Output is first written in full, and only then put in place. It replaces a file only if a list of
// digests shows that kubeskew wrote that file, and that nobody has changed it since.
package outputdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/process"
)

const draftPrefix = ".draft-"

// A Draft is output in the making. The folder's earlier output stays whole until Publish.
type Draft struct {
	// Dir is where to write. It is inside the folder, so that publishing takes no more space.
	Dir string
	// Discard removes whatever was not published. It also happens if this process is killed.
	Discard func()

	folder string
	// index is the file by which readers find the output. It never lies beside a mix of old and new files.
	index string
}

// Open starts a draft in a folder that Check accepts.
func Open(folder, index string, needed ...string) (*Draft, error) {
	if err := Check(folder, append(slices.Clone(needed), index)...); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	dir, discard, err := process.TempDirIn(folder, draftPrefix)
	if err != nil {
		return nil, err
	}
	return &Draft{Dir: dir, Discard: discard, folder: folder, index: index}, nil
}

// Publish puts the draft in place of the earlier output. That is deleted, unless keepEarlier
// returns true: then it moves to a subfolder, whose path Publish returns.
// No other command changes the folder while keepEarlier runs.
func (d *Draft) Publish(keepEarlier func() bool) (earlierDir string, err error) {
	if err := d.writeList(); err != nil {
		return "", err
	}
	needed, err := fs.Glob(os.DirFS(d.Dir), "*")
	if err != nil {
		return "", err
	}
	err = withLock(d.folder, func() error {
		// A run takes minutes, and the user may have been at work in the folder.
		earlier, err := entriesToReplace(d.folder, needed)
		if err != nil {
			return err
		}
		if err := d.inheritPermissions(); err != nil {
			return err
		}
		if !keepEarlier() {
			return process.ReplaceEntries(d.Dir, d.index, earlier, "")
		}
		earlierDir = d.subfolder("earlier-report-")
		return process.ReplaceEntries(d.Dir, d.index, earlier, filepath.Base(earlierDir))
	})
	return earlierDir, err
}

// Subfolder is where PublishInSubfolder puts the draft.
func (d *Draft) Subfolder() string { return d.subfolder("kubeskew-report-") }

// PublishInSubfolder saves the draft, and replaces nothing.
func (d *Draft) PublishInSubfolder() error {
	if err := d.writeList(); err != nil {
		return err
	}
	return os.Rename(d.Dir, d.Subfolder())
}

func (d *Draft) subfolder(prefix string) string {
	return filepath.Join(d.folder, prefix+strings.TrimPrefix(filepath.Base(d.Dir), draftPrefix))
}

func (d *Draft) writeList() error {
	listed, err := listAll(d.Dir)
	if err != nil {
		return err
	}
	return listed.write(d.Dir)
}

// inheritPermissions makes each file as private as the one that it replaces.
func (d *Draft) inheritPermissions() error {
	return fs.WalkDir(os.DirFS(d.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || entry.Type() == fs.ModeSymlink {
			return err
		}
		earlier, err := os.Lstat(filepath.Join(d.folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		fresh, err := entry.Info()
		if err != nil {
			return err
		}
		const ownersBits = 0o700
		return os.Chmod(filepath.Join(d.Dir, name), fresh.Mode().Perm()&(earlier.Mode().Perm()|ownersBits))
	})
}

// Fill has write make the content of a new or empty folder, which appears whole or not at all.
// The folder gets no list of digests, so no later command replaces anything in it.
func Fill(folder, index string, write func(dir string) error) error {
	if err := checkEmpty(folder, ""); err != nil {
		return err
	}
	if _, err := os.Lstat(folder); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(folder) // which succeeds only if the folder stayed empty
	}
	draft, err := Open(folder, index)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := write(draft.Dir); err != nil {
		return err
	}
	return withLock(folder, func() error {
		if err := checkEmpty(folder, filepath.Base(draft.Dir)); err != nil {
			return err
		}
		return process.ReplaceEntries(draft.Dir, index, nil, "")
	})
}

func checkEmpty(folder, except string) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != except }) {
		return fmt.Errorf("%s must be a new or empty folder", folder)
	}
	return nil
}
