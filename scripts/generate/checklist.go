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

Written by ` + "`make generate`" + `; [checks.md](checks.md) explains it. Headline checks are in bold.
*Library* is the first k8s.io/api that knows all of a check, *Stored* the first server that stores it as it ships, and *Gated* the first that does with a feature gate.

| Check | What must be kept | Kinds | Library | Stored | Gated |
| --- | --- | --- | --- | --- | --- |
`

// checkList is the manual's table of checks. measured is in the order of fixtures.Checks.
func checkList(measured []catalogue.Check) []byte {
	page := bytes.NewBufferString(checkListHead)
	for i, check := range fixtures.Checks() {
		entry, id, title := measured[i], "`"+check.ID+"`", check.Title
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
		fmt.Fprintf(page, "| %s | %s | %s | %s | %s | %s |\n", id, title, kindNames(check), library,
			minorRange(entry.Since, entry.Until), minorRange(entry.GatedSince, entry.Until))
	}
	return page.Bytes()
}

func kindNames(check *fixtures.Check) string {
	kinds := kindsOf(check)
	if reflect.DeepEqual(kinds, fixtures.Workloads()) {
		return "all workloads"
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
