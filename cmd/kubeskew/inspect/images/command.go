package images

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/buildinfo"
)

// defaultPath is what container runtimes set if the image does not.
const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// maxHints is how many of an image's other binaries an explanation names.
const maxHints = 3

// A Container holds what a pod may override of how an image starts.
type Container struct {
	Command, Args    []string
	WorkingDir, Path string
}

// A Binary is a Go program in an image.
type Binary struct {
	Path  string
	Build buildinfo.Info
	// NamedBy is empty for the program that the container starts. Otherwise it is
	// the script or launcher that mentions this one, and may or may not run it.
	NamedBy string
}

// Started returns the Go programs that a container starts, or else why it cannot be told.
func (c *Contents) Started(container Container) (binaries []Binary, unknown string, err error) {
	command := c.command(container)
	if len(command) == 0 {
		return nil, "the image has no entry point" + c.hint(), nil
	}
	search := c.newSearch(container)
	first, firstPath := search.lookUp(command[0])
	if first == nil {
		return nil, command[0] + " is not a program in the image" + c.hint(), nil
	}
	started := func() []Binary { return []Binary{{Path: firstPath, Build: *first.build}} }
	if first.build != nil && first.build.UsesAPI() {
		return started(), "", nil
	}
	// What is left may be a launcher: a script, a shell, an init process.
	search.seen[first] = true
	if err := search.followScript(first, firstPath); err != nil {
		return nil, "", err
	}
	if err := search.follow(strings.Join(command[1:], " "), "the arguments of "+firstPath); err != nil {
		return nil, "", err
	}
	switch {
	case len(search.found) > 0:
		return search.found, "", nil
	case first.build != nil && len(search.seen) == 1:
		return started(), "", nil
	case first.build != nil:
		unknown = "does not use k8s.io/api, but its arguments name another program"
	case first.script != nil:
		unknown = "is a script that names no Go binary with k8s.io/api"
	case first.oversized:
		unknown = "is too large to read"
	default:
		unknown = "is " + buildinfo.ErrNotGo.Error()
	}
	return nil, firstPath + " " + unknown + c.hint(), nil
}

// command follows the kubelet: a container's command discards the image's arguments too.
func (c *Contents) command(container Container) []string {
	switch {
	case len(container.Command) > 0:
		return slices.Concat(container.Command, container.Args)
	case len(container.Args) > 0:
		return slices.Concat(c.config.Entrypoint, container.Args)
	}
	return slices.Concat(c.config.Entrypoint, c.config.Cmd)
}

// hint names the image's binaries that use k8s.io/api, for when nothing leads to them.
func (c *Contents) hint() string {
	var others []string
	c.root.programs("", func(name string, found *program) {
		if found.build != nil && found.build.UsesAPI() {
			others = append(others, fmt.Sprintf("%s (k8s.io/api %s)", name, cmp.Or(found.build.API, "replaced")))
		}
	})
	if len(others) == 0 {
		return ""
	}
	slices.Sort(others)
	if len(others) > maxHints {
		others = append(others[:maxHints], fmt.Sprintf("%d more", len(others)-maxHints))
	}
	return "; the image also holds " + strings.Join(others, ", ") + ", which nothing shows to be run"
}

// A search collects the binaries with k8s.io/api that a command mentions.
type search struct {
	root       *node
	workingDir string
	path       []string
	seen       map[*program]bool
	found      []Binary
}

func (c *Contents) newSearch(container Container) *search {
	imagePath := defaultPath
	for _, variable := range c.config.Env {
		if value, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			imagePath = value
		}
	}
	return &search{
		root:       c.root,
		workingDir: cmp.Or(container.WorkingDir, c.config.WorkingDir),
		path:       strings.Split(cmp.Or(container.Path, imagePath), ":"),
		seen:       map[*program]bool{},
	}
}

func (s *search) lookUp(name string) (*program, string) {
	if path.IsAbs(name) {
		return s.root.resolve(name)
	}
	if strings.Contains(name, "/") {
		return s.root.resolve("/" + s.workingDir + "/" + name)
	}
	for _, dir := range s.path {
		if found, place := s.lookUp(cmp.Or(dir, ".") + "/" + name); found != nil {
			return found, place
		}
	}
	return nil, ""
}

var (
	comment = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	// A word keeps its variables, so that $DIR/tool is not taken for /tool.
	word = regexp.MustCompile(`(\$\{\w+\}"?|\$\w+"?|[)}]"?/|[\w./+@-])+`)
)

// follow looks up every word of shell text, and reads on in the scripts among them.
func (s *search) follow(text, namedBy string) error {
	for _, name := range word.FindAllString(comment.ReplaceAllString(text, ""), -1) {
		found, place := s.lookUp(name)
		if found == nil && strings.HasSuffix(name, ".sh") {
			// A shell also takes a script from the working directory.
			found, place = s.lookUp("./" + name)
		}
		if found == nil || s.seen[found] {
			continue
		}
		s.seen[found] = true
		if found.build != nil && found.build.UsesAPI() {
			s.found = append(s.found, Binary{place, *found.build, namedBy})
		}
		if err := s.followScript(found, place); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) followScript(found *program, place string) error {
	if found.script == nil {
		return nil
	}
	text, err := io.ReadAll(io.NewSectionReader(found.script, 0, found.script.Size()))
	if err != nil {
		return err
	}
	return s.follow(string(text), place)
}
