// Package earlier tells the files that an earlier run wrote, which may be replaced, from the user's own.
package earlier

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/certificate"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// reportEntry matches the names that a run or a merge may need in its folder.
var reportEntry = regexp.MustCompile(`^(report\.(json|html|md)|junit\.xml|badge\.svg|profile\.yaml|` + regexp.QuoteMeta(listFile) +
	`|(apiserver|kind|existing)-1\.\d+(-gates-(all|default))?)$`)

// A folder may hold an earlier report.
type folder struct {
	dir string
	// list and report are nil if the folder has none that can be read.
	list   list
	report *result.Report
}

func readFolder(dir string) folder {
	f := folder{dir: dir, list: readList(dir)}
	if isFile(f.path(result.FileName)) {
		f.report, _ = result.Read(dir) // an unreadable report vouches for no file
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// Entries names those of dir that must go to make room for a report, which may need
// more names than the usual ones. It is an error if anything in them is the user's.
func Entries(dir string, needed ...string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	f := readFolder(dir)
	if f.report != nil && isFile(f.path(certificate.EnvelopeFile)) {
		return nil, fmt.Errorf("%s holds a certificate, which a run would overwrite; choose another folder", dir)
	}
	var theirs []string
	for _, entry := range entries {
		if name := entry.Name(); reportEntry.MatchString(name) || f.list[name] != "" || slices.Contains(needed, name) || f.aliasesReportEntry(name) {
			found, err := f.theirsIn(name)
			if err != nil {
				return nil, err
			}
			names, theirs = append(names, name), append(theirs, found...)
		}
	}
	if len(theirs) > 0 {
		const mostNamed = 5
		if len(theirs) > mostNamed {
			theirs = append(theirs[:mostNamed], fmt.Sprintf("and %d more", len(theirs)-mostNamed))
		}
		return nil, fmt.Errorf("%s has files that a run would overwrite, and that kubeskew did not write or that have changed since: %s; move them, or choose another folder",
			dir, report.Line(strings.Join(theirs, ", ")))
	}
	return names, nil
}

// aliasesReportEntry finds such names as Profile.yaml, where the file system ignores case.
func (f folder) aliasesReportEntry(name string) bool {
	lower := strings.ToLower(name)
	return reportEntry.MatchString(lower) && sameFile(f.path(name), f.path(lower))
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// theirsIn lists what is not ours at or under an entry.
func (f folder) theirsIn(entry string) (theirs []string, err error) {
	err = walk(f.dir, entry, func(name, fingerprint string) error {
		if !f.wrote(name, fingerprint) {
			theirs = append(theirs, name)
			if fingerprint == ofFolder {
				return fs.SkipDir
			}
		}
		return nil
	})
	return theirs, err
}

// wrote says that a file or folder is as kubeskew left it.
func (f folder) wrote(name, fingerprint string) bool {
	switch {
	case filepath.Base(name) == ".DS_Store":
		return true // Finder leaves one in each folder that it shows
	case name == listFile:
		return f.list != nil
	case f.report != nil && name == f.report.Profile.File && sameFile(f.path(name), f.report.Profile.Source):
		return false // the user runs this very file, so it is not just our copy
	case f.list == nil:
		return f.report != nil && f.wroteUnlisted(name, fingerprint)
	}
	return f.list[name] == fingerprint || f.rendersAs(name, fingerprint)
}
