package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// Packed is the inputs of a report, fit to publish.
type Packed struct {
	// Programs are those that the customer brings.
	Programs []Program
	// Missing says why nobody can repeat the run. It is empty if they can.
	Missing string

	reportDir string
	// indexes are by the name of their folder.
	indexes map[string]Index
}

const waysOut = `A certificate is public. For each file, do one of these:
  - put a made-up value there that contains "` + secret.MadeUp + `", and run again;
  - if it is no secret, end its line with the comment "# ` + secret.MadeUp + `", and run again;
  - in the profile, write ${NAME} there, and run again with --set NAME=VALUE;
  - add --withhold FILE, to leave the whole file out. A customer may then be unable to repeat the run`

// Pack checks the inputs that a run saved. It refuses each file with a secret, unless that is to be withheld.
func Pack(r *result.Report, withhold []string) (*Packed, error) {
	p := &Packed{reportDir: r.Folder, indexes: map[string]Index{}}
	var refused, withheld []string
	for _, dir := range result.InputsDirs {
		index, err := readIndex(filepath.Join(r.Folder, dir))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, found := range index.Secrets {
			if !slices.ContainsFunc(withhold, func(file string) bool { return filepath.Clean(file) == found.File }) {
				refused = append(refused, display.Line(fmt.Sprintf("%s:%d has a secret", found.File, found.Line)))
			}
			if found.Place == index.Profile {
				p.Missing = "its profile is withheld"
			}
			withheld = append(withheld, found.File)
			index.Withheld = append(index.Withheld, found.Place+", which has a secret")
		}
		index.Secrets = nil
		p.indexes[dir] = index
		p.Programs = append(p.Programs, index.Programs...)
	}
	for _, file := range withhold {
		if !slices.Contains(withheld, filepath.Clean(file)) {
			refused = append(refused, display.Line("--withhold "+file+": the run found no secret in a file of that name"))
		}
	}
	if len(refused) > 0 {
		return nil, errors.New(strings.Join(refused, "\n") + "\n" + waysOut)
	}

	samples := slices.DeleteFunc(slices.Clone(r.Inputs), func(a result.Artifact) bool { return a.Kind != "samples" })
	switch {
	case len(p.indexes) == 0:
		p.Missing = "the run did not save its inputs; run it again with this kubeskew"
	case len(samples) > 1:
		p.Missing = "the merged runs had different samples or --fixtures"
	}
	return p, nil
}

// Write copies the inputs into a certificate's folder, if the run can be repeated.
func (p *Packed) Write(certificate string) error {
	if p.Missing != "" {
		return nil
	}
	if err := report.CopyInputs(certificate, p.reportDir); err != nil {
		return err
	}
	for dir, index := range p.indexes {
		if err := index.write(filepath.Join(certificate, dir)); err != nil {
			return err
		}
	}
	return nil
}

// ReplaceProfile puts a changed profile among a report's inputs, unless it has a secret.
func ReplaceProfile(reportDir string, p *profile.Loaded, secrets *secret.Set) error {
	for _, name := range result.InputsDirs {
		dir := filepath.Join(reportDir, name)
		index, err := readIndex(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		index.Secrets = slices.DeleteFunc(index.Secrets, func(s Secret) bool { return s.Place == index.Profile })
		path := filepath.Join(dir, index.Profile)
		if line := secrets.FirstLine(string(p.Raw)); line > 0 {
			index.Secrets = append(index.Secrets, Secret{File: filepath.Clean(p.Source), Line: line, Place: index.Profile})
			err = os.RemoveAll(path)
		} else {
			err = writeFile(path, p.Raw)
		}
		if err := errors.Join(err, index.write(dir)); err != nil {
			return err
		}
	}
	return nil
}
