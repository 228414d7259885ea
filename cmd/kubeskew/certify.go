package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/certificate"
	"github.com/kubeskew/kubeskew/framework/certificate/bundle"
	"github.com/kubeskew/kubeskew/framework/result"
)

func certifyCommand() *cobra.Command {
	var vendorFile, keyFile, out string
	var withhold []string
	cmd := &cobra.Command{
		Use:   "certify DIR --vendor FILE --key KEY --out FOLDER",
		Short: "Sign a report, as a folder that others can verify",
		Long: `Write a folder with the report in DIR, its profile and evidence, and a signed statement
that binds them to the tool's digest. It states the level on each version, whatever that is.

It packs the files that the run used, byte for byte, so that a customer can repeat the run.
It refuses if one of them has a secret. Logs are left out.`,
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
			if c.Inputs, err = bundle.Pack(r, withhold); err != nil {
				return err
			}
			if err := c.Issue(cmd.Context(), out, key); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), c.Summary(r.Conformance()))
			if c.Inputs.Missing != "" {
				fmt.Fprintln(cmd.ErrOrStderr(), "Nobody will be able to repeat the run from this certificate:", c.Inputs.Missing)
			} else {
				fmt.Fprintln(cmd.OutOrStdout(), "Read its inputs before you publish it: no scanner knows every secret.")
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "Signed and written to", out)
			return err
		},
	}
	cmd.Flags().StringVar(&vendorFile, "vendor", "", "a YAML `FILE` with vendor, product, version, url and contact")
	cmd.Flags().StringVar(&keyFile, "key", "", "the PEM `FILE` of a private key: Ed25519, ECDSA or RSA")
	cmd.Flags().StringArrayVar(&withhold, "withhold", nil, "leave out this `FILE`, in which the run found a secret")
	cmd.Flags().StringVar(&out, "out", "", "the `FOLDER` to write, new or empty")
	for _, flag := range []string{"vendor", "key", "out"} {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
	return cmd
}
