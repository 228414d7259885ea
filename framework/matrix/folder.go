package matrix

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/matrix/earlier"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Folder is a report in the making. An earlier report stays whole until Publish.
type Folder struct {
	// Draft is inside the folder, so that publishing takes no more space.
	Draft string
	// Discard removes the draft.
	Discard func()
	// name is dir as the user wrote it.
	dir, name string
}

const draftPrefix = ".draft-"

// CheckFolder refuses a folder in which a run would overwrite anything that an earlier one did not write.
func CheckFolder(name string) error {
	dir, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return withLock(dir, func() error {
		_, err := earlier.Entries(dir)
		return err
	})
}

// OpenFolder starts a report in a folder that CheckFolder accepts.
func OpenFolder(name string) (*Folder, error) {
	dir, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if err := CheckFolder(dir); err != nil {
		return nil, err
	}
	draft, discard, err := process.TempDirIn(dir, draftPrefix)
	return &Folder{Draft: draft, Discard: discard, dir: dir, name: name}, err
}

// withLock makes two runs with one folder take turns.
func withLock(dir string, do func() error) error {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// Publish writes the report in full, and only then lets it take the earlier one's place.
func (f *Folder) Publish(r *result.Report) error {
	if err := report.Save(f.Draft, r); err != nil {
		return err
	}
	if err := earlier.WriteList(f.Draft); err != nil {
		return err
	}
	needed, err := fs.Glob(os.DirFS(f.Draft), "*")
	if err != nil {
		return err
	}
	r.Folder = f.name
	return withLock(f.dir, func() error {
		// A run takes minutes, and the user may have been at work in the folder.
		old, err := earlier.Entries(f.dir, needed...)
		if err != nil {
			return errors.Join(err, f.setAside(r))
		}
		return process.ReplaceEntries(f.Draft, result.FileName, old)
	})
}

// setAside saves the draft from Discard. Its error says where the report is, or why it is lost.
func (f *Folder) setAside(r *result.Report) error {
	aside := "kubeskew-report-" + strings.TrimPrefix(filepath.Base(f.Draft), draftPrefix)
	if err := os.Rename(f.Draft, filepath.Join(f.dir, aside)); err != nil {
		return err
	}
	r.Folder = filepath.Join(f.name, aside)
	return fmt.Errorf("the new report is in %s", r.Folder)
}
