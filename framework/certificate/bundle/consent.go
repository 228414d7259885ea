package bundle

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// loadsCode matches the variables through which a loader, a shell or an interpreter is given code or programs.
var loadsCode = regexp.MustCompile(`(?i)^(LD_|DYLD_|BASH_|PERL|RUBY|PYTHON|GIT_|XDG_)|(PATH|HOME|SHELL|ENV|OPTS|OPTIONS|PLUGINS?|HOOKS)$`)

// Foreign lists all that a profile would run or reach, besides the customer's own programs.
func (u *Unpacked) Foreign(p *profile.Loaded, installed bool) (list []string) {
	fill := func(text string) string { return p.WithOwnVars(text, func(string) bool { return true }) }
	note := func(what, text string) {
		list = append(list, what+": "+strings.ReplaceAll(fill(text), u.dir+"/", ""))
	}
	command := func(what string, arguments []string) {
		if len(arguments) > 0 && !u.isCustomers(p, fill(arguments[0])) {
			note(what, shellescape.QuoteCommand(arguments))
		}
	}
	request := func(address string) {
		if !isOwnPort(fill(address)) {
			note("request", address)
		}
	}

	for _, variant := range append([]profile.Variant{{Command: p.Command, Env: p.Env}}, p.Scenarios()...) {
		if !installed {
			command("command", variant.Command)
		}
		for _, name := range slices.Sorted(maps.Keys(variant.Env)) {
			if loadsCode.MatchString(name) || strings.Contains(name, "$") {
				note("environment", name+"="+variant.Env[name])
			}
		}
		for _, step := range slices.Concat(variant.Given, variant.Trigger) {
			command("exec step", step.Exec)
			if step.HTTP != nil {
				request(step.HTTP.URL)
			}
		}
	}
	if p.Ready != nil && p.Ready.URL != "" {
		request(p.Ready.URL)
	}
	sources := slices.Concat(p.Setup, p.Samples)
	if installed && p.Install != nil {
		sources = append(sources, p.Install.From...)
		note("install", "the vendor's pods and images, in the cluster")
	}
	for _, source := range sources {
		path := p.Path(fill(source.Path))
		switch {
		case source.Path == "":
		case setup.IsChart(path):
			note("helm template", source.Path)
		case setup.IsKustomization(path):
			note("kustomize, which may read any file and run git", source.Path)
		case strings.Contains(path, "${") || !isWithin(path, u.dir):
			note("manifests that may be a chart, or lie outside the certificate", source.Path)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// isCustomers says that a command's first word leads to a file that the customer gave.
func (u *Unpacked) isCustomers(p *profile.Loaded, word string) bool {
	path := p.Path(word)
	if !strings.Contains(word, "/") {
		path = filepath.Join(u.ProgramDir(), word)
	}
	// Such a name means something else by the time it runs.
	if strings.Contains(word, "$") || strings.HasPrefix(word, profile.GoToolPrefix) {
		return false
	}
	target, err := os.Readlink(path)
	return err == nil && slices.ContainsFunc(u.binaries, func(b binary) bool { return b.path == target })
}

var portVariable = regexp.MustCompile(`\$\{port(\.[\w-]+)?\}`)

// isOwnPort says that a URL leads to a port that kubeskew chose for the tool or a stub.
func isOwnPort(address string) bool {
	const standIn = "0"
	parsed, err := url.Parse(portVariable.ReplaceAllString(address, standIn))
	return err == nil && (parsed.Host == "127.0.0.1:"+standIn || parsed.Host == "localhost:"+standIn)
}
