package binaries

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/digest"
)

// A cache holds one program, in a folder for each release. A folder appears
// whole, by a rename, and only under the lock of its minor.
type cache struct {
	dir, program string
	// assetsDir is the user's own folder of binaries, which may lie inside dir.
	assetsDir string
}

// A receipt lies beside each cached program.
type receipt struct {
	Binary
	Check string `json:"check"`
}

const (
	receiptFile = "receipt.json"
	seedFolder  = "seeds"
)

// releases lists the cached releases of a version, damaged ones too, newest first.
func (c cache) releases(version clusters.Version) []clusters.Version {
	var releases []clusters.Version
	for _, folder := range releaseFolders(c.dir) {
		if version.Admits(folder.release) && folder.name == folder.release.String() {
			releases = append(releases, folder.release)
		}
	}
	return releases
}

// find returns the newest undamaged release of a version, skipping those with a known defect.
func (c cache) find(want request) (Binary, bool) {
	for _, release := range c.releases(want.version) {
		if binary, sound := c.open(release); sound && want.defectOf(release) == "" {
			return binary, true
		}
	}
	return Binary{}, false
}

func (c cache) folder(release clusters.Version) string { return filepath.Join(c.dir, release.String()) }

func (c cache) open(release clusters.Version) (binary Binary, sound bool) {
	entry := receipt{Binary: Binary{Path: filepath.Join(c.folder(release), c.program), Release: release}}
	text, err := os.ReadFile(filepath.Join(c.folder(release), receiptFile))
	if err != nil || json.Unmarshal(text, &entry) != nil || !digestPattern.MatchString(entry.Digest) {
		return Binary{}, false
	}
	if info, err := os.Stat(entry.Path); err != nil || info.Mode()&0o100 == 0 {
		return Binary{}, false
	}
	check, err := checkFile(entry.Path)
	return entry.Binary, err == nil && check == entry.Check
}

// lock waits until no other process is fetching a minor, and removes the scratch folders of fetches that never finished.
func (c cache) lock(ctx context.Context, minor int, progress clusters.Progress) (unlock func(), err error) {
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot write to the cache; set KUBESKEW_CACHE: %w", err)
	}
	lock := flock.New(filepath.Join(c.dir, fmt.Sprintf(".lock-1.%d", minor)))
	held, err := lock.TryLock()
	if err == nil && !held {
		progress(fmt.Sprintf("waiting for another run that is fetching 1.%d", minor))
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("locking the cache: %w", err)
	}
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), scratchPrefix(minor)) {
			os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
	return func() { _ = lock.Unlock() }, nil
}

func scratchPrefix(minor int) string { return fmt.Sprintf(".partial-1.%d-", minor) }

func (c cache) add(got fetched, source, scratch string) (Binary, error) {
	staged := filepath.Join(scratch, "entry")
	program := filepath.Join(staged, c.program)
	if err := os.Mkdir(staged, 0o755); err != nil {
		return Binary{}, err
	}
	if err := os.Rename(got.path, program); err != nil {
		return Binary{}, err
	}
	sum, digestErr := digest.OfFile(program)
	check, checkErr := checkFile(program)
	binary := Binary{Path: filepath.Join(c.folder(got.release), c.program), Release: got.release, Source: source, Digest: sum}
	text, err := json.Marshal(receipt{binary, check})
	if err := errors.Join(digestErr, checkErr, err); err != nil {
		return Binary{}, err
	}
	if err := os.WriteFile(filepath.Join(staged, receiptFile), text, 0o644); err != nil {
		return Binary{}, err
	}
	err = os.Rename(staged, c.folder(got.release))
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s is in the way, and is not kubeskew's to remove; move it", c.folder(got.release))
	}
	return binary, err
}

// owns says that a release's folder is ours to remove. The user may have put binaries in the
// cache's folder too: those have no receipt, or belong to the assets folder.
func (c cache) owns(release clusters.Version) bool {
	folder := c.folder(release)
	isAssetsFolder := realPath(c.assetsDir) == realPath(c.dir)
	if isAssetsFolder || contains(folder, c.assetsDir) {
		return false
	}
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == 0 || isFile(filepath.Join(folder, receiptFile))
}

// contains says that path is dir or lies below it, once links are followed.
func contains(dir, path string) bool {
	dir, path = realPath(dir), realPath(path)
	rest, err := filepath.Rel(dir, path)
	return dir != "" && path != "" && err == nil && filepath.IsLocal(rest)
}

// realPath is "" for a path that does not exist.
func realPath(path string) string {
	if path == "" {
		return ""
	}
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}

func (c cache) remove(release clusters.Version) error { return os.RemoveAll(c.folder(release)) }

// size is the room that a release takes.
func (c cache) size(release clusters.Version) (bytes int64) {
	_ = filepath.Walk(c.folder(release), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
