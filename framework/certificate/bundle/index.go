// Package bundle holds the inputs of a run, byte for byte, so that a customer can repeat it.
// A run saves them in its report, certify packs them, and reproduce unpacks them.
package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
)

// The user's files keep their places in a bundle, so ours have a prefix.
const (
	indexFile = "kubeskew-inputs.json"
	// programDir has a link to each of the customer's programs, and goes on PATH.
	programDir = "kubeskew-bin"
	// earlierProfile is the profile of a bundle whose index names none.
	earlierProfile = "kubeskew-profile.yaml"
)

// An Index says how to run a bundle, and what it lacks. A place is a path within the bundle.
type Index struct {
	// Profile is the profile's place.
	Profile string `json:"profile,omitempty"`
	// Vars are the values of --set, with stand-ins for secrets. PathVars are those that name a place.
	Vars     map[string]string `json:"vars,omitempty"`
	PathVars map[string]string `json:"pathVars,omitempty"`
	// AbsolutePaths has the place of each one that the profile spells out.
	AbsolutePaths map[string]string `json:"absolutePaths,omitempty"`
	// Fixtures are the places of the files that --fixtures gave.
	Fixtures []string `json:"fixtures,omitempty"`

	Programs []Program `json:"programs,omitempty"`
	// Script is what the run started, if it needs no program. The bundle holds it, but a customer may bring their own copy.
	Script *Program `json:"script,omitempty"`
	// Withheld names the files that were left out, each with the reason.
	Withheld []string `json:"withheld,omitempty"`
	// Secrets are in files that the run did not save. A certificate's index has none.
	Secrets []Secret `json:"secrets,omitempty"`
}

// A Program is one that the customer brings.
type Program struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Paths are the places where the profile looks for it, besides PATH.
	Paths []string `json:"paths,omitempty"`
}

// A Secret says where one is. File is the user's own path.
type Secret struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Place string `json:"place"`
}

func dirFor(installed bool) string {
	if installed {
		return result.InstalledInputsDir
	}
	return result.LocalInputsDir
}

func readIndex(dir string) (Index, error) {
	var index Index
	path := filepath.Join(dir, indexFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return index, err
	}
	if err := json.Unmarshal(text, &index); err != nil {
		return index, fmt.Errorf("%s: %w", path, err)
	}
	index.Profile = cmp.Or(index.Profile, earlierProfile)
	for _, place := range index.places() {
		if !filepath.IsLocal(place) {
			return index, fmt.Errorf("%s: %q lies outside the folder", path, place)
		}
	}
	return index, nil
}

func (i Index) places() []string {
	places := append([]string{i.Profile}, i.Fixtures...)
	places = slices.AppendSeq(places, maps.Values(i.PathVars))
	return slices.AppendSeq(places, maps.Values(i.AbsolutePaths))
}

func (i Index) write(dir string) error {
	text, err := json.MarshalIndent(i, "", "  ")
	return errors.Join(err, writeFile(filepath.Join(dir, indexFile), append(text, '\n')))
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
