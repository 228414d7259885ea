package outputdir

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/kubeskew/kubeskew/clusters/digest"
)

// ListFile holds the digest of each file that kubeskew wrote in a folder.
// It is not hidden, because CI systems leave hidden files out of what they upload.
const ListFile = "kubeskew-files.txt"

const listHeader = "# kubeskew wrote these. The next run replaces them, if they are unchanged.\n"

// These stand in for the digest of what is not a regular file.
const (
	folderMark  = "folder"
	specialMark = "special"
)

var listLine = regexp.MustCompile(`^(sha256:[0-9a-f]{64}|` + folderMark + `|` + specialMark + `) (.+)\n$`)

// A list maps the path of each file or folder to its digest.
type list map[string]string

// readList returns nil unless dir has a list with nothing else in it.
func readList(dir string) list {
	path := filepath.Join(dir, ListFile)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	lines, found := strings.CutPrefix(string(text), listHeader)
	if !found {
		return nil
	}
	listed := list{}
	for line := range strings.Lines(lines) {
		parts := listLine.FindStringSubmatch(line)
		if parts == nil {
			return nil
		}
		listed[parts[2]] = parts[1]
	}
	return listed
}

func (l list) write(dir string) error {
	text := []byte(listHeader)
	for _, name := range slices.Sorted(maps.Keys(l)) {
		// A name with a line break would spoil the whole list. Left out, it is only never replaced.
		if !strings.Contains(name, "\n") {
			text = fmt.Appendf(text, "%s %s\n", l[name], name)
		}
	}
	return renameio.WriteFile(filepath.Join(dir, ListFile), text, 0o644, renameio.WithTempDir(dir))
}

// listAll lists everything in dir.
func listAll(dir string) (list, error) {
	listed := list{}
	err := walkDigests(dir, ".", func(name, sum string) error {
		if name != "." && name != ListFile {
			listed[name] = sum
		}
		return nil
	})
	return listed, err
}

// allowsReplacing says that a file or folder is as kubeskew left it.
func (l list) allowsReplacing(name, sum string) bool {
	switch {
	case name == ListFile:
		return l != nil
	case filepath.Base(name) == ".DS_Store":
		return true // Finder leaves one in each folder that it shows
	}
	return l[name] == sum
}

// walkDigests visits all that is at or under start, by its path in dir. It follows no link below dir.
func walkDigests(dir, start string, visit func(name, sum string) error) error {
	return filepath.WalkDir(filepath.Join(dir, start), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		switch {
		case entry.IsDir():
			return visit(name, folderMark)
		case !entry.Type().IsRegular():
			return visit(name, specialMark)
		}
		sum, err := digest.OfFile(path)
		if err != nil {
			return err
		}
		return visit(name, sum)
	})
}
