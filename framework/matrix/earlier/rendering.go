package earlier

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// savedFormats are the renderings in a report's folder.
var savedFormats = map[string]string{"report.html": "html", "report.md": "markdown", "junit.xml": "junit", "badge.svg": "badge"}

const (
	verdict = `(PASS|FAIL|INCONCLUSIVE)`
	tally   = `(No results|\d+ results?: [\w\s,]+)\.`
)

// outlines say how each format starts and ends. Add to them, and keep what matches an older release's output.
var outlines = map[string]string{
	"html":     `<!doctype html>.*<title>` + verdict + `: .*</html>`,
	"markdown": `## \S+ ` + verdict + ": `.*\n(```+|" + `\|[^\n]*\||(Conformance|Key): [^\n]*|[^\n]* did not fit here[^\n]*|` + tally + `)`,
	"junit":    `<\?xml [^>]*>\s*<testsuites name="kubeskew: .*</testsuites>`,
	"badge":    `<svg [^>]* aria-label="Kubernetes[^"]*: [^"]*">\s*<title>.*</svg>`,
	"baseline": `# Failures that kubeskew run --baseline accepts[^\n]*\nbaseline: \d+\ntool: [^#\n]*\nfindings:( \[\]|(\n  [^#\n]*)+)`,
	"github":   `::\w+ title=kubeskew%3A [^\n]*(\n::[^\n]*)*`,
	"terminal": `[^\n]* \(\w+\).*\n` + verdict + `\b.*\n` + tally,
}

// looksRendered knows a rendering of any report by any release. It misses an edit in the middle.
func looksRendered(content []byte, format string) bool {
	if format == "json" {
		_, err := result.Decode(result.FileName, content)
		return err == nil
	}
	if format == "baseline" && bytes.Contains(content, []byte(" note: ")) {
		return false // a person wrote that
	}
	outline, known := outlines[format]
	return known && regexp.MustCompile(`(?s)^`+outline+`\n?$`).Match(content)
}

// rendersAs says that a file holds nothing but what this build renders from the folder's report.
func (f folder) rendersAs(name, fingerprint string) bool {
	if f.report == nil || savedFormats[name] == "" {
		return false
	}
	text, err := report.Render(f.report, savedFormats[name])
	return err == nil && digest.OfBytes(text) == fingerprint
}

// CheckRendering refuses a file that holds anything but an earlier rendering in this format.
func CheckRendering(path, format string) error {
	// A new or empty file, a device and a pipe have nothing to lose.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		dir, name := filepath.Dir(path), filepath.Base(path)
		edited := readList(dir)[name] != "" && !readFolder(dir).wrote(name, digest.OfBytes(content))
		if edited || !looksRendered(content, format) {
			return fmt.Errorf("%s is not a report in the format %s as kubeskew wrote it; remove it, or name another file", path, format)
		}
	}
	return nil
}
