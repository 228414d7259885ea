package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/certificate"
	"github.com/kubeskew/kubeskew/framework/report"
)

// A verification is what the customer asks of a certificate.
type verification struct {
	folder     string
	key        certificate.Key
	build      *certificate.Build
	conformant []string
}

func verifyCommand() *cobra.Command {
	var keyFile, binary, image, conformant string
	cmd := &cobra.Command{
		Use:   "verify FOLDER --key PUB [--binary FILE | --image DIGEST]",
		Short: "Check a certificate, offline",
		Long: `Check the signature and every digest, and work the levels out again from the results.

Exits with 0 if the certificate is valid, whatever levels it states, and with 1 if it is not.
Add --conformant to demand the level too.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			// An unset variable in a script must not turn a check off.
			for _, name := range []string{"binary", "image", "conformant"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty", name)
				}
			}
			v := verification{folder: args[0]}
			if _, err := os.ReadDir(v.folder); err != nil {
				return err
			}
			if v.key, err = certificate.ReadPublicKey(keyFile); err != nil {
				return err
			}
			if v.conformant, err = optionalVersions("--conformant", conformant); err != nil {
				return err
			}
			if binary != "" {
				v.build, err = certificate.Binary(binary)
			} else if image != "" {
				v.build, err = certificate.Image(image)
			}
			if err != nil {
				return err
			}
			if err := v.run(cmd.Context(), cmd.OutOrStdout()); err != nil {
				return exitError{code: exitFail, cause: errors.New(report.Printable(err.Error()))}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "", "the PEM `FILE` of the vendor's public key")
	cmd.Flags().StringVar(&binary, "binary", "", "a `FILE` that must be the build that was tested")
	cmd.Flags().StringVar(&image, "image", "", "the `DIGEST` of an image that must be the build that was tested")
	cmd.Flags().StringVar(&conformant, "conformant", "", "fail unless conformant on all these `VERSIONS`, such as 1.30-1.34")
	cmd.MarkFlagsMutuallyExclusive("binary", "image")
	cobra.CheckErr(cmd.MarkFlagRequired("key"))
	return cmd
}

func (v verification) run(ctx context.Context, w io.Writer) error {
	c, err := certificate.Verify(ctx, v.folder, v.key)
	if err != nil {
		return err
	}
	levels, build := c.Report.Conformance(), "Give --binary or --image to check your own copy of the tool."
	if v.build != nil {
		if levels, err = c.LevelsOf(*v.build); err != nil {
			return err
		}
		build = "Your copy of the tool is the build that was tested."
	}
	if c.BindsOnlyAWrapper(levels) {
		build = "The digests cover only a wrapper and its files, not what that runs."
	}
	fmt.Fprintln(w, c.Summary(levels))
	if err := certificate.RequireConformant(levels, v.conformant); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "The signature and all files are valid. The tool is %s.\n%s\n", report.LevelsInBrief(c.Report, levels), build)
	return err
}
