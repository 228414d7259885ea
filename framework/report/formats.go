// Package report renders a result.Report for people and for CI systems.
package report

import (
	"bytes"
	"cmp"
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

var formats = []format{
	{TerminalFormat, "", func(v *view, w io.Writer) error {
		_, err := io.WriteString(w, v.terminal(Style{}))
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
func Render(r *result.Report, name string) ([]byte, error) { return newView(r).render(name) }

// RenderFor is Render for a text that will be saved as file. A page's links then lead from there to the report's folder.
func RenderFor(file string, r *result.Report, name string) ([]byte, error) {
	from, fromErr := filepath.Abs(filepath.Dir(file))
	to, toErr := filepath.Abs(r.Folder)
	way, wayErr := filepath.Rel(from, to)
	if err := cmp.Or(fromErr, toErr, wayErr); err != nil {
		return nil, err
	}
	v := newView(r)
	v.linkPrefix = filepath.ToSlash(way)
	return v.render(name)
}

func (v *view) render(name string) ([]byte, error) {
	for _, f := range formats {
		if f.name == name {
			var out bytes.Buffer
			err := f.render(v, &out)
			return out.Bytes(), err
		}
	}
	return nil, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(Formats(), ", "))
}

// FileName is a format's name in a report's folder, or "" if it is not saved there.
func FileName(format string) string {
	for _, f := range formats {
		if f.name == format {
			return f.file
		}
	}
	return ""
}

// FileNames lists the files that Save writes.
func FileNames() []string {
	var names []string
	for _, f := range formats {
		if f.file != "" {
			names = append(names, f.file)
		}
	}
	return names
}

// Save writes a finished report in every format that has a file. It overwrites what is in
// the way, so dir is a draft of package outputdir and never the user's own folder.
func Save(dir string, r *result.Report) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	v := newView(r)
	v.evidenceIn = dir
	var writers errgroup.Group
	for _, f := range formats {
		if f.file != "" {
			writers.Go(func() error { return f.save(dir, v) })
		}
	}
	if err := writers.Wait(); err != nil {
		return fmt.Errorf("saving the report: %w", err)
	}
	return nil
}

func (f format) save(dir string, v *view) error {
	var text bytes.Buffer
	if err := f.render(v, &text); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, f.file), text.Bytes(), 0o644)
}
