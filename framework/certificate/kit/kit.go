// Package kit holds all that a run needs but the tool's own program, so that a customer can repeat it.
package kit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/digest"
)

// Dir is the kit's folder in a certificate. The files that a profile names keep their places in it, so ours have a prefix.
const (
	Dir         = "inputs"
	ProfileFile = "kubeskew-profile.yaml"
	indexFile   = "kubeskew-inputs.json"
	renderedDir = "kubeskew-rendered"
	// ProgramDir has a link to each program, and goes on PATH.
	ProgramDir = "kubeskew-bin"
)

// An Index says what a kit lacks.
type Index struct {
	Programs []Program `json:"programs,omitempty"`
	// Script is what the run started, if it needs no program. The kit holds it, but a customer may bring their own copy.
	Script *Program `json:"script,omitempty"`
	// Withheld names the files, and the parts of files, that were left out.
	Withheld []string `json:"withheld,omitempty"`
}

// PackedScript names the script that runs from the kit itself, if the customer brings these binaries.
func (i Index) PackedScript(binaries []string) string {
	if i.Script == nil || len(binaries) > 0 {
		return ""
	}
	return i.Script.Name
}

// A Program is one that the customer brings.
type Program struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Paths are where the profile looks for it, besides ProgramDir.
	Paths []string `json:"paths,omitempty"`
}

// A Kit is the files of that folder, by name.
type Kit struct {
	Index
	files map[string]string
	// moved has the new place of each path that would mean nothing on another machine.
	moved map[string]string
}

// Files lists what the kit holds.
func (k *Kit) Files() []string { return slices.Sorted(maps.Keys(k.files)) }

// Write puts the kit into a certificate's folder.
func (k *Kit) Write(certificate string) error {
	index, err := json.MarshalIndent(k.Index, "", "  ")
	k.files[indexFile] = string(index) + "\n"
	for name, text := range k.files {
		path := filepath.Join(certificate, Dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	return err
}

// Unpack copies a certificate's kit to dir, and links the customer's programs in.
// It also names those that are not the build that was tested.
func Unpack(certificate, dir string, binaries []string) (index Index, others []string, err error) {
	text, err := os.ReadFile(filepath.Join(certificate, Dir, indexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil, errors.New("the certificate does not hold the inputs of its run; ask the vendor to certify again where the run was made")
	}
	if err == nil {
		err = errors.Join(json.Unmarshal(text, &index), os.CopyFS(dir, os.DirFS(filepath.Join(certificate, Dir))))
	}
	if err != nil {
		return index, nil, err
	}
	programs := index.Programs
	if index.Script != nil && len(binaries) > 0 {
		programs = []Program{*index.Script}
	}
	given, err := match(programs, binaries)
	if err != nil {
		return index, nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return index, nil, err
	}
	defer root.Close()
	for i, program := range programs {
		if given[i].digest != program.Digest {
			others = append(others, program.Name)
		}
		for _, path := range append(program.Paths, filepath.Join(ProgramDir, program.Name)) {
			err = errors.Join(err, root.MkdirAll(filepath.Dir(path), 0o755), root.RemoveAll(path), root.Symlink(given[i].path, path))
		}
	}
	return index, others, errors.Join(err, tidy(root))
}

type binary struct{ path, digest string }

// match pairs each program with a file: by digest, or else in order.
func match(programs []Program, paths []string) ([]binary, error) {
	if len(programs) == 0 && len(paths) > 0 {
		return nil, errors.New("this run takes no --binary: its tool is an image, is built by kubeskew, or is started by a program on PATH")
	}
	if len(paths) != len(programs) {
		var names []string
		for _, program := range programs {
			names = append(names, program.Name)
		}
		return nil, fmt.Errorf("give --binary once for each program that the run needs, and it needs %d: %q", len(names), names)
	}
	matched := make([]binary, len(programs))
	var spare []binary
	for _, path := range paths {
		sum, err := digest.OfFile(path)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, fmt.Errorf("--binary: %w", err)
		}
		if at := slices.IndexFunc(programs, func(p Program) bool { return p.Digest == sum }); at >= 0 && matched[at].path == "" {
			matched[at] = binary{path, sum}
		} else {
			spare = append(spare, binary{path, sum})
		}
	}
	for i := range matched {
		if matched[i].path == "" {
			matched[i], spare = spare[0], spare[1:]
		}
	}
	return matched, nil
}

// IsDesktopLitter knows the files that Finder, Explorer and macOS's tar leave in a folder.
func IsDesktopLitter(name string) bool {
	base := filepath.Base(name)
	return base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini" || strings.HasPrefix(base, "._")
}

// tidy removes litter, which nobody signed, and makes up for the modes that a download or a zip file loses.
func tidy(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		} else if IsDesktopLitter(name) {
			return root.Remove(name)
		}
		text, err := root.ReadFile(name)
		if err != nil || !bytes.HasPrefix(text, []byte("#!")) {
			return err
		}
		return root.Chmod(name, 0o755)
	})
}
