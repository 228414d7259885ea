package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

func profilesCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:       "profiles [NAME]",
		Short:     "List the built-in profiles, or print one",
		Example:   "  kubeskew profiles\n  kubeskew profiles NAME --out my-profile",
		ValidArgs: profiles.Names(),
		Args:      cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 && out != "":
				return errors.New("--out needs the name of a profile")
			case len(args) == 0:
				return listProfiles(cmd.OutOrStdout())
			case !slices.Contains(profiles.Names(), args[0]):
				return fmt.Errorf("no built-in profile is called %q%s", args[0], yamlfile.Suggest(args[0], profiles.Names()))
			case out != "":
				folder, err := profiles.Folder(args[0])
				if err != nil {
					return err
				}
				return os.CopyFS(out, folder)
			}
			loaded, err := profile.Load(args[0], nil)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(loaded.Raw)
			}
			return err
		},
	}
	command.Flags().StringVarP(&out, "out", "o", "", "copy the profile and its files into this folder; nothing is overwritten")
	return command
}

func listProfiles(w io.Writer) error {
	table := display.NewTable("NAME", "TYPE", "NAMES FOR --set")
	for _, name := range profiles.Names() {
		loaded, err := profile.Load(name, nil)
		if err != nil {
			return err
		}
		variables := slices.Sorted(maps.Keys(loaded.Vars))
		for i, variable := range variables {
			if loaded.Vars[variable] == "" {
				variables[i] += " (no default)"
			}
		}
		table.Add(name, string(loaded.Type), strings.Join(variables, ", "))
	}
	_, err := io.WriteString(w, table.Columns(2))
	return err
}
