package main

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

const checkListHead = `# The preserve checks

This page is generated. [Checks and fields](checks.md) explains it.

*Library* is the first k8s.io/api that knows all of a check. *Server* is the first Kubernetes that stores it by default and, in brackets, the first that does with a feature gate. The checks in bold are always shown in the terminal.
`

// checkList is the manual's tables of checks, one for each set of kinds. measured is in the order of fixtures.Checks.
func checkList(measured []catalogue.Check) []byte {
	var headings []string
	rows := map[string]string{}
	for i, check := range fixtures.Checks() {
		heading := kindNames(check)
		if rows[heading] == "" {
			headings = append(headings, heading)
		}
		rows[heading] += checkRow(check, measured[i])
	}
	page := bytes.NewBufferString(checkListHead)
	for _, heading := range headings {
		fmt.Fprintf(page, "\n## %s\n\n| Check | What must be kept | Library | Server |\n| --- | --- | --- | --- |\n%s", heading, rows[heading])
	}
	return page.Bytes()
}

func checkRow(check *fixtures.Check, entry catalogue.Check) string {
	id, title := "`"+check.ID+"`", check.Title
	if check.Headline {
		id = "**" + id + "**"
	}
	if check.Privileged {
		title += " (privileged)"
	}
	library := cmp.Or(entry.Library, libraryName(catalogue.OldestLibrary))
	if entry.LastLibrary != "" {
		library += " to " + entry.LastLibrary
	}
	server := minorRange(entry.Since, entry.Until)
	if gated := minorRange(entry.GatedSince, entry.Until); gated != "" {
		server = strings.TrimSpace(server + " (" + gated + ")")
	}
	return fmt.Sprintf("| %s | %s | %s | %s |\n", id, title, library, server)
}

func kindNames(check *fixtures.Check) string {
	kinds := kindsOf(check)
	if reflect.DeepEqual(kinds, fixtures.Workloads()) {
		return "All workloads"
	}
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return strings.Join(names, ", ")
}

func minorRange(first, last int) string {
	switch {
	case first == 0:
		return ""
	case last == 0:
		return fmt.Sprintf("1.%d", first)
	default:
		return fmt.Sprintf("1.%d to 1.%d", first, last)
	}
}
