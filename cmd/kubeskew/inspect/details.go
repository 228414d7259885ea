package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
)

// details has a section for each program and CRD, and for what was left out.
func (r *Report) details() (sections [][]string) {
	for _, tool := range r.Tools {
		sections = append(sections, section(tool.heading(), r.toolDetails(tool)))
	}
	var plain, skipped []string
	for _, c := range r.CRDs {
		if len(c.Parts) == 0 && c.Why == "" {
			plain = append(plain, c.Name+" "+c.Version)
		} else {
			sections = append(sections, section(fmt.Sprintf("CRD %s %s: %s", c.Name, c.Version, c.Verdict), c.details()))
		}
	}
	for _, api := range r.RemovedAPIs {
		sections = append(sections, section(api.advice(), api.Objects))
	}
	for _, s := range r.Skipped {
		skipped = append(skipped, s.String())
	}
	sections = append(sections,
		section("CRDs with no part of a pod, a Service or a claim:", []string{list(plain)}),
		section("Not searched, as they have no pod template:", []string{list(r.NotSearched)}),
		section("Skipped:", skipped))
	if r.Applications > 0 {
		sections = append(sections, []string{fmt.Sprint("Workloads with no role and no webhook, whose images were not read: ", r.Applications)})
	}
	return sections
}

// section is empty if its paragraphs are.
func section(heading string, paragraphs []string) (lines []string) {
	for _, text := range paragraphs {
		lines = append(lines, paragraph("  ", text)...)
	}
	if lines == nil {
		return nil
	}
	return append(paragraph("", heading), lines...)
}

func (t Tool) heading() string {
	origin := t.Target + " " + t.Binary + " " + t.Platform
	if t.AddOn == "" {
		return origin
	}
	return t.AddOn + ": " + origin
}

func (r *Report) toolDetails(tool Tool) (lines []string) {
	if len(tool.Containers) > 0 {
		lines = append(lines, "runs in: "+strings.Join(tool.Containers, "; "))
	}
	if tool.NamedBy != "" {
		lines = append(lines, "named by "+tool.NamedBy+", which may run other programs too, or instead")
	}
	lines = append(lines, tool.libraryDetails())
	return slices.Concat(lines, r.fieldDetails(tool.Fields), accessDetails(tool.Access), []string{"next: " + tool.NextStep})
}

func (t Tool) libraryDetails() string {
	switch {
	case t.Why != "":
		return "can't tell: " + t.Why
	case t.API == "":
		return "library: it does not use k8s.io/api"
	}
	text := "library: k8s.io/api " + t.API
	if t.APIReplacement != "" {
		text += " (if " + t.APIReplacement + ", which replaces it, is numbered like it)"
	}
	if t.ControllerRuntime != "" {
		text += ", controller-runtime " + t.ControllerRuntime
	}
	if t.EnoughAPI != "" {
		text += "; " + t.EnoughAPI + " is enough"
	}
	return text
}

// fieldDetails gives a line to each field in use, and one to each sort of the rest.
func (r *Report) fieldDetails(fields []Field) []string {
	var all grouped[string]
	for _, field := range fields {
		switch {
		case field.urgency() == inUse:
			all.add(fmt.Sprintf("IN USE, %s: %s in", field.Effect, field.name()), field.Exposed...)
		case field.urgency() == harmless:
		case field.AlreadyStored:
			all.add(fmt.Sprintf("%s, already in %s:", field.Effect, r.From), field.name())
		default:
			all.add(string(field.Effect)+field.condition()+":", field.name())
		}
	}
	return linesOf(all)
}

func linesOf(all grouped[string]) (lines []string) {
	for _, heading := range all.headings {
		lines = append(lines, heading+" "+list(all.entries[heading]))
	}
	return lines
}

// accessDetails gives a line to the verbs that are allowed on the same kinds.
func accessDetails(may access.Access) (lines []string) {
	var kinds, verbs grouped[string]
	for _, grant := range may.Grants {
		object := strings.TrimSpace(grant.Kind + " " + grant.Name)
		if grant.Namespace != "" {
			object += " in " + grant.Namespace
		}
		kinds.add(grant.How, object)
	}
	for _, how := range kinds.headings {
		verbs.add(list(kinds.entries[how]), how)
	}
	for _, on := range verbs.headings {
		lines = append(lines, "access: "+list(verbs.entries[on])+" on "+on)
	}
	for _, gap := range may.Gaps {
		lines = append(lines, "access unknown: "+gap)
	}
	return lines
}

func (c CRD) details() []string {
	if c.Why != "" {
		return []string{"can't tell: " + c.Why}
	}
	var all grouped[string]
	for _, field := range c.Fields {
		effect := "pruned"
		if field.Value != "" {
			effect = "refused"
		}
		all.add(effect+field.condition()+":", field.name())
	}
	for _, part := range c.Parts {
		if slices.ContainsFunc(c.Fields, func(field CRDField) bool { return strings.HasPrefix(field.At, part.At+".") }) {
			all.add("in", strings.TrimSuffix(part.At, "[*]"))
		}
	}
	return append([]string{c.libraryDetails()}, linesOf(all)...)
}

func (c CRD) libraryDetails() string {
	text := "library: can't tell"
	switch {
	case c.OldestAPI != "" && c.OldestAPI == c.NewestAPI:
		text = "library: seems " + c.OldestAPI
	case c.OldestAPI != "" && c.NewestAPI != "":
		text = "library: seems " + c.OldestAPI + " to " + c.NewestAPI
	case c.OldestAPI != "":
		text = "library: seems " + c.OldestAPI + " or newer"
	case c.NewestAPI != "":
		text = "library: seems " + c.NewestAPI + " or older"
	}
	if c.EnoughAPI != "" {
		text += "; " + c.EnoughAPI + " is enough"
	}
	return text
}
