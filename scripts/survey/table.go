package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

const tableStart, tableEnd = "<!-- make survey writes this table -->\n", "<!-- end of the table -->\n"

// A row has no report if the release could not be had.
type row struct {
	release release
	report  *result.Report
}

// table puts the releases that fail first, and otherwise goes by the tool's name.
func table(rows []row) string {
	var failing, others []string
	for _, r := range slices.SortedStableFunc(slices.Values(rows), byTool) {
		line := "| " + strings.Join(r.cells(), " | ") + " |\n"
		if r.report != nil && r.report.Verdict == result.Fail {
			failing = append(failing, line)
		} else {
			others = append(others, line)
		}
	}
	heading := "| Tool | Release | Profile | What it loses | Fails on | Tested on |\n" + strings.Repeat("| --- ", 6) + "|\n"
	return heading + strings.Join(append(failing, others...), "")
}

func byTool(a, b row) int {
	return cmp.Compare(strings.ToLower(a.release.Tool), strings.ToLower(b.release.Tool))
}

func (r row) cells() []string {
	names := []string{r.release.Tool, r.release.Version, "`" + r.release.Profile + "`"}
	if r.report == nil {
		return append(names, "Not run: no registry supplied it", "", "")
	}
	var failed, tested []string
	for _, found := range r.report.Results {
		tested = append(tested, found.K8s)
		if found.Outcome == result.Fail {
			failed = append(failed, found.K8s)
		}
	}
	return append(names, r.release.Loses, cmp.Or(report.VersionRanges(failed), "none"), report.VersionRanges(tested))
}

func rewriteTable(file string, rows []row) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(text), tableStart)
	_, after, found := strings.Cut(rest, tableEnd)
	if !found {
		return fmt.Errorf("%s has no place for the table", file)
	}
	return os.WriteFile(file, []byte(before+tableStart+table(rows)+tableEnd+after), 0o644)
}
