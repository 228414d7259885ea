package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/display"
)

func fieldsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fields",
		Short: "List the fields, with the library that knows each and the servers that store it",
		Example: `  kubeskew fields --path sleep
  kubeskew fields --library v0.28 --k8s 1.30   # what a tool built on v0.28 can lose on 1.30`,
		Args: cobra.NoArgs,
	}
	var filter fieldFilter
	cmd.Flags().StringVar(&filter.k8s, "k8s", "", "only fields that one of these `VERSIONS` stores, with or without gates")
	cmd.Flags().StringVar(&filter.library, "library", "", "only fields that this `VERSION` of k8s.io/api lacks, such as v0.28")
	cmd.Flags().StringVar(&filter.path, "path", "", "only fields with this `TEXT` in their kind and path; * stands for any characters")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		fields, err := filter.apply(catalogue.Fields())
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(listFields(fields, filter.caveat()))
		}
		return printFields(cmd.OutOrStdout(), fields, filter.caveat())
	}
	return cmd
}

type fieldFilter struct{ k8s, library, path string }

var libraryVersion = regexp.MustCompile(`^v?0\.(\d{1,3})(\.\d+)?$`)

func (f fieldFilter) apply(fields []catalogue.Field) ([]catalogue.Field, error) {
	if f.k8s != "" {
		versions, err := clusters.ParseVersions(f.k8s)
		if err != nil {
			return nil, fmt.Errorf("--k8s: %w", err)
		}
		fields = slices.DeleteFunc(fields, func(field catalogue.Field) bool {
			return !slices.ContainsFunc(versions, func(v clusters.Version) bool { return field.ExistsOn(v.Minor) })
		})
	}
	if f.library != "" {
		match := libraryVersion.FindStringSubmatch(f.library)
		if match == nil {
			return nil, fmt.Errorf("--library: %q is not a version of k8s.io/api; that of Kubernetes 1.28 is v0.28", f.library)
		}
		minor, _ := strconv.Atoi(match[1])
		if minor < catalogue.OldestLibrary {
			return nil, fmt.Errorf("--library: the catalogue starts at v0.%d", catalogue.OldestLibrary)
		}
		fields = slices.DeleteFunc(fields, func(field catalogue.Field) bool { return field.KnownTo(minor) })
	}
	pattern := "*" + strings.ToLower(f.path) + "*"
	return slices.DeleteFunc(fields, func(field catalogue.Field) bool {
		return !fieldpath.Glob(pattern, strings.ToLower(fieldName(field)))
	}), nil
}

// caveat says what is not known of the newest version that was asked for.
func (f fieldFilter) caveat() string {
	// No versions, or bad ones, which apply reports, need no caveat.
	versions, _ := clusters.ParseVersions(f.k8s)
	newest := 0
	for _, version := range versions {
		newest = max(newest, version.Minor)
	}
	return catalogue.Caveat(newest)
}

func fieldName(field catalogue.Field) string {
	name := strings.TrimSpace(field.Kind + " " + field.Path)
	if field.Value != "" {
		name += ": " + field.Value
	}
	return name
}

// fieldListing is the output of `fields --json`.
type fieldListing struct {
	CatalogueVersion string        `json:"catalogueVersion"`
	Caveat           string        `json:"caveat,omitempty"`
	Fields           []listedField `json:"fields"`
}

type listedField struct {
	Kind        string   `json:"kind,omitempty"`
	Path        string   `json:"path"`
	Value       string   `json:"value,omitempty"`
	Leaf        bool     `json:"leaf"`
	ListKeys    []string `json:"listKeys,omitempty"`
	Library     string   `json:"library"`
	LastLibrary string   `json:"lastLibrary,omitempty"`
	Since       string   `json:"since,omitempty"`
	GatedSince  string   `json:"gatedSince,omitempty"`
	Until       string   `json:"until,omitempty"`
	Gates       []string `json:"gates,omitempty"`
	Check       string   `json:"check,omitempty"`
	LeftOut     string   `json:"leftOut,omitempty"`
	Unmeasured  bool     `json:"unmeasured,omitempty"`
}

func listField(field catalogue.Field) listedField {
	version := func(minor int) string {
		if minor == 0 {
			return ""
		}
		return clusters.Version{Minor: minor}.String()
	}
	return listedField{
		Kind: field.Kind, Path: field.Path, Value: field.Value, Leaf: field.Leaf, ListKeys: field.ListKeys,
		Library: cmp.Or(field.Library, fmt.Sprintf("v0.%d", catalogue.OldestLibrary)), LastLibrary: field.LastLibrary,
		Since: version(field.Since), GatedSince: version(field.GatedSince), Until: version(field.Until),
		Gates: field.Gates, Check: field.Check, LeftOut: field.LeftOut, Unmeasured: field.Unmeasured,
	}
}

func listFields(fields []catalogue.Field, caveat string) fieldListing {
	listing := fieldListing{CatalogueVersion: catalogue.Version(), Caveat: caveat, Fields: make([]listedField, len(fields))}
	for i, field := range fields {
		listing.Fields[i] = listField(field)
	}
	return listing
}

func printFields(w io.Writer, fields []catalogue.Field, caveat string) error {
	table := display.NewTable("LIBRARY", "STORED", "GATED", "FIELD")
	for _, field := range fields {
		listed := listField(field)
		if field.Unmeasured {
			listed.Since += "?"
		}
		table.Add(versionSpan(listed.Library, listed.LastLibrary), versionSpan(listed.Since, listed.Until),
			versionSpan(listed.GatedSince, listed.Until), fieldName(field)+"  ("+fieldNotes(field)+")")
	}
	text := fmt.Sprintf("%d of %d fields in catalogue %s\n", len(fields), len(catalogue.Fields()), catalogue.Version())
	if len(fields) > 0 {
		text = table.Columns(2) + text
	}
	if caveat != "" {
		text += caveat + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

func versionSpan(first, last string) string {
	if first == "" || last == "" {
		return cmp.Or(first, "-")
	}
	return first + "-" + last
}

func fieldNotes(field catalogue.Field) string {
	notes := cmp.Or(field.Check, "not checked: "+field.LeftOut)
	if len(field.Gates) > 0 {
		notes += "; gate " + strings.Join(field.Gates, ", ")
	}
	if len(field.ListKeys) > 0 {
		notes += "; keyed by " + strings.Join(field.ListKeys, ", ")
	}
	return notes
}
