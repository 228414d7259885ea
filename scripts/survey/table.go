package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

const tableStart, tableEnd = "<!-- make survey writes this table -->\n", "<!-- end of the table -->\n"

// A row has no report if the release could not be had.
type row struct {
	release release
	want    expectation
	report  *result.Report
}

func table(rows []row) string {
	text := "| Profile | Release | `k8s.io/api` | Servers | Verdict | Results | What it shows |\n" + strings.Repeat("| --- ", 7) + "|\n"
	for _, r := range rows {
		cells := []string{"`" + r.release.Profile + "`", r.release.Version, "", "", "not run", "", "No registry supplied it"}
		if r.report != nil {
			copy(cells[2:], []string{cmp.Or(r.report.Tool.Library, "not told"), r.want.K8s, string(r.report.Verdict), tally(r.report.Counts()), r.want.Summary})
		}
		text += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return text
}

func tally(counts result.Counts) string {
	var parts []string
	for _, count := range []struct {
		number  int
		outcome result.Outcome
	}{{counts.Pass, result.Pass}, {counts.Fail, result.Fail}, {counts.Warn, result.Warn}, {counts.Inconclusive, result.Inconclusive}} {
		if count.number > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.number, count.outcome))
		}
	}
	return strings.Join(parts, ", ")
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
