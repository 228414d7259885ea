// Package report renders a result.Report for people and for CI systems.
package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kubeskew/kubeskew/framework/result"
)

type format struct {
	name string
	// file is the format's name in a report's folder, if it is saved there.
	file   string
	render func(*view, io.Writer) error
}

// TerminalFormat is the name of what Terminal prints.
const TerminalFormat = "terminal"

// formats ends with report.json, which Save therefore replaces last.
var formats = []format{
	{TerminalFormat, "", func(v *view, w io.Writer) error {
		_, err := io.WriteString(w, v.terminal(false))
		return err
	}},
	{"html", "report.html", (*view).html},
	{"markdown", "report.md", (*view).markdown},
	{"junit", "junit.xml", (*view).junit},
	{"badge", "badge.svg", (*view).badge},
	{"github", "", (*view).github},
	{"baseline", "", (*view).baseline},
	{"json", result.FileName, (*view).Encode},
}

// Formats lists the names that Render takes.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Render gives a finished report in one format.
func Render(r *result.Report, name string) ([]byte, error) {
	for _, f := range formats {
		if f.name == name {
			var out bytes.Buffer
			err := f.render(newView(r), &out)
			return out.Bytes(), err
		}
	}
	return nil, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(Formats(), ", "))
}

// Save writes a finished report to dir in every format that has a file. It
// replaces none until all are written, so a full disk leaves an earlier report whole.
func Save(dir string, r *result.Report) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	v := newView(r)
	v.evidenceIn = dir
	drafts := make([]string, len(formats))
	var writers errgroup.Group
	for i, f := range formats {
		if f.file != "" {
			writers.Go(func() (err error) {
				drafts[i], err = writeDraft(filepath.Join(dir, f.file), func(w io.Writer) error { return f.render(v, w) })
				return err
			})
		}
	}
	err := writers.Wait()
	for i, draft := range drafts {
		if draft != "" {
			err = settle(draft, filepath.Join(dir, formats[i].file), err)
		}
	}
	if err != nil {
		return fmt.Errorf("saving the report: %w", err)
	}
	return nil
}
