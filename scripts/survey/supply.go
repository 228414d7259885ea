package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kubeskew/kubeskew/clusters/gobuild"
	"github.com/kubeskew/kubeskew/clusters/process"
)

var errNotSupplied = errors.New("no registry supplies it")

// supply gives the flags with which the release's profile finds it. What is in dir already is used as it is.
func (r release) supply(ctx context.Context, dir string) (flags []string, err error) {
	program := filepath.Join(dir, "bin", cmp.Or(r.Program, r.Profile))
	number := strings.TrimPrefix(r.Version, "v")
	switch {
	case r.Module != "":
		return r.fromModule(ctx, program)
	case r.Conda != "":
		conda := []string{"micromamba", "create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix", dir, r.Conda + "=" + number}
		return set("binary", program), install(ctx, program, append(conda, r.With...))
	case r.NPM != "":
		npm := []string{"npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", dir, r.NPM + "@" + number}
		return set("src", dir), install(ctx, filepath.Join(dir, "node_modules", r.NPM), append(npm, r.With...))
	}
	return nil, nil // the profile pins it
}

func set(variable, value string) []string { return []string{"--set", variable + "=" + value} }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// install runs a package manager's command, unless what it would make is there.
func install(ctx context.Context, made string, command []string) error {
	if exists(made) {
		return nil
	}
	_, err := output(ctx, exec.Command(command[0], command[1:]...))
	return err
}

func (r release) fromModule(ctx context.Context, program string) (flags []string, err error) {
	flags = set("binary", program)
	if exists(program) && !r.Source {
		return flags, nil
	}
	source, err := r.download(ctx)
	if err == nil && !exists(program) {
		err = r.build(ctx, source, program)
	}
	if r.Source {
		flags = append(flags, set("src", source)...)
	}
	return flags, err
}

func (r release) download(ctx context.Context) (source string, err error) {
	cmd := r.goCommand(os.TempDir(), "mod", "download", "-json", r.Module+"@"+r.Version)
	text, err := output(ctx, cmd)
	var module struct{ Dir, Error string }
	if err := errors.Join(err, json.Unmarshal(text, &module)); err != nil {
		return "", fmt.Errorf("%w: %s (%w)", errNotSupplied, module.Error, err)
	}
	return module.Dir, nil
}

// build uses the release's own go.mod, and with it the libraries that its makers shipped.
func (r release) build(ctx context.Context, source, program string) error {
	log.Printf("%s: building", r.name())
	scratch, remove, err := process.TempDir("kubeskew-survey-")
	if err != nil {
		return err
	}
	defer remove()
	goMod, err := os.ReadFile(filepath.Join(source, "go.mod"))
	if err != nil {
		return err
	}
	if goMod, err = withPublishedSubmodules(goMod, r.Module, r.Version); err != nil {
		return err
	}
	file := filepath.Join(scratch, "go.mod")
	if err := os.WriteFile(file, goMod, 0o644); err != nil {
		return err
	}
	// Each release has libraries of its own, and runs for a minute. Optimising would double the time to compile them.
	_, err = output(ctx, r.goCommand(source, gobuild.Arguments("", "-gcflags=all=-dwarf=false -N -l", "-mod=mod", "-modfile="+file, "-o", program, "./"+r.Package)...))
	return err
}

// withPublishedSubmodules drops each replacement by a folder, since a module's archive lacks the modules inside it.
func withPublishedSubmodules(goMod []byte, module, version string) ([]byte, error) {
	file, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil {
		return nil, err
	}
	for _, replacement := range file.Replace {
		if old := replacement.Old; replacement.New.Version == "" && strings.HasPrefix(old.Path, module+"/") {
			if err := errors.Join(file.DropReplace(old.Path, old.Version), file.AddRequire(old.Path, version)); err != nil {
				return nil, err
			}
		}
	}
	file.Cleanup()
	return file.Format()
}

func (r release) goCommand(dir string, arguments ...string) *exec.Cmd {
	cmd := exec.Command("go", arguments...)
	cmd.Dir, cmd.Env = dir, gobuild.Environment("GOFLAGS=")
	if r.Go != "" {
		cmd.Env = append(cmd.Env, "GOTOOLCHAIN="+r.Go)
	}
	return cmd
}

func output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var out, complaints bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &complaints
	if err := process.Run(ctx, cmd); err != nil {
		return out.Bytes(), fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, complaints.Bytes())
	}
	return out.Bytes(), nil
}
