package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/framework/outputdir"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

func reportCommand() *cobra.Command {
	var format, out string
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Render a saved report again, in any format",
		Long:  "Render the report.json in DIR again. It needs no cluster, and exits with 0 whatever the verdict.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := result.Read(args[0])
			if err != nil {
				return err
			}
			stdout := cmd.OutOrStdout()
			if format == report.TerminalFormat {
				return printTerminal(cmd, r, out)
			}
			if out != "" {
				text, err := report.RenderFor(out, r, format)
				if err != nil {
					return err
				}
				return writeRendering(out, text, r, format)
			}
			text, err := report.Render(r, format)
			if err != nil {
				return err
			}
			_, err = stdout.Write(text)
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", report.TerminalFormat, "one of "+strings.Join(report.Formats(), ", "))
	cmd.Flags().StringVar(&out, "out", "", "the `FILE` to write (default: standard output)")
	addVerboseFlag(cmd)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

// printTerminal writes to the file out, if one is named.
func printTerminal(cmd *cobra.Command, r *result.Report, out string) error {
	style := styleOf(cmd)
	if out == "" {
		report.Terminal(cmd.OutOrStdout(), r, style)
		return nil
	}
	var text bytes.Buffer
	report.Terminal(&text, r, report.Style{Verbose: style.Verbose})
	return writeRendering(out, text.Bytes(), r, report.TerminalFormat)
}

// writeRendering replaces only what an earlier report --out wrote, or the report's own file of that format.
func writeRendering(path string, text []byte, r *result.Report, format string) error {
	listDir := r.Folder
	isOwnFile := filepath.Base(path) == report.FileName(format) && outputdir.SameFile(filepath.Dir(path), r.Folder)
	if !isOwnFile || !outputdir.HasList(r.Folder) {
		// A list beside the file would litter the user's repository.
		cache, err := binaries.CacheDir()
		if err != nil {
			return err
		}
		listDir = filepath.Join(cache, "renderings")
	}
	if err := outputdir.WriteFile(path, text, listDir); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return nil
}
