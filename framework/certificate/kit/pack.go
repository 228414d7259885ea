package kit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
)

type packer struct {
	*Kit
	report *result.Report
	plan   *plan.Plan
	// found has the digest of each input as it is now.
	found []string
}

// Pack gathers the inputs of a report's run from the profile's folder, which by default is where the run found it.
// It fails if one is gone, or is no longer what the run had.
func Pack(ctx context.Context, r *result.Report, profileDir string) (*Kit, error) {
	loaded, release, err := load(r, profileDir)
	if err != nil {
		return nil, err
	}
	defer release()
	p := &packer{Kit: &Kit{files: map[string]string{}, moved: map[string]string{}}, report: r, plan: &plan.Plan{Build: plan.Build{Profile: loaded}}}
	p.plan.FindSecrets()
	if slices.ContainsFunc(r.Clusters, func(c result.Cluster) bool { return !c.Installed }) {
		p.addPrograms()
	}
	if err := errors.Join(p.addNamedFiles(), p.addProfile(ctx)); err != nil {
		return nil, err
	}
	for _, input := range slices.Concat(r.Tool.Artifacts, r.Inputs) {
		if p.holds(input) && !slices.Contains(p.found, input.Digest) {
			return nil, fmt.Errorf("%s (%s) is missing from %s, or has changed since the run", input.Name, input.Kind, loaded.Dir)
		}
	}
	p.noteScript()
	p.moved[loaded.Dir] = "."
	paths := newVendorPaths(p.moved)
	for _, name := range p.Files() {
		if p.files[name] = paths.Hide(p.plan.Redact(p.files[name])); strings.Contains(p.files[name], secret.Marker) {
			p.Withheld = append(p.Withheld, "the secrets in "+name)
		}
	}
	return p.Kit, nil
}

// holds says that the kit should contain this input unchanged.
func (p *packer) holds(input result.Artifact) bool {
	loaded := p.plan.Profile
	switch input.Kind {
	case "wrapper":
		return slices.ContainsFunc(loaded.Words(), func(word string) bool {
			return filepath.Base(word) == input.Name && strings.Contains(word, "/") && !profile.OfTheSystem.MatchString(word)
		})
	case "values":
		// The digest covers the values with their secrets, so a redacted copy cannot match it.
		return !strings.Contains(fmt.Sprint(string(loaded.Raw), loaded.Vars), secret.Marker)
	}
	return input.Kind == "file" || input.Kind == "manifests"
}

// load reads the report's copy of the profile, since that is the one that ran, as if it stood beside its files.
func load(r *result.Report, dir string) (loaded *profile.Loaded, release func(), err error) {
	var settings []string
	for i, word := range r.Options.Command {
		if i > 0 && r.Options.Command[i-1] == "--set" {
			settings = append(settings, word)
		}
	}
	set, err := profile.ParseSettings(settings)
	if err == nil {
		loaded, err = profile.Load(filepath.Join(r.Folder, r.Profile.File), set)
	}
	if err != nil {
		return nil, nil, err
	}
	release = func() {}
	if source, err := profile.Load(r.Profile.Source, nil); err == nil && source.BuiltIn && dir == "" {
		if dir, release, err = process.TempDir("kubeskew-profile-"); err != nil {
			return nil, nil, err
		}
		if err := source.Unpack(dir); err != nil {
			release()
			return nil, nil, err
		}
	} else if dir == "" {
		dir = filepath.Dir(r.Profile.Source)
	}
	loaded.Dir, err = filepath.Abs(dir)
	return loaded, release, err
}

// place makes a path relative to the profile's folder, and says whether it lies inside it.
func (p *packer) place(word string) (name string, inside bool) {
	name, err := filepath.Rel(p.plan.Profile.Dir, p.plan.Profile.Path(word))
	return name, err == nil && filepath.IsLocal(name)
}

func (p *packer) addPrograms() {
	loaded := p.plan.Profile
	isBuiltByUs := len(loaded.Command) > 0 && strings.HasPrefix(loaded.WithOwnVars(loaded.Command[0], func(string) bool { return true }), profile.GoToolPrefix)
	for _, a := range p.report.Tool.Artifacts {
		words := slices.DeleteFunc(loaded.Words(), func(word string) bool {
			info, err := os.Stat(loaded.Path(word))
			return filepath.Base(word) != a.Name || err == nil && info.IsDir() || err != nil && profile.OfTheSystem.MatchString(word) && !strings.Contains(word, "bin/")
		})
		isData := a.Kind == "file" && slices.ContainsFunc(words, func(word string) bool { return isOpaque(loaded.Path(word)) })
		// A program that a script gets as its argument is listed twice.
		if a.Kind != "binary" && !isData || isBuiltByUs && !isData || slices.Contains(p.found, a.Digest) {
			continue
		}
		program := Program{Name: a.Name, Digest: a.Digest}
		for _, word := range words {
			name, inside := p.place(word)
			if _, err := os.Stat(loaded.Path(word)); err != nil && word == a.Name {
				continue // it is on PATH
			} else if !inside {
				name = filepath.Join(ProgramDir, a.Name)
			} else if !slices.Contains(program.Paths, name) {
				program.Paths = append(program.Paths, name)
			}
			p.moved[word] = "./" + name
		}
		p.Programs, p.found = append(p.Programs, program), append(p.found, a.Digest)
	}
}

// noteScript finds the packed script that the run started. With no program behind it, it is the tool.
func (p *packer) noteScript() {
	if len(p.Programs) > 0 {
		return
	}
	for _, a := range p.report.Tool.Artifacts {
		for word, packed := range p.moved {
			if a.Kind != "wrapper" || filepath.Base(word) != a.Name {
				continue
			}
			if sum, _ := artifact.OfPath(p.plan.Profile.Path(word)); sum == a.Digest {
				p.Script = &Program{Name: a.Name, Digest: a.Digest, Paths: []string{filepath.Clean(packed)}}
			}
		}
	}
}

// isOpaque says that a file is no text, so that it cannot be searched for secrets.
func isOpaque(path string) bool {
	if _, err := artifact.SmallFiles(path); err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	data, err := os.ReadFile(path)
	return err == nil && (!utf8.Valid(data) || slices.Contains(data, 0))
}

func (p *packer) addNamedFiles() error {
	for i, word := range p.plan.Profile.NamedFiles() {
		if _, isProgram := p.moved[word]; isProgram {
			continue
		}
		path := p.plan.Profile.Path(word)
		name, inside := p.place(word)
		if !inside {
			name = filepath.Join("kubeskew-files", fmt.Sprint(i+1), filepath.Base(path))
		}
		p.moved[word] = "./" + name
		files, err := artifact.SmallFiles(path)
		if err != nil {
			p.Withheld = append(p.Withheld, fmt.Sprintf("%s, as %v", name, err))
			continue
		}
		sum, err := artifact.OfPath(path)
		for _, file := range files {
			if file != "." && strings.Contains("/"+file, "/.") || p.isGivenAsSecret(word) {
				p.Withheld = append(p.Withheld, filepath.Join(name, file)+", which may be secret")
			} else {
				err = errors.Join(err, p.addFile(filepath.Join(path, file), filepath.Join(name, file)))
			}
		}
		if p.found = append(p.found, sum); err != nil {
			return err
		}
	}
	return nil
}

// isGivenAsSecret goes by the name of the flag or the variable, as in --password-file=conf/pw.
func (p *packer) isGivenAsSecret(word string) bool {
	given := regexp.MustCompile(`(?i)(token|secret|pass|credential|creds|key|kubeconfig)[\w-]*[= ]` + regexp.QuoteMeta(word) + `(\s|$)`)
	return given.MatchString(strings.Join(p.plan.Profile.Arguments(), " "))
}

func (p *packer) addFile(path, name string) error {
	if isOpaque(path) {
		p.Withheld = append(p.Withheld, name+", which is not text")
		return nil
	}
	data, err := os.ReadFile(path)
	p.files[name] = p.plan.RedactFile(name, string(data))
	return err
}
