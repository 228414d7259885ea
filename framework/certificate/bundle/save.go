package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// maxFileBytes bounds one input, and what a chart's archive unpacks to.
const maxFileBytes = 32 << 20

// Inputs are what a run is about to use.
type Inputs struct {
	Build     *plan.Build
	Artifacts []result.Artifact
	// Sources has the files that were read for each path in setup, install and samples.
	Sources map[string][]string
	// Fixtures are the files of --fixtures from which an object was taken.
	Fixtures []string
	Secrets  *secret.Set
}

// An input is a file of the user's.
type input struct {
	path    string
	tree    *tree
	content []byte
	// whyNot is set if it is not saved.
	whyNot string
}

func (f input) place() string { return f.tree.placeOf(f.path) }

type saver struct {
	Inputs
	profile *profile.Loaded
	layout  *layout
	files   []input
	// programs has the files of each program that the customer brings.
	programs map[result.Artifact][]input
}

// Save copies the inputs into a report's folder. It leaves out each file that has a secret, and notes where that is.
func (in Inputs) Save(reportDir string) error {
	p := in.Build.Profile
	s := &saver{Inputs: in, profile: p, layout: newLayout(p), programs: map[result.Artifact][]input{}}
	profileFile := input{path: filepath.Join(p.Dir, filepath.Base(p.Source)), tree: s.layout.main, content: p.Raw}
	if p.BuiltIn {
		profileFile.path = filepath.Join(p.Dir, profiles.File)
	}
	s.files = []input{profileFile}
	s.addNamedFiles()
	for _, written := range slices.Sorted(maps.Keys(in.Sources)) {
		for _, path := range in.Sources[written] {
			s.add(s.layout.treeFor(written), path)
		}
	}
	fixtures, err := s.addFixtures()
	if err != nil {
		return err
	}

	index := Index{Profile: profileFile.place(), Fixtures: fixtures}
	s.indexVariables(&index)
	s.indexPrograms(&index)
	dir := filepath.Join(reportDir, dirFor(in.Build.Installed))
	for _, file := range s.files {
		switch line := in.Secrets.FirstLine(searchable(file)); {
		case file.whyNot != "":
			index.Withheld = append(index.Withheld, file.place()+", "+file.whyNot)
		case line > 0:
			index.Secrets = append(index.Secrets, Secret{File: s.nameForUser(file), Line: line, Place: file.place()})
		default:
			if err := writeFile(filepath.Join(dir, file.place()), file.content); err != nil {
				return err
			}
		}
	}
	return index.write(dir)
}

func (s *saver) add(t *tree, path string) {
	path = filepath.Clean(path)
	content, err := read(path)
	isThere := slices.ContainsFunc(s.files, func(f input) bool { return f.path == path && f.tree == t })
	// What kustomize cloned is gone already, and it will clone it again.
	if isThere || errors.Is(err, fs.ErrNotExist) {
		return
	}
	file := input{path: path, tree: t, content: content}
	texts := textsIn(file)
	if err != nil || texts == nil {
		file.content, file.whyNot = nil, "which is too large, or is not text"
	}
	for name, text := range texts {
		s.Secrets.Add(secret.Values(secret.InFile(name, text))...)
	}
	t.include(path)
	s.files = append(s.files, file)
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return yamlfile.ReadAll(path, file, maxFileBytes)
}

// textsIn gives a file's text, or that of each file in a chart's archive. It is nil for what cannot be searched.
func textsIn(file input) map[string]string {
	if text, err := yamlfile.Text(file.path, file.content); err == nil {
		return map[string]string{file.path: string(text)}
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(file.content))
	if err != nil {
		return nil
	}
	texts := map[string]string{}
	archive := tar.NewReader(io.LimitReader(unzipped, maxFileBytes))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return texts
		}
		content, readErr := io.ReadAll(archive)
		text, textErr := yamlfile.Text(file.path, content)
		if errors.Join(err, readErr, textErr) != nil {
			return nil
		}
		texts[header.Name] = string(text)
	}
}

func searchable(file input) string {
	texts := textsIn(file)
	var all []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		all = append(all, texts[name])
	}
	return strings.Join(all, "\n---\n")
}

// addNamedFiles adds those that the profile's commands name.
func (s *saver) addNamedFiles() {
	programs := s.findPrograms()
	for _, word := range s.profile.NamedFiles() {
		if slices.Contains(programs, word) {
			continue
		}
		t, path := s.layout.treeFor(word), filepath.Clean(s.profile.Path(word))
		t.include(path)
		names, err := artifact.SmallFiles(path)
		if err != nil {
			s.files = append(s.files, input{path: path, tree: t, whyNot: "as " + err.Error()})
			continue
		}
		for _, name := range names {
			if name != "." && strings.Contains("/"+name, "/.") {
				s.files = append(s.files, input{path: filepath.Join(path, name), tree: t, whyNot: "which is hidden"})
			} else {
				s.add(t, filepath.Join(path, name))
			}
		}
	}
}

// findPrograms notes what the customer must bring, and gives the words of the profile that name those files.
func (s *saver) findPrograms() (words []string) {
	isPinned := strings.HasPrefix(s.profile.Program(), profile.GoToolPrefix)
	for _, a := range s.Artifacts {
		var paths, naming []string
		for _, word := range s.profile.Words() {
			info, err := os.Stat(s.profile.Path(word))
			if err == nil && info.Mode().IsRegular() && filepath.Base(word) == a.Name {
				paths, naming = append(paths, filepath.Clean(s.profile.Path(word))), append(naming, word)
			}
		}
		isPinnedProgram := isPinned && a.Name == filepath.Base(s.Build.Program)
		isBinary := a.Kind == "binary" && !isPinnedProgram
		isData := a.Kind == "file" && len(paths) > 0 && len(artifact.TextFiles(paths[0])) == 0
		if !isBinary && !isData {
			continue
		}
		// A program that a script gets as its argument is among the artifacts twice.
		program := result.Artifact{Name: a.Name, Digest: a.Digest}
		s.programs[program] = nil
		for i, path := range paths {
			t := s.layout.treeFor(naming[i])
			t.include(path)
			s.programs[program] = append(s.programs[program], input{path: path, tree: t})
		}
		words = append(words, naming...)
	}
	return words
}

func (s *saver) addFixtures() (places []string, err error) {
	for i, name := range s.Fixtures {
		path, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		t := &tree{dir: fmt.Sprint("kubeskew-fixtures/", i+1), root: filepath.Dir(path)}
		s.add(t, path)
		places = append(places, t.placeOf(path))
	}
	return places, nil
}

func (s *saver) indexVariables(index *Index) {
	index.Vars, index.PathVars, index.AbsolutePaths = map[string]string{}, map[string]string{}, map[string]string{}
	for path, t := range s.layout.byPath {
		index.AbsolutePaths[path] = t.placeOf(path)
	}
	// Stand-ins are numbered as they are first needed, and the profile's come first everywhere else.
	_, _ = s.Secrets.HideYAML(s.profile.Raw)
	for _, name := range slices.Sorted(maps.Keys(s.profile.Vars)) {
		if t := s.layout.byVariable[name]; t != nil {
			index.PathVars[name] = t.placeOf(s.layout.valueOf(name))
		} else if value := s.profile.Vars[name]; value != s.profile.Defaults[name] {
			index.Vars[name] = s.Secrets.HideSetting(name, value)
			if index.Vars[name] != value {
				index.Withheld = append(index.Withheld, "the secret in ${"+name+"}; give your own with --set")
			}
		}
	}
}

func (s *saver) indexPrograms(index *Index) {
	for _, a := range s.Artifacts {
		key := result.Artifact{Name: a.Name, Digest: a.Digest}
		if files, isProgram := s.programs[key]; isProgram {
			program := Program{Name: a.Name, Digest: a.Digest}
			for _, file := range files {
				program.Paths = append(program.Paths, file.place())
			}
			index.Programs = append(index.Programs, program)
			delete(s.programs, key)
		}
	}
	// With no program behind it, the script that the run started is the tool.
	started := slices.IndexFunc(s.Artifacts, func(a result.Artifact) bool { return a.Kind == "wrapper" })
	if len(index.Programs) > 0 || started < 0 {
		return
	}
	for _, file := range s.files {
		if script := s.Artifacts[started]; digest.OfBytes(file.content) == script.Digest {
			index.Script = &Program{Name: script.Name, Digest: script.Digest, Paths: []string{file.place()}}
		}
	}
}

// nameForUser gives a file's path from the current folder, where that is shorter.
func (s *saver) nameForUser(file input) string {
	if s.profile.BuiltIn && file.tree == s.layout.main {
		return file.place()
	}
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, file.path); err == nil && len(relative) < len(file.path) {
		return relative
	}
	return file.path
}
