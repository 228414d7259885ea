package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Unpacked is a certificate's inputs, ready to run with the customer's programs.
type Unpacked struct {
	Index
	// Source is the profile in the certificate.
	Source string
	// OtherBuilds name the customer's programs that are not the build that was tested.
	OtherBuilds []string
	// PackedScript is set if the tool is a script, and the certificate's copy of it will run.
	PackedScript string

	dir      string
	binaries []binary
}

// Unpack copies a certificate's inputs to dir, and links the customer's programs in. It runs nothing.
func Unpack(certificate string, installed bool, dir string, binaries []string) (*Unpacked, error) {
	from := filepath.Join(certificate, dirFor(installed))
	if _, err := os.Stat(from); err != nil {
		from = filepath.Join(certificate, result.LocalInputsDir) // an earlier release kept both sorts there
	}
	index, err := readIndex(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the certificate does not hold the inputs of its run; ask the vendor to run and certify again")
	} else if err != nil {
		return nil, err
	}
	u := &Unpacked{Index: index, Source: filepath.Join(from, index.Profile), dir: dir}
	programs := index.Programs
	switch {
	case index.Script != nil && len(binaries) > 0:
		programs = []Program{*index.Script}
	case index.Script != nil:
		u.PackedScript = index.Script.Name
	}
	if u.binaries, err = match(programs, binaries); err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, os.DirFS(from)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// A file of the vendor's there would be on PATH, and stand in for git or helm.
	if err := errors.Join(root.RemoveAll(programDir), tidy(root), u.moveAbsolutePaths(root)); err != nil {
		return nil, err
	}
	return u, u.link(root, programs)
}

func (u *Unpacked) link(root *os.Root, programs []Program) (err error) {
	for i, program := range programs {
		if u.binaries[i].digest != program.Digest {
			u.OtherBuilds = append(u.OtherBuilds, program.Name)
		}
		for _, place := range append(program.Paths, filepath.Join(programDir, program.Name)) {
			err = errors.Join(err, root.MkdirAll(filepath.Dir(place), 0o755), root.RemoveAll(place), root.Symlink(u.binaries[i].path, place))
		}
	}
	return err
}

// moveAbsolutePaths points our copy of the profile at the unpacked files.
func (u *Unpacked) moveAbsolutePaths(root *os.Root) error {
	if len(u.AbsolutePaths) == 0 {
		return nil
	}
	var moves []string
	// Backwards, so that a path wins over one that it starts with.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(u.AbsolutePaths))) {
		moves = append(moves, path, u.Path(u.AbsolutePaths[path]))
	}
	text, err := root.ReadFile(u.Profile)
	if err != nil {
		return err
	}
	return root.WriteFile(u.Profile, []byte(strings.NewReplacer(moves...).Replace(string(text))), 0o644)
}

// Path is where a place has been unpacked.
func (u *Unpacked) Path(place string) string { return filepath.Join(u.dir, place) }

// ProgramDir has the customer's programs, under the names that they had for the vendor.
func (u *Unpacked) ProgramDir() string { return u.Path(programDir) }

// Settings are those of the run's --set.
func (u *Unpacked) Settings() map[string]string {
	settings := map[string]string{}
	maps.Copy(settings, u.Vars)
	for name, place := range u.PathVars {
		settings[name] = strings.ReplaceAll(u.Path(place), "$", "$$")
	}
	return settings
}

// FixtureFiles are those of the run's --fixtures that were not withheld.
func (u *Unpacked) FixtureFiles() (files []string) {
	for _, place := range u.Fixtures {
		if _, err := os.Stat(u.Path(place)); err == nil {
			files = append(files, u.Path(place))
		}
	}
	return files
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

// LacksFileOf says that a variable names a file that was withheld.
func (u *Unpacked) LacksFileOf(variable string) bool {
	place, isPath := u.PathVars[variable]
	_, err := os.Stat(u.Path(place))
	return isPath && err != nil
}
