package profile

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

var displayName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (l *Loaded) validate() error {
	v := &validator{Loaded: l}
	// The other rules depend on these.
	if v.fitsSchema(); len(v.faults) > 0 {
		return v.err()
	}
	v.claim()
	v.watch()
	v.variables()
	v.process()
	v.helpers()
	v.sources(place{"setup"}, l.Setup)
	v.sources(place{"samples"}, l.Samples)
	v.install()
	v.webhook()
	v.scenarios()
	return v.err()
}

func (v *validator) oneOf(at place, what, word string, choices []string) {
	if !slices.Contains(choices, word) && !v.full() {
		v.fault(at, "unknown %s %.60q%s", what, word, yamlfile.Suggest(word, choices))
	}
}

// refuse reports each of the keys that is present.
func (v *validator) refuse(at place, why string, present map[string]bool) {
	for _, key := range slices.Sorted(maps.Keys(present)) {
		if present[key] {
			v.fault(at.Key(key), "%s %s", key, why)
		}
	}
}

func (v *validator) process() {
	if v.Command != nil && v.Command[0] == "" {
		v.fault(place{"command"}, "command must start with a program")
	}
	if v.RunsOnManifests() {
		if v.Command == nil {
			v.fault(place{"type"}, "a %s needs a command", v.Type)
		}
		v.refuse(nil, "makes no sense for a "+string(v.Type)+", which reads manifests and exits", map[string]bool{
			"install": v.Install != nil, "ready": v.Ready != nil, "webhook": v.Webhook != nil,
		})
	}
	if v.Type == Filter {
		v.refuse(nil, "makes no sense for a filter, which never meets the cluster", map[string]bool{"controllers": v.Controllers})
	}
	if v.Type == Webhook && v.Command == nil && v.Install == nil {
		v.fault(place{"type"}, "a webhook needs a command or an install")
	}
	if v.Command == nil {
		v.refuse(nil, "describes a command, and the profile has none", map[string]bool{"ready": v.Ready != nil})
	}
	v.env(place{"env"}, v.Env)
	if ready := v.Ready; ready != nil {
		if ready.URL != "" {
			v.url(place{"ready", "url"}, ready.URL)
		}
		v.regexp(place{"ready", "log"}, ready.Log)
	}
}

func (v *validator) env(at place, env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		switch {
		case name == "" || strings.Contains(name, "="):
			v.fault(at.Key(name), "%q cannot name an environment variable; write NAME: value", name)
		case slices.Contains([]string{"KUBECONFIG", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"}, name) && env[name] != "${kubeconfig}":
			v.fault(at.Key(name), "kubeskew sets %s itself, so that the tool finds no other cluster; remove it", name)
		}
	}
}

// ownProcess checks a variant's command and env. A report is about one program.
func (v *validator) ownProcess(at place, variant Variant) {
	v.env(at.Key("env"), variant.Env)
	if variant.Command != nil && (v.Command == nil || variant.Command[0] != v.Command[0]) {
		v.fault(at.Key("command"), "a variant's command must start with the same program as the profile's own")
	}
}

func (v *validator) helpers() {
	for _, name := range slices.Sorted(maps.Keys(v.Files)) {
		if !filepath.IsLocal(v.sample(name, "x")) {
			v.fault(place{"files", name}, "%q leaves ${workDir}; use a relative name without ..", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Stubs)) {
		at := place{"stubs", name}
		if !plainName.MatchString(name) {
			v.fault(at, "%q cannot name a stub's port; use letters, digits, - and _", name)
		}
		for i, stub := range v.Stubs[name] {
			if stub.Path != "" && !strings.HasPrefix(stub.Path, "*") {
				v.urlPath(at.Item(i).Key("path"), stub.Path)
			}
		}
	}
}

func (v *validator) sources(at place, sources []Source) {
	for i, source := range sources {
		switch {
		case (source.Path == "") == (source.Object == nil):
			v.fault(at.Item(i), "give either a path or an object")
		case source.Object != nil:
			v.object(at.Item(i).Key("object"), source.Object, at[0] != "samples")
			v.refuse(at.Item(i), "is for the path of a chart", map[string]bool{"values": source.Values != nil})
			v.refuse(at.Item(i), "is for the path of a file", map[string]bool{"expand": source.Expand})
		case source.Expand && source.Values != nil:
			v.fault(at.Item(i), "expand is for one file, and values for a chart")
		case strings.Contains(source.Path, "://"):
			v.fault(at.Item(i), "a path is on this machine; download %.100s first", source.Path)
		}
	}
}

func (v *validator) install() {
	if v.Install == nil {
		return
	}
	at := place{"install"}
	v.sources(at.Key("from"), v.Install.From)
	for i, waitFor := range v.Install.WaitFor {
		if waitFor.Target == (Target{}) {
			v.fault(at.Key("waitFor").Item(i), "name what to wait for, with apiVersion, kind and name")
		}
		v.waitFor(at.Key("waitFor").Item(i), waitFor)
	}
}

func (v *validator) webhook() {
	hook, at := v.Webhook, place{"webhook"}
	if v.Type == Webhook && (hook == nil || hook.Path == "") && len(v.Setup) == 0 && v.Install == nil {
		v.fault(place{"type"}, "a webhook needs webhook: {path: /mutate}, or its own configuration in setup or install")
	}
	if hook == nil {
		return
	}
	if hook.Path == "" {
		v.refuse(at, "is for a webhook that kubeskew registers; add its path", map[string]bool{"reviewVersions": hook.ReviewVersions != nil})
	} else {
		v.urlPath(at.Key("path"), hook.Path)
	}
}
