package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileName is the report's name in its folder.
const FileName = "report.json"

// EvidenceDir holds the files of findings, in each cluster's folder.
const EvidenceDir = "evidence"

// MaxFileBytes is the size of the largest report that Read accepts.
const MaxFileBytes = 256 << 20

// Path is the file that Read opens.
func Path(fileOrDir string) string {
	if info, err := os.Stat(fileOrDir); err == nil && info.IsDir() {
		return filepath.Join(fileOrDir, FileName)
	}
	return fileOrDir
}

// ClusterDirs lists the folders that hold the clusters' logs and evidence.
func (r *Report) ClusterDirs() []string {
	var dirs []string
	for _, cluster := range r.Clusters {
		if cluster.Dir != "" {
			dirs = append(dirs, cluster.Dir)
		}
	}
	return dirs
}

// Read reads a report.json, or the one in a folder. It works the verdict out
// again, so a file's own word for it counts for nothing.
func Read(fileOrDir string) (*Report, error) {
	path := Path(fileOrDir)
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s: a report may be %d MiB at most", path, MaxFileBytes>>20)
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileBytes {
		return nil, tooLarge
	}
	report, err := Decode(path, data)
	if err != nil {
		return nil, err
	}
	report.Folder = filepath.Dir(path)
	return report, nil
}

// Decode is Read for the content of a file. Errors start with name.
func Decode(name string, data []byte) (*Report, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var report Report
	err = json.Unmarshal(data, &report)
	if report.SchemaVersion > SchemaVersion {
		return nil, fmt.Errorf("%s: schemaVersion is %d, and this kubeskew reads %d: use a newer one",
			name, report.SchemaVersion, SchemaVersion)
	}
	if err != nil {
		return nil, locate(name, data, err)
	}
	if err := report.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	report.upgrade()
	report.Finish()
	return &report, nil
}

func locate(name string, data []byte, err error) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not a %s: %w", name, lineAt(syntax.Offset), FileName, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s:%d: not a %s: unexpected %s at %q", name, lineAt(mismatch.Offset), FileName, mismatch.Value, "."+mismatch.Field)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Encode writes report.json, with one result a line, so that two reports diff cleanly.
func (r *Report) Encode(w io.Writer) error {
	head := *r
	head.Results = []Result{}
	head.Checks, head.Clusters = orEmpty(r.Checks), orEmpty(r.Clusters)
	head.Profile.Kinds, head.Options.Command = orEmpty(r.Profile.Kinds), orEmpty(r.Options.Command)

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(head); err != nil {
		return err
	}
	// Results is the last field: open its list again.
	out.Truncate(out.Len() - len("]\n}\n"))
	out.Grow(len(r.Results) * 256)
	encoder.SetIndent("", "")
	separator := "\n    "
	for i := range r.Results {
		out.WriteString(separator)
		if err := encoder.Encode(&r.Results[i]); err != nil {
			return err
		}
		out.Truncate(out.Len() - len("\n"))
		separator = ",\n    "
	}
	out.WriteString("\n  ]\n}\n")
	_, err := out.WriteTo(w)
	return err
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// The folders in a report that hold a run's inputs. A merged report may have both.
const (
	LocalInputsDir     = "inputs"
	InstalledInputsDir = "inputs-installed"
)

// InputsDirs lists those folders.
var InputsDirs = []string{LocalInputsDir, InstalledInputsDir}
