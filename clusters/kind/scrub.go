package kind

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// kind hands the user's proxy settings to the node, so they show in its command line and in its logs.
var urlCredentials = regexp.MustCompile(`://[^/\s"]+@`)

// scrub takes secrets out of text that goes into a report.
func (c *nodeCluster) scrub(text string) string {
	if c.spec.Redact != nil {
		text = c.spec.Redact(text)
	}
	return urlCredentials.ReplaceAllLiteralString(text, "://REDACTED@")
}

// scrubFiles rewrites the files below a folder.
func (c *nodeCluster) scrubFiles(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(c.scrub(string(text))), 0o644)
	})
}
