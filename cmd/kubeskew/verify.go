package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/certificate"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A verification is what the customer asks of a certificate.
type verification struct {
	folder string
	key    certificate.Key
	build  *certificate.Build
	demand certificate.Demand
}

func verifyCommand() *cobra.Command {
	var keyFile, binary, image, conformant, kinds string
	var rules uint16
	cmd := &cobra.Command{
		Use:   "verify FOLDER --key PUB [--binary FILE | --image DIGEST]",
		Short: "Check a certificate, offline",
		Long: `Check the signature and every digest, and work the levels out again from the results.

Exits with 0 if the certificate is valid, whatever levels it states, and with 1 if it is not.
Add --conformant to demand the level too, --kinds to demand that kinds were tested, and
--rules to refuse a run that was made under earlier rules.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			// An unset variable in a script must not turn a check off.
			for _, name := range []string{"binary", "image", "conformant", "kinds"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty", name)
				}
			}
			v := verification{folder: args[0], demand: certificate.Demand{Rules: result.Rules(rules)}}
			if _, err := os.ReadDir(v.folder); err != nil {
				return err
			}
			if v.key, err = certificate.ReadPublicKey(keyFile); err != nil {
				return err
			}
			if v.demand.Conformant, err = optionalVersions("--conformant", conformant); err != nil {
				return err
			}
			v.demand.Kinds = strings.Fields(strings.ReplaceAll(kinds, ",", " "))
			if kinds != "" && len(v.demand.Kinds) == 0 {
				return errors.New("--kinds names no kind")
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
				return exitError{code: exitFail, cause: errors.New(display.Printable(err.Error()))}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "", "the PEM `FILE` of the vendor's public key")
	cmd.Flags().StringVar(&binary, "binary", "", "a `FILE` that must be the build that was tested")
	cmd.Flags().StringVar(&image, "image", "", "the `DIGEST` of an image that must be the build that was tested")
	cmd.Flags().StringVar(&conformant, "conformant", "", "fail unless conformant on all these `VERSIONS`, such as 1.30-1.34")
	cmd.Flags().StringVar(&kinds, "kinds", "", "fail unless all these `KINDS` were tested, such as Deployment,Pod")
	cmd.Flags().Uint16Var(&rules, "rules", 0, "fail unless the run was made under this `VERSION` of the rules, or a later one")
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
		if !c.SawRun(*v.build, levels) {
			build = "Your copy has the digest of a file that the profile names. That it ran is the vendor's word: kubeskew started another program."
		}
	}
	if c.BindsOnlyAWrapper(levels) {
		build = "The digests cover only a wrapper and its files, not what that runs."
	}
	fmt.Fprintln(w, c.Summary(levels))
	if err := c.Meets(v.demand, levels); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "The signature and all files are valid. The tool is %s.\n%s\n%s\n",
		report.LevelsInBrief(c.Report, levels), rulesOf(c), build)
	return err
}

func rulesOf(c certificate.Certificate) string {
	text := fmt.Sprintf("The certificate was issued under rules %d.", c.Report.Rules)
	if c.Report.Rules < result.CurrentRules {
		text += fmt.Sprintf(" Rules %[1]d ask for more: to demand them, add --rules %[1]d.", result.CurrentRules)
	}
	return text
}
