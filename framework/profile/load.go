package profile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Loaded is a valid profile, with the values of --set in its Vars.
type Loaded struct {
	Profile
	// Source is the file or built-in name, as the user gave it.
	Source string
	// Dir is the absolute folder of the profile. A built-in one has none until Unpack.
	Dir     string
	Raw     []byte
	BuiltIn bool
	// Defaults are the variables as the file has them.
	Defaults map[string]string

	document yamlfile.Document
}

// Load reads a profile from a file, a folder or the built-in ones.
func Load(fileOrBuiltIn string, set map[string]string) (*Loaded, error) {
	loaded, err := find(fileOrBuiltIn)
	if err != nil {
		return nil, err
	}
	if err := loaded.parse(set); err != nil {
		return nil, err
	}
	return loaded, nil
}

// WithText reads another text as if it stood in this profile's place.
func (l *Loaded) WithText(raw []byte) (*Loaded, error) {
	other := &Loaded{Source: l.Source, Dir: l.Dir, Raw: raw, BuiltIn: l.BuiltIn}
	return other, other.parse(nil)
}

// ParseSettings reads the values of --set.
func ParseSettings(settings []string) (map[string]string, error) {
	values := map[string]string{}
	for _, setting := range settings {
		name, value, found := strings.Cut(setting, "=")
		if !found || name == "" {
			return nil, fmt.Errorf("%q sets nothing: write NAME=VALUE", setting)
		}
		values[name] = value
	}
	return values, nil
}

// find lets a built-in name win over a file, which is often the tool's own binary.
func find(source string) (*Loaded, error) {
	if slices.Contains(profiles.Names(), source) {
		return readBuiltIn(source)
	}
	file := source
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = fileIn(file)
	}
	raw, err := yamlfile.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		if strings.ContainsAny(file, "./") {
			return nil, fmt.Errorf("there is no profile at %s; `kubeskew init TYPE` writes one", file)
		}
		return nil, fmt.Errorf("%q is neither a file nor a built-in profile%s", source, yamlfile.Suggest(source, profiles.Names()))
	}
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	return &Loaded{Source: file, Dir: dir, Raw: raw}, err
}

// DefaultFile is the name that `kubeskew init` gives a profile.
const DefaultFile = "kubeskew.yaml"

// fileIn takes profile.yaml, as a built-in profile or a report names it, or else DefaultFile.
func fileIn(dir string) string {
	file := filepath.Join(dir, profiles.File)
	if _, err := os.Stat(file); err == nil {
		return file
	}
	return filepath.Join(dir, DefaultFile)
}

func readBuiltIn(name string) (*Loaded, error) {
	folder, err := profiles.Folder(name)
	if err != nil {
		return nil, err
	}
	raw, err := fs.ReadFile(folder, profiles.File)
	return &Loaded{Source: name, Raw: raw, BuiltIn: true}, err
}

func (l *Loaded) parse(set map[string]string) (err error) {
	if l.document, err = yamlfile.ParseOne(l.Source, l.Raw); err != nil {
		return err
	}
	if err := l.document.Decode(&l.Profile); err != nil {
		return err
	}
	l.Defaults = maps.Clone(l.Vars)
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if _, declared := l.Vars[name]; !declared {
			advice := cmp.Or(yamlfile.Suggest(name, slices.Sorted(maps.Keys(l.Vars))), "; add it there, and use it as ${"+name+"}")
			return l.document.Errorf(yamlfile.Place{"vars"}, "--set %s: the profile has no such name under vars%s", name, advice)
		}
		if l.Vars[name], err = anchored(set[name]); err != nil {
			return err
		}
	}
	if err := l.validate(); err != nil {
		return err
	}
	if l.Webhook != nil && l.Webhook.Port != 0 && !slices.Contains(l.FixedPorts, l.Webhook.Port) {
		l.FixedPorts = append(l.FixedPorts, l.Webhook.Port)
	}
	return nil
}

// anchored makes a path from the command line absolute, since the profile's
// own paths start at its folder.
func anchored(value string) (string, error) {
	first, _, hasSlash := strings.Cut(value, "/")
	_, missing := os.Stat(value)
	isRelativePath := first == "." || first == ".." || hasSlash && first != "" && missing == nil
	if !isRelativePath {
		return value, nil
	}
	here, err := os.Getwd()
	return filepath.Join(strings.ReplaceAll(here, "$", "$$"), value), err
}

// Unpack writes a built-in profile's folder into dir, which becomes its Dir.
// It does nothing for a profile from a file.
func (l *Loaded) Unpack(dir string) error {
	if !l.BuiltIn {
		return nil
	}
	folder, err := profiles.Folder(l.Source)
	if err != nil {
		return err
	}
	if l.Dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	return os.CopyFS(dir, folder)
}

// Variables gives the profile's own variables, for the caller to add the built-in ones to.
func (l *Loaded) Variables() Vars {
	vars := Vars{}
	for name, value := range l.Vars {
		vars[name] = value
	}
	return vars
}

// PortNames lists the variables that need a free port: "port", then each "port.NAME".
func (l *Loaded) PortNames() []string {
	names := map[string]bool{"port": true}
	for name := range l.Stubs {
		names["port."+name] = true
	}
	for name := range mentioned(l.Profile) {
		if strings.HasPrefix(name, "port.") {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
