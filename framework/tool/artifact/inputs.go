package artifact

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Inputs identifies the user's own fixtures, and the files that the profile's commands name beyond the tool's artifacts.
func Inputs(p *plan.Plan, known []result.Artifact) (inputs []result.Artifact) {
	for _, name := range p.Profile.NamedFiles() {
		path := p.Profile.Path(name)
		if _, err := SmallFiles(path); err != nil || p.Installed {
			continue
		}
		if sum, err := OfPath(path); err == nil && !slices.ContainsFunc(known, func(a result.Artifact) bool { return a.Digest == sum }) {
			inputs = append(inputs, result.Artifact{Kind: "file", Name: filepath.Base(path), Digest: sum})
		}
	}
	var objects []map[string]any
	for _, own := range p.Own {
		objects = append(objects, own.Object)
	}
	if text, err := json.Marshal(objects); err == nil && objects != nil {
		inputs = append(inputs, result.Artifact{Kind: "samples", Name: "samples and --fixtures", Digest: digest.OfBytes(text)})
	}
	return inputs
}

// The most that a file or folder may hold to count as an input. More is a program, a cache or data.
const (
	maxInputFiles = 200
	maxInputBytes = 4 << 20
)

// SmallFiles lists the file at a path, or the regular files under it.
func SmallFiles(path string) (files []string, err error) {
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	var size int64
	err = filepath.WalkDir(path, func(file string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(file); err == nil && statErr == nil && info.Mode().IsRegular() {
			name, _ := filepath.Rel(path, file)
			if files, size = append(files, name), size+info.Size(); len(files) > maxInputFiles || size > maxInputBytes {
				return errors.New("it has over 200 files or 4 MiB")
			}
		}
		return err
	})
	return files, err
}

// TextFiles gives the content of each of SmallFiles that is text, by its path.
func TextFiles(path string) map[string]string {
	texts := map[string]string{}
	names, err := SmallFiles(path)
	if err != nil {
		return nil
	}
	for _, name := range names {
		file := filepath.Join(path, name)
		content, readErr := os.ReadFile(file)
		if text, err := yamlfile.Text(file, content); readErr == nil && err == nil {
			texts[file] = string(text)
		}
	}
	return texts
}
