package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/draft"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

func initCommand() *cobra.Command {
	var out, from string
	command := &cobra.Command{
		Use:   "init [TYPE]",
		Short: "Write a commented profile to start from, or draft one from a repository",
		Long: "Write a commented profile to start from. It runs as it is, with a stand-in for your tool.\n" +
			"With --from, draft one from your tool's repository or chart instead; TYPE is then guessed if you leave it out.\n\n" +
			"TYPE is one of " + strings.Join(profile.Types(), ", ") + ".",
		Example:   "  kubeskew init controller\n  kubeskew init --from .\n  kubeskew run kubeskew.yaml --k8s 1.34",
		ValidArgs: profile.Types(),
		Args:      cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var content []byte
			toolType, next := strings.Join(args, ""), "Try it as it is, then follow its comments"
			switch {
			case from != "":
				content, err = draftProfile(cmd, draft.Options{From: from, To: filepath.Dir(out), Type: profile.Type(toolType)}, out)
				next = "Check each guess in it, build the tool, then"
			case len(args) == 0:
				err = errors.New("init needs --from DIR, or the type of your tool" + yamlfile.Suggest("", profile.Types()))
			default:
				content, err = profile.Starter(toolType)
			}
			if err != nil || content == nil {
				return err
			}
			if out == "-" {
				_, err := cmd.OutOrStdout().Write(content)
				return err
			}
			if err := writeNewProfile(out, content); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. %s:\n  kubeskew run %s --k8s 1.34\n", out, next, shellescape.Quote(out))
			return err
		},
	}
	command.Flags().StringVarP(&out, "out", "o", profile.DefaultFile, "the file to write, or - for standard output")
	command.Flags().StringVar(&from, "from", "", "the `folder` of a repository or a chart to draft the profile from")
	return command
}

// draftProfile tells any good news. It returns nil if there is nothing to test.
func draftProfile(cmd *cobra.Command, options draft.Options, out string) ([]byte, error) {
	drafted, err := draft.Profile(cmd.Context(), options)
	if err != nil {
		return nil, err
	}
	messages := cmd.OutOrStdout()
	if out == "-" {
		messages = cmd.ErrOrStderr()
	}
	if drafted.GoodNews != "" {
		fmt.Fprintln(messages, drafted.GoodNews)
	}
	if drafted.Text == nil {
		fmt.Fprintln(messages, "There is nothing to test, so no profile was written. If it gets rights from elsewhere, name its type:\n"+
			"  kubeskew init controller --from "+shellescape.Quote(options.From))
	}
	return drafted.Text, nil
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
