package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/certificate"
	"github.com/kubeskew/kubeskew/framework/certificate/kit"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

func reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce FOLDER --binary FILE [--key PUB]",
		Short: "Repeat a certificate's run, and compare the results",
		Long: `Repeat the run of the certificate in FOLDER, with your own copy of the tool. It starts the commands
in the vendor's profile. The flags of run default to what the vendor used.

Exits with 0 if the results and the inputs are the same, even if the tool fails; with 1 if they
are not, or the certificate is not valid; and with 3 if not all could be compared.`,
		Example: "  kubeskew reproduce certificate --key vendor.pub --binary ./widget --k8s 1.33",
		Args:    cobra.ExactArgs(1),
	}
	flags := addRunFlags(cmd)
	keyFile := cmd.Flags().String("key", "", "the PEM `FILE` of the vendor's public key, to check the signature first")
	binaries := cmd.Flags().StringArray("binary", nil, "your copy of the tool's program, as a `FILE`; once for each, if it has several")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, folder, signed := cmd.Context(), args[0], cmd.Flags().Changed("key")
		certified, err := readCertificate(ctx, folder, *keyFile, signed)
		if err != nil {
			return err
		}
		if isWithin(flags.out, folder) {
			return errors.New("--out lies in the certificate, which a new file would void; name another folder")
		}
		if err := errors.Join(flags.adopt(certified), flags.validate()); err != nil {
			return err
		}
		dir, remove, err := process.TempDir("kubeskew-inputs-")
		if err != nil {
			return exitError{exitInconclusive, err}
		}
		defer remove()
		index, otherBuilds, err := kit.Unpack(folder, dir, *binaries)
		if err != nil {
			return errors.New(report.Printable(err.Error()))
		}
		if err := os.Setenv("PATH", filepath.Join(dir, kit.ProgramDir)+string(filepath.ListSeparator)+os.Getenv("PATH")); err != nil {
			return err
		}
		run, err := flags.plan(ctx, filepath.Join(dir, kit.ProfileFile), flags.set)
		if err != nil {
			return err
		}
		defer run.Release()
		run.Plan.Profile.Source = filepath.Join(folder, kit.Dir, kit.ProfileFile)
		// The current folder may be the certificate's, so a rerun goes beside the report.
		run.command = slices.Replace(run.command, 1, 3, "reproduce", folder, "--out", filepath.Join(flags.out, "..", report.RerunFolder))
		for _, binary := range *binaries {
			run.command = append(run.command, "--binary", binary)
		}
		runner, err := flags.runner(ctx, run.Plan.Profile.K8s)
		if err != nil {
			return err
		}
		repeated, err := runner.run(ctx, run, flags.out)
		if shown := showReport(cmd, repeated, err); err != nil {
			return shown
		}
		reproduction := report.Reproduction{
			Certified: certified, Repeated: repeated, Signed: signed, Withheld: index.Withheld,
			PackedScript: index.PackedScript(*binaries), OtherInputs: flags.otherInputs(certified, run, otherBuilds),
		}
		return exitFor(reproduction.Print(cmd.OutOrStdout(), wantsColour(cmd.OutOrStdout())))
	}
	return cmd
}

func readCertificate(ctx context.Context, folder, keyFile string, signed bool) (*result.Report, error) {
	if _, err := os.ReadDir(folder); err != nil {
		return nil, err
	}
	read := certificate.ReadUnsigned
	if signed {
		key, err := certificate.ReadPublicKey(keyFile)
		if err != nil {
			return nil, err
		}
		read = func(folder string) (certificate.Certificate, error) { return certificate.Verify(ctx, folder, key) }
	}
	c, err := read(folder)
	if err != nil {
		return nil, exitError{exitFail, errors.New(report.Printable(err.Error()))}
	}
	return c.Report, nil
}

func isWithin(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	rest, err := filepath.Rel(dir, path)
	return errors.Join(pathErr, dirErr, err) == nil && filepath.IsLocal(rest)
}

// adopt sets each flag that the user did not give to its value in the certified run. If the
// report has several back ends, only one is repeated.
func (f *runFlags) adopt(r *result.Report) (err error) {
	flags := f.cmd.Flags()
	asked := slices.DeleteFunc(slices.Clone(r.Clusters), func(c result.Cluster) bool {
		return flags.Changed("backend") && c.Backend != f.backend.name || flags.Changed("gates") && c.Gates != f.gates
	})
	if len(asked) == 0 {
		return errors.New("the certificate has no run on that --backend with those --gates")
	}
	first := asked[0]
	var versions []string
	for _, c := range asked {
		if c.Backend == first.Backend && c.Gates == first.Gates {
			versions = append(versions, cmp.Or(c.Asked, c.K8s))
		}
	}
	for name, value := range map[string]string{
		"backend": first.Backend, "gates": first.Gates, "k8s": strings.Join(versions, ","), "checks": r.Options.Checks,
		"strict": strconv.FormatBool(r.Options.Strict), "local": strconv.FormatBool(!first.Installed), "timeout": r.Options.Timeout, "settle": r.Options.Settle,
	} {
		if flag := flags.Lookup(name); !flag.Changed {
			// --k8s overrides the profile's versions only if it is marked as changed.
			flag.Changed = name == "k8s"
			if setErr := flag.Value.Set(value); setErr != nil {
				err = errors.Join(err, fmt.Errorf("the certificate's --%s: %w", name, setErr))
			}
		}
	}
	return err
}

// otherInputs names the inputs that differ from those of the certified run. Supplying a
// secret that the certificate withheld does not count.
func (f *runFlags) otherInputs(certified *result.Report, run *planned, otherBuilds []string) (inputs []string) {
	for _, name := range otherBuilds {
		inputs = append(inputs, "your "+name+" is not the build that was tested")
	}
	// kubeskew builds a pinned tool itself, and a later kubeskew may pin another release.
	if was, is := certified.Tool.Version, run.Tool.Version; was != is && len(otherBuilds) == 0 && was != "" && is != "" {
		inputs = append(inputs, "the tool was "+was+", and is "+is)
	}
	if f.strict != certified.Options.Strict {
		inputs = append(inputs, "--strict")
	}
	if was, _ := time.ParseDuration(certified.Options.Settle); f.settle < was {
		inputs = append(inputs, "a shorter --settle")
	}
	if f.cmd.Flags().Changed("local") && slices.ContainsFunc(certified.Clusters, func(c result.Cluster) bool { return c.Installed == f.local && c.Backend != apiserverBackend }) {
		inputs = append(inputs, "--local")
	}
	for _, setting := range f.set {
		name, _, _ := strings.Cut(setting, "=")
		if was := run.Plan.Profile.Defaults[name]; was != run.Plan.Profile.Vars[name] && !strings.Contains(was, secret.Marker) {
			inputs = append(inputs, "--set "+name)
		}
	}
	if len(f.fixtures) > 0 {
		inputs = append(inputs, "--fixtures")
	}
	return inputs
}
