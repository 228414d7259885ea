package setup

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/outputdir"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// IsKustomization says that a path is a kustomization's file or folder.
func IsKustomization(path string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil || filepath.Base(path) == name
	})
}

func (o Options) noteFor(source profile.Source) func(file string) {
	return func(file string) {
		if o.OnRead != nil {
			o.OnRead(source.Path, file)
		}
	}
}

func (o Options) noteFilesOf(source profile.Source, path string) error {
	if o.OnRead == nil {
		return nil
	}
	files, err := filesOf(path)
	for _, file := range files {
		o.OnRead(source.Path, file)
	}
	return err
}

// A notingDisk tells of each file that kustomize reads for the kustomization in dir.
type notingDisk struct {
	filesys.FileSystem
	dir  string
	note func(file string)
}

func (d notingDisk) ReadFile(path string) ([]byte, error) {
	content, err := d.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Kustomize resolves links, such as /tmp on macOS. The profile's paths do not.
	resolved, err := filepath.EvalSymlinks(d.dir)
	if err != nil {
		return nil, err
	}
	if relative, err := filepath.Rel(resolved, path); err == nil {
		d.note(filepath.Join(d.dir, relative))
	}
	return content, nil
}

// filesOf lists what is read for a chart or for plain manifests. Only kustomize knows what it reads.
func filesOf(path string) (files []string, err error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case IsKustomization(path) && !IsChart(path):
		return nil, nil
	case !info.IsDir():
		return []string{path}, nil
	case !IsChart(path):
		return manifest.FilesIn(path)
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		file := filepath.Join(path, name)
		isHidden := strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".helmignore"
		if entry.IsDir() && (isHidden || outputdir.IsOutput(file)) {
			return fs.SkipDir
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && !isHidden {
			files = append(files, file)
		}
		return nil
	})
	return files, err
}
