package main

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

// newestLibrary may be ahead of the newest server, since a library can be read before its server can be had.
const newestLibrary = max(38, clusters.NewestMinor)

// A library is one minor of k8s.io/api, as read from its source.
type library struct {
	minor    int
	fields   fieldSchema
	removals []declaredRemoval
}

func libraryName(minor int) string { return fmt.Sprintf("v0.%d", minor) }

func readLibraries(ctx context.Context) (libraries []library, err error) {
	for minor := catalogue.OldestLibrary; minor <= newestLibrary; minor++ {
		l := library{minor: minor}
		err := withModule(ctx, "k8s.io/api", minor, func(api fs.FS) error {
			return withModule(ctx, "k8s.io/apimachinery", minor, func(machinery fs.FS) (err error) {
				if l.fields, err = newSource(api, machinery).fields(); err == nil {
					l.removals, err = readRemovals(api, ".")
				}
				return err
			})
		})
		if err != nil {
			return nil, fmt.Errorf("library %s: %w", libraryName(minor), err)
		}
		libraries = append(libraries, l)
	}
	// These two hold the API groups that k8s.io/api does not.
	newest := &libraries[len(libraries)-1]
	for _, module := range []string{"k8s.io/apiextensions-apiserver", "k8s.io/kube-aggregator"} {
		err := withModule(ctx, module, clusters.NewestMinor, func(files fs.FS) error {
			removals, err := readRemovals(files, "pkg/apis")
			newest.removals = append(newest.removals, removals...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return libraries, nil
}

// withModule opens a module's first release of a minor, in Go's module cache, for the length of use.
func withModule(ctx context.Context, module string, minor int, use func(fs.FS) error) error {
	release := fmt.Sprintf("%s@v0.%d.0", module, minor)
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", release)
	// Outside our module, so that go.sum stays as it is.
	cmd.Dir, cmd.Env = os.TempDir(), append(os.Environ(), "GOTOOLCHAIN=local")
	output, err := cmd.Output()
	// The command fails for a module that asks for a newer Go, but has fetched and verified its archive by then.
	var downloaded struct{ Zip, Sum string }
	if err := errors.Join(err, json.Unmarshal(output, &downloaded)); downloaded.Sum == "" {
		return fmt.Errorf("go mod download %s: %w\n%s", release, err, output)
	}
	archive, err := zip.OpenReader(downloaded.Zip)
	if err != nil {
		return err
	}
	files, err := fs.Sub(archive, release)
	if err == nil {
		err = use(files)
	}
	return errors.Join(err, archive.Close())
}

// librariesKnowing gives the range of libraries that know all of some fields.
func librariesKnowing(libraries []library, keys ...fieldKey) (span catalogue.Libraries, found bool) {
	knowing := slices.Clone(libraries)
	for _, key := range keys {
		knowing = slices.DeleteFunc(knowing, func(l library) bool { return !l.fields.has(key) })
	}
	if len(knowing) == 0 {
		return span, false
	}
	if first := knowing[0].minor; first != libraries[0].minor {
		span.Library = libraryName(first)
	}
	if last := knowing[len(knowing)-1].minor; last != libraries[len(libraries)-1].minor {
		span.LastLibrary = libraryName(last)
	}
	return span, true
}
