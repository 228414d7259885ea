package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

// encode writes one entry a line, so that a diff shows what changed.
func encode(data catalogue.Data) ([]byte, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, `{"inputs":%q,"newestLibrary":%d`, data.Inputs, data.NewestLibrary)
	err := errors.Join(
		encodeList(&text, "servers", data.Servers),
		encodeList(&text, "checks", data.Checks),
		encodeList(&text, "fields", data.Fields),
		encodeList(&text, "removed", data.Removed),
	)
	text.WriteString("}\n")
	return text.Bytes(), err
}

func encodeList[T any](text *bytes.Buffer, name string, entries []T) error {
	lines := make([]string, len(entries))
	for i, entry := range entries {
		line, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		lines[i] = string(line)
	}
	fmt.Fprintf(text, ",\n%q:[\n%s\n]", name, strings.Join(lines, ",\n"))
	return nil
}

// A share is how many of some leaf paths came back from a server.
type share struct{ covered, all int }

func (s share) percent() float64 { return 100 * float64(s.covered) / float64(s.all) }

func shareOf(fields []catalogue.Field, counts func(catalogue.Field) bool) (s share) {
	for _, field := range fields {
		if field.Leaf && !field.Unmeasured && counts(field) {
			s.all++
			if field.Check != "" {
				s.covered++
			}
		}
	}
	return s
}

func inNewestPodSpec(field catalogue.Field) bool { return field.Kind == "" && field.Until == 0 }

func isEphemeral(field catalogue.Field) bool {
	return strings.Contains(field.Path, ".ephemeralContainer")
}

func isNew(field catalogue.Field) bool { return field.Library != "" && !isEphemeral(field) }

func inCreatablePodSpec(field catalogue.Field) bool {
	return inNewestPodSpec(field) && !isEphemeral(field)
}

func printCoverage(w io.Writer, data catalogue.Data) {
	for _, row := range []struct {
		title  string
		counts func(catalogue.Field) bool
	}{
		{fmt.Sprintf("pod spec on 1.%d, without ephemeral containers", clusters.NewestMinor), inCreatablePodSpec},
		{fmt.Sprintf("pod spec on 1.%d, with them", clusters.NewestMinor), inNewestPodSpec},
		{"other specs", func(f catalogue.Field) bool { return f.Kind != "" && !f.InStatus() }},
		{"added to a spec since v0.17, without ephemeral containers", func(f catalogue.Field) bool { return isNew(f) && !f.InStatus() }},
		{"added to a status since v0.17, without ephemeral containers", func(f catalogue.Field) bool { return isNew(f) && f.InStatus() }},
	} {
		s := shareOf(data.Fields, row.counts)
		fmt.Fprintf(w, "%s: %d of %d leaf paths, %.1f%%\n", row.title, s.covered, s.all, s.percent())
	}
}
