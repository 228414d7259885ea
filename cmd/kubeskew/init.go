package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/profile/yamlfile"
)

func initCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "init TYPE",
		Short: "Write a commented profile to start from",
		Long: "Write a commented profile to start from. It runs as it is, with a stand-in for your tool.\n\n" +
			"TYPE is one of " + strings.Join(profile.Types(), ", ") + ".",
		Example:   "  kubeskew init controller\n  kubeskew run kubeskew.yaml --k8s 1.34",
		ValidArgs: profile.Types(),
		Args:      cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("init needs the type of your tool" + yamlfile.Suggest("", profile.Types()))
			}
			starter, err := profile.Starter(args[0])
			if err != nil {
				return err
			}
			if out == "-" {
				_, err := cmd.OutOrStdout().Write(starter)
				return err
			}
			if err := writeNewProfile(out, starter); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Try it as it is, then follow its comments:\n  kubeskew run %s --k8s 1.34\n", out, shellescape.Quote(out))
			return err
		},
	}
	command.Flags().StringVarP(&out, "out", "o", "kubeskew.yaml", "the file to write, or - for standard output")
	return command
}

func writeNewProfile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file with --out", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
