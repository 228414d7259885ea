package earlier

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/digest"
)

const (
	// listFile is not hidden, because CI systems leave hidden files out of what they upload.
	listFile   = "kubeskew-files.txt"
	listHeader = "# kubeskew wrote these. The next run replaces them, if they are unchanged.\n"

	// The fingerprints of what has no digest.
	ofFolder  = "folder"
	ofSpecial = "special"
)

var listLine = regexp.MustCompile(`^(sha256:[0-9a-f]{64}|` + ofFolder + `|` + ofSpecial + `) (.+)\n$`)

// A list has the fingerprint of each file and folder of a report, by its path.
type list map[string]string

// WriteList notes in dir that all it holds is ours.
func WriteList(dir string) error {
	text := []byte(listHeader)
	err := walk(dir, ".", func(name, fingerprint string) error {
		if name != "." && name != listFile {
			text = fmt.Appendf(text, "%s %s\n", fingerprint, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, listFile), text, 0o644)
}

// readList gives nil unless dir has a list with nothing else in it.
func readList(dir string) list {
	lines, found := strings.CutPrefix(string(contentOf(filepath.Join(dir, listFile))), listHeader)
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

// contentOf is nil for all but a regular file that can be read.
func contentOf(path string) (content []byte) {
	if isFile(path) {
		content, _ = os.ReadFile(path)
	}
	return content
}

// walk visits all that is at or under start, by its path in dir. It follows no link.
func walk(dir, start string, visit func(name, fingerprint string) error) error {
	return filepath.WalkDir(filepath.Join(dir, start), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		fingerprint := ofSpecial
		if entry.IsDir() {
			fingerprint = ofFolder
		} else if entry.Type().IsRegular() {
			if fingerprint, err = digest.OfFile(path); err != nil {
				return err
			}
		}
		return visit(name, fingerprint)
	})
}
