package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/certificate"
	"github.com/kubeskew/kubeskew/framework/certificate/bundle"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

func reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce FOLDER --binary FILE [--key PUB]",
		Short: "Repeat a certificate's run, and compare the results",
		Long: `Repeat the run of the certificate in FOLDER, with your own copy of the tool. If that takes anything
else, such as a script or helm, it lists that and asks first. The flags of run default to what
the vendor used, except --backend.

Exits with 0 if the results and the inputs are the same, even if the tool fails; with 1 if they
are not, or the certificate is not valid; and with 3 if not all could be compared.`,
		Example: "  kubeskew reproduce certificate --key vendor.pub --binary ./widget --k8s 1.33",
		Args:    cobra.ExactArgs(1),
	}
	flags := addRunFlags(cmd)
	keyFile := cmd.Flags().String("key", "", "the PEM `FILE` of the vendor's public key, to check the signature first")
	binaries := cmd.Flags().StringArray("binary", nil, "your copy of the tool's program, as a `FILE`; once for each, if it has several")
	cmd.Flags().Bool(consentFlag, false, "run the vendor's scripts and other commands without asking")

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
		inputs, err := bundle.Unpack(folder, flags.installs(), dir, *binaries)
		if err != nil {
			return errors.New(display.Printable(err.Error()))
		}
		run, err := flags.planRepetition(inputs, signed)
		if err != nil {
			return err
		}
		defer run.Release()
		// The current folder may be the certificate's, so a rerun goes beside the report.
		rerunFolder := filepath.Join(flags.out, "..", report.RerunFolder)
		run.command = slices.Replace(flags.rerunCommand(folder, flags.set), 1, 3, "reproduce", folder, "--out", rerunFolder)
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
			Certified: certified, Repeated: repeated, Signed: signed, Withheld: inputs.Withheld,
			PackedScript: inputs.PackedScript, OtherInputs: flags.otherInputs(certified, run, inputs),
		}
		return exitFor(reproduction.Print(cmd.OutOrStdout(), wantsColour(cmd.OutOrStdout())))
	}
	return cmd
}

// planRepetition plans the run of a certificate's inputs. Planning may run helm, so it gets consent first.
func (f *runFlags) planRepetition(inputs *bundle.Unpacked, signed bool) (*planned, error) {
	own, err := profile.ParseSettings(f.set)
	if err != nil {
		return nil, err
	}
	values := inputs.Settings()
	maps.Copy(values, own)
	source := inputs.Path(inputs.Profile)
	loaded, err := profile.Load(source, values)
	if err != nil {
		return nil, err
	}
	if err := askConsent(f.cmd, inputs.Foreign(loaded, f.installs()), signed); err != nil {
		return nil, err
	}

	if err := os.Setenv("PATH", inputs.ProgramDir()+string(filepath.ListSeparator)+os.Getenv("PATH")); err != nil {
		return nil, err
	}
	var settings []string
	for name, value := range values {
		settings = append(settings, name+"="+value)
	}
	repeated := *f
	repeated.fixtures = slices.Concat(inputs.FixtureFiles(), f.fixtures)
	run, err := repeated.plan(f.cmd.Context(), source, settings)
	if err != nil {
		return nil, err
	}
	run.Plan.Profile.Source, run.Plan.CleanEnvironment = inputs.Source, true
	return run, nil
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
		return nil, exitError{exitFail, errors.New(display.Printable(err.Error()))}
	}
	return c.Report, nil
}

func isWithin(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	rest, err := filepath.Rel(dir, path)
	return errors.Join(pathErr, dirErr, err) == nil && filepath.IsLocal(rest)
}

// adopt sets each flag that the user did not give to its value in the certified run. The back end
// is never adopted, as it may start containers or use the customer's cluster.
func (f *runFlags) adopt(r *result.Report) (err error) {
	flags := f.cmd.Flags()
	asked := slices.DeleteFunc(slices.Clone(r.Clusters), func(c result.Cluster) bool {
		return c.Backend != f.backend.name || flags.Changed("gates") && c.Gates != f.gates
	})
	if len(asked) == 0 {
		var runs []string
		for _, c := range r.Clusters {
			runs = append(runs, display.Line("--backend "+c.Backend+" --gates "+c.Gates))
		}
		slices.Sort(runs)
		return fmt.Errorf("the certificate has no run on that --backend with those --gates; choose %s", strings.Join(slices.Compact(runs), ", or "))
	}
	first := asked[0]
	var versions []string
	for _, c := range asked {
		if c.Gates == first.Gates {
			versions = append(versions, cmp.Or(c.Asked, c.K8s))
		}
	}
	for name, value := range map[string]string{
		"gates": first.Gates, "k8s": strings.Join(versions, ","), "checks": r.Options.Checks,
		"strict": strconv.FormatBool(r.Options.Strict), "local": strconv.FormatBool(!first.Installed), "timeout": r.Options.Timeout, "settle": r.Options.Settle,
		"watch": r.Options.WatchTime().String(), "kinds": strings.Join(r.Options.Kinds, ","),
	} {
		if flag := flags.Lookup(name); !flag.Changed {
			// These override the profile's keys only if they are marked as changed.
			flag.Changed = name == "k8s" || name == "watch"
			if setErr := flag.Value.Set(value); setErr != nil {
				err = errors.Join(err, fmt.Errorf("the certificate's --%s: %w", name, setErr))
			}
		}
	}
	return err
}

// otherInputs names the inputs that differ from those of the certified run. Supplying a
// secret that the certificate withheld does not count.
func (f *runFlags) otherInputs(certified *result.Report, run *planned, unpacked *bundle.Unpacked) (inputs []string) {
	otherBuilds := unpacked.OtherBuilds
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
	watchApplied := slices.ContainsFunc(certified.Clusters, func(c result.Cluster) bool { return c.WatchApplies })
	if watchApplied && f.watch < certified.Options.WatchTime() {
		inputs = append(inputs, "a shorter --watch")
	}
	if f.cmd.Flags().Changed("local") && slices.ContainsFunc(certified.Clusters, func(c result.Cluster) bool { return c.Installed == f.local && c.Backend != apiserverBackend }) {
		inputs = append(inputs, "--local")
	}
	for _, setting := range f.set {
		name, _, _ := strings.Cut(setting, "=")
		was, wasSet := unpacked.Settings()[name]
		if !wasSet {
			was = run.Plan.Profile.Defaults[name]
		}
		if was != run.Plan.Profile.Vars[name] && !strings.Contains(was, secret.Marker) && !unpacked.LacksFileOf(name) {
			inputs = append(inputs, "--set "+name)
		}
	}
	if len(f.fixtures) > 0 {
		inputs = append(inputs, "--fixtures")
	}
	return inputs
}
