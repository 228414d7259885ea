package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Gather copies to dir what a merged report refers to: the profile, the inputs, and each cluster's logs and evidence.
func Gather(dir string, shards []*result.Report, moves []result.Move) error {
	for _, move := range moves {
		if err := copyTree(move.Shard.Folder, move.From, dir, move.To); err != nil {
			return err
		}
	}
	for _, shard := range shards {
		if err := CopyInputs(dir, shard.Folder); err != nil {
			return err
		}
	}
	return CopyEntry(dir, shards[0].Folder, shards[0].Profile.File)
}

// CopyInputs copies a run's saved inputs from one report's folder to dir. Shards add to each other's.
func CopyInputs(dir, from string) error {
	for _, name := range result.InputsDirs {
		if err := CopyEntry(dir, from, name); err != nil {
			return err
		}
	}
	return nil
}

// CopyCluster copies one cluster's logs, recordings and evidence to dir.
func CopyCluster(dir string, r *result.Report, cluster *result.Cluster) error {
	return copyTree(r.Folder, cluster.Dir, dir, cluster.Dir)
}

// CopyEntry copies a file or a folder, if it is there, from one report's folder to dir.
func CopyEntry(dir, from, name string) error { return copyTree(from, name, dir, name) }

// copyTree copies a file or a folder, if it is there, from one report's folder to another's.
func copyTree(fromDir, from, toDir, to string) error {
	source, err := os.OpenRoot(fromDir)
	if err != nil {
		return err
	}
	defer source.Close()
	if _, err := source.Lstat(from); from == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(toDir, 0o755); err != nil {
		return err
	}
	target, err := os.OpenRoot(toDir)
	if err != nil {
		return err
	}
	defer target.Close()
	return WalkFiles(source, from, func(name string, file *os.File) error {
		return copyFile(file, target, to+strings.TrimPrefix(name, from))
	})
}

func copyFile(file *os.File, target *os.Root, name string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := target.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	copied, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|info.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, file)
	return errors.Join(err, copied.Close())
}

// WalkFiles opens each file at or under start. It refuses anything but files
// and folders: a link could draw in a file from anywhere.
func WalkFiles(root *os.Root, start string, visit func(name string, file *os.File) error) error {
	return fs.WalkDir(root.FS(), start, func(name string, _ fs.DirEntry, walkErr error) error {
		info, err := root.Lstat(name)
		switch {
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a symbolic link, which a report's folder may not hold", display.Line(filepath.Join(root.Name(), name)))
		case walkErr != nil || info.IsDir():
			return walkErr
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a regular file", display.Line(filepath.Join(root.Name(), name)))
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return visit(name, file)
	})
}
