package inspect

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
)

// printCRDs gives a row to each version that embeds a part, and then the verdict.
func (r *Report) printCRDs(w io.Writer) {
	rows := display.NewTable("CRD", "k8s.io/api", "Fields of "+r.K8s+" that its schema does not take")
	var plain []string
	counts := map[Verdict]int{}
	for _, c := range r.CRDs {
		counts[c.Verdict]++
		if len(c.Parts) == 0 && c.Why == "" {
			plain = append(plain, c.Name+" "+c.Version)
			continue
		}
		rows.Add(cell(c.Name, c.Version), cell(c.libraryLines()...), wrapped(c.fieldLines()))
	}
	if len(rows.Rows) > 0 {
		fmt.Fprint(w, rows.Boxed())
	}
	if len(plain) > 0 {
		fmt.Fprintln(w, "No part of a pod, a Service or a claim found in:", cell(strings.Join(display.FirstOf(plain, namesShown), ", ")))
	}
	if counts[Fail]+counts[Warn] > 0 {
		fmt.Fprint(w, `
The server drops a pruned field from the custom resource, or refuses the resource if the client asks
for strict validation, as kubectl does. To mend it, raise k8s.io/api and generate the CRD again.
--json gives the full path of each field.
`)
	}
	fmt.Fprintf(w, "\nVerdict on the CRDs: %s (%d passed, %d failed, %d warned, %d inconclusive)\n",
		r.Verdict, counts[Pass], counts[Fail], counts[Warn], counts[Inconclusive])
}

func (c CRD) libraryLines() []string {
	seems := "can't tell"
	switch {
	case c.OldestAPI != "" && c.OldestAPI == c.NewestAPI:
		seems = "seems " + c.OldestAPI
	case c.OldestAPI != "" && c.NewestAPI != "":
		seems = "seems " + c.OldestAPI + " to " + c.NewestAPI
	case c.OldestAPI != "":
		seems = "seems " + c.OldestAPI + " or newer"
	case c.NewestAPI != "":
		seems = "seems " + c.NewestAPI + " or older"
	}
	if c.EnoughAPI == "" {
		return []string{seems}
	}
	return []string{seems, c.EnoughAPI + " is enough"}
}

func (c CRD) fieldLines() (lines []string) {
	if c.Why != "" {
		return []string{"can't tell: " + c.Why}
	}
	if len(c.Fields) == 0 {
		return []string{"none"}
	}
	var all grouped
	var places []string
	for _, field := range c.Fields {
		heading, entry := "pruned", field.shortName()
		if field.Value != "" {
			heading, entry = "refused", entry+"="+field.Value
		}
		all.add(heading+field.condition(), entry)
	}
	for _, heading := range all.headings {
		lines = append(lines, heading+": "+strings.Join(all.of(heading), ", "))
	}
	for _, part := range c.Parts {
		if slices.ContainsFunc(c.Fields, func(field CRDField) bool { return strings.HasPrefix(field.At, part.At+".") }) {
			places = append(places, strings.TrimSuffix(part.At, "[*]"))
		}
	}
	return append(lines, "in "+strings.Join(display.FirstOf(places, namesShown), ", "))
}
