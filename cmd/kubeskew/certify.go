package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/certificate"
	"github.com/kubeskew/kubeskew/framework/certificate/kit"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

func certifyCommand() *cobra.Command {
	var vendorFile, keyFile, profileDir, out string
	cmd := &cobra.Command{
		Use:   "certify DIR --vendor FILE --key KEY --out FOLDER",
		Short: "Sign a report, as a folder that others can verify",
		Long: `Write a folder with the report in DIR, its profile and evidence, and a signed statement
that binds them to the tool's digest. It states the level on each version, whatever that is.

Run it where the run was made: it also packs the profile's rendered manifests and files, less
secrets, so that a customer can repeat the run.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			vendor, err := certificate.ReadVendor(vendorFile)
			if err != nil {
				return err
			}
			key, err := certificate.ReadPrivateKey(keyFile)
			if err != nil {
				return err
			}
			r, err := result.Read(args[0])
			if err != nil {
				return err
			}
			c := certificate.Certificate{Vendor: vendor, Issued: time.Now().UTC().Truncate(time.Second), Report: r}
			var unpacked error
			if c.Kit, unpacked = kit.Pack(cmd.Context(), r, profileDir); unpacked != nil && profileDir != "" {
				return fmt.Errorf("--profile-dir: %w", unpacked)
			}
			if err := c.Issue(cmd.Context(), out, key); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), c.Summary(r.Conformance()))
			if unpacked != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "Nobody will be able to repeat the run from this certificate: %s\nCertify in the folder where the run was started, or give --profile-dir.\n", report.Line(unpacked.Error()))
			} else {
				fmt.Fprintf(cmd.OutOrStdout(), "Read these before you publish it, in %s: %s\n", kit.Dir, report.Line(strings.Join(report.FirstOf(c.Kit.Files(), 20), ", ")))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "Signed and written to", out)
			return err
		},
	}
	cmd.Flags().StringVar(&vendorFile, "vendor", "", "a YAML `FILE` with vendor, product, version, url and contact")
	cmd.Flags().StringVar(&keyFile, "key", "", "the PEM `FILE` of a private key: Ed25519, ECDSA or RSA")
	cmd.Flags().StringVar(&profileDir, "profile-dir", "", "the `DIR` of the profile and its files (default: where the run found it)")
	cmd.Flags().StringVar(&out, "out", "", "the `FOLDER` to write, new or empty")
	for _, flag := range []string{"vendor", "key", "out"} {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
	return cmd
}
