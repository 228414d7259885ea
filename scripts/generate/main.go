// Command generate measures the catalogue: it gives every check to the real
// API server of each supported minor, and reads the sources of k8s.io/api.
// Run it from the root of the repository.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/kubeskew/kubeskew/clusters/binaries"
)

const catalogueFile = "fixtures/catalogue/catalogue.json"

func main() {
	log.SetFlags(0)
	check := flag.Bool("check", false, "write nothing, and fail if the catalogue is not what the servers say")
	flag.Parse()
	if err := run(*check); err != nil {
		log.Fatal(err)
	}
}

func run(check bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	current, err := os.ReadFile(catalogueFile)
	if err != nil {
		return fmt.Errorf("run this from the root of the repository: %w", err)
	}
	cacheDir, err := binaries.CacheDir()
	if err != nil {
		return err
	}
	store := binaries.NewStore(os.Getenv("KUBESKEW_ASSETS"), cacheDir)
	store.UseMirror(os.Getenv("KUBESKEW_ENVTEST_MIRROR"))

	libraries, err := readLibraries(ctx)
	if err != nil {
		return err
	}
	measurements, err := measureAll(ctx, store)
	if err != nil {
		return err
	}
	data, problems := assemble(measurements, libraries)
	problems = errors.Join(problems, proveGates(ctx, store, measurements))
	text, err := encode(data)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	printCoverage(os.Stdout, data)

	switch {
	case !check:
		err = os.WriteFile(catalogueFile, text, 0o644)
	case !bytes.Equal(text, current):
		err = fmt.Errorf("%s is stale; run make generate", catalogueFile)
	}
	return errors.Join(problems, err)
}
