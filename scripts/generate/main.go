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

const (
	catalogueFile = "fixtures/catalogue/catalogue.json"
	checkListFile = "docs/check-list.md"
)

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

	if _, err := os.Stat(catalogueFile); err != nil {
		return fmt.Errorf("run this from the root of the repository: %w", err)
	}
	store, err := binaries.OpenStore("")
	if err != nil {
		return err
	}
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

	save := write
	if check {
		save = compare
	}
	return errors.Join(problems, save(catalogueFile, text), save(checkListFile, checkList(data.Checks)))
}

func write(file string, text []byte) error { return os.WriteFile(file, text, 0o644) }

func compare(file string, text []byte) error {
	current, err := os.ReadFile(file)
	if err == nil && !bytes.Equal(current, text) {
		return fmt.Errorf("%s is stale; run make generate", file)
	}
	return err
}
