package report

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
)

// A pageLink with no Address is only text, such as that a file is empty.
type pageLink struct {
	Text    string
	Address string `json:",omitempty"`
}

// pageFiles is a row of the page's list of files.
type pageFiles struct {
	Label string
	Links []pageLink
}

// reportFiles gives the page only what the report's folder has, so that no link is dead.
// A certificate has no logs, and a report.json may have been copied alone.
type reportFiles struct {
	// root is nil if there is no folder.
	root *os.Root
	// linkPrefix leads from the page to the folder.
	linkPrefix string
	// logsIn has the names of the logs in each cluster's folder that was listed.
	logsIn map[string][]string
}

func openReportFiles(folder, linkPrefix string) reportFiles {
	root, _ := os.OpenRoot(folder) // a report that has lost its files is still shown
	return reportFiles{root, linkPrefix, map[string][]string{}}
}

func (f reportFiles) close() {
	if f.root != nil {
		f.root.Close()
	}
}

// size is that of a regular file. A link could draw in a file from anywhere.
func (f reportFiles) size(name string) (size int64, exists bool) {
	if f.root == nil {
		return 0, false
	}
	info, err := f.root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	return info.Size(), true
}

// read gives "" for a file that is not there, or has more than limit bytes.
func (f reportFiles) read(name string, limit int64) string {
	if size, exists := f.size(name); !exists || size > limit {
		return ""
	}
	text, _ := f.root.ReadFile(name) // the page still links to it
	return string(text)
}

// link leads to a file, or says why it does not.
func (f reportFiles) link(text, name string) pageLink {
	switch size, exists := f.size(name); {
	case !exists:
		return pageLink{Text: text + " is not in this folder"}
	case size == 0:
		return pageLink{Text: text + " is empty"}
	}
	address := url.URL{Path: "./" + path.Join(f.linkPrefix, name)}
	return pageLink{text, address.EscapedPath()}
}

// logs links to those in a cluster's folder whose names start with a prefix.
func (f reportFiles) logs(dir, prefix string) (links []pageLink) {
	for _, name := range f.logNames(dir) {
		if strings.HasPrefix(name, prefix) {
			links = append(links, f.link(display.Line(name), path.Join(dir, name)))
		}
	}
	if links == nil {
		return []pageLink{{Text: "No " + strings.TrimSpace(prefix+" log") + " is in this folder"}}
	}
	return links
}

// logNames has tool.log first.
func (f reportFiles) logNames(dir string) []string {
	names, isListed := f.logsIn[dir]
	if isListed || f.root == nil {
		return names
	}
	entries, _ := fs.ReadDir(f.root.FS(), dir) // a cluster that never started has no folder
	for _, entry := range entries {
		if name := entry.Name(); name == "tool.log" {
			names = slices.Insert(names, 0, name)
		} else if path.Ext(name) == ".log" {
			names = append(names, name)
		}
	}
	f.logsIn[dir] = names
	return names
}

// linksOf leads to the request, the manifest and the logs of a finding's example.
func (f reportFiles) linksOf(found *finding) (links []pageLink) {
	example := found.example()
	if name := diagnosisOf(example).RequestFile; name != "" {
		links = append(links, f.link("The whole request", name))
	}
	if name := diagnosisOf(example).Manifest; name != "" {
		links = append(links, f.link("The manifest", name))
	}
	prefix := "tool"
	if found.status == inconclusive {
		// The cause may as well be in the server's log.
		prefix = ""
	}
	return append(links, f.logs(clusterOf(found.report, example.Target()).Dir, prefix)...)
}

func (v *view) profileAndLogs(files reportFiles) []pageFiles {
	rows := []pageFiles{{"profile", []pageLink{files.link(display.Line(v.Profile.File), v.Profile.File)}}}
	for _, cluster := range v.Clusters {
		if len(files.logNames(cluster.Dir)) > 0 {
			rows = append(rows, pageFiles{display.Line(cluster.Dir), files.logs(cluster.Dir, "")})
		}
	}
	if len(rows) == 1 {
		rows = append(rows, pageFiles{"logs", files.logs("", "")})
	}
	return rows
}
