package matrix

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// reportEntry matches all that a run or a merge puts in its folder.
var reportEntry = regexp.MustCompile(`^(report\.(json|html|md)|junit\.xml|badge\.svg|profile\.yaml|(apiserver|kind|existing)-1\.\d+(-gates-(all|default))?)$`)

// A Folder is a report in the making. An earlier report stays whole until Publish.
type Folder struct {
	// Draft is inside the folder, so that publishing takes no more space.
	Draft string
	// Discard removes the draft.
	Discard func()
	// name is dir as the user wrote it.
	dir, name string
}

// OpenFolder refuses a folder in which a run would overwrite anything but an earlier report.
func OpenFolder(name string) (*Folder, error) {
	dir, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	var names []string
	err = withLock(dir, func() (err error) {
		names, err = reportEntries(dir)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(names) > 0 {
		if _, err := result.Read(dir); err != nil {
			return nil, fmt.Errorf("%s has %s, which a run would overwrite, and no report of kubeskew's; choose another folder", dir, names[0])
		}
	}
	draft, discard, err := process.TempDirIn(dir, ".draft-")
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

func reportEntries(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if reportEntry.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Publish writes the report in full, and only then lets it take the earlier one's place.
func (f *Folder) Publish(r *result.Report) error {
	if err := report.Save(f.Draft, r); err != nil {
		return err
	}
	r.Folder = f.name
	return withLock(f.dir, func() error {
		earlier, err := reportEntries(f.dir)
		if err != nil {
			return err
		}
		return process.ReplaceEntries(f.Draft, result.FileName, earlier)
	})
}
