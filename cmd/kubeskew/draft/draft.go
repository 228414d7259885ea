// Package draft writes a first profile from what a repository or a chart says of its tool. It runs none of its code.
package draft

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Options say what to draft.
type Options struct {
	// From is the repository, and To the folder of the profile, where its paths start.
	From, To string
	// Type is guessed if it is empty.
	Type profile.Type
}

// A drafter holds what is known so far.
type drafter struct {
	*repository
	page
	name, to  string
	code      goSource
	resources []resource
	// isHarmless says that the tool cannot write a workload.
	isHarmless bool
}

// A Draft is a profile in which each guess has a comment that says so.
type Draft struct {
	// Text is nil if there is nothing to test.
	Text []byte
	// GoodNews is set if the tool cannot write a workload.
	GoodNews string
}

const leavesWorkloadsAlone = "cannot damage your workloads: its roles may not create, update or patch them, and it has no webhook for them."

// Profile drafts one.
func Profile(ctx context.Context, o Options) (*Draft, error) {
	if o.Type != "" && !slices.Contains(profile.Types(), string(o.Type)) {
		return nil, fmt.Errorf("unknown type %q%s", o.Type, yamlfile.Suggest(string(o.Type), profile.Types()))
	}
	root, err := realFolder(o.From)
	if err != nil {
		return nil, err
	}
	d := &drafter{}
	if d.to, err = realFolder(o.To); err != nil {
		return nil, err
	}
	if d.repository, err = readRepository(ctx, root); err != nil {
		return nil, err
	}
	d.code, d.resources = d.goSource(), d.repository.resources()
	d.name = toolName(root, d.code.modules["."])

	draft := &Draft{}
	d.isHarmless = o.Type == "" && d.leavesWorkloadsAlone()
	if d.isHarmless {
		draft.GoodNews = d.name + " " + leavesWorkloadsAlone
	}
	chosen, err := d.choose(o.Type)
	if err != nil && d.isHarmless {
		return draft, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", o.From, oneLine(strings.Join(append([]string{err.Error()}, d.notes...), "; ")))
	}
	d.comment("Drafted by kubeskew init. Check each guess; docs/profiles.md has every key.")
	if d.isHarmless {
		d.comment(draft.GoodNews)
	}
	for _, note := range display.FirstOf(d.notes, 1) {
		d.comment("Not read: " + strings.ReplaceAll(note, root, d.relative(".")))
	}
	d.set("apiVersion", profile.APIVersion)
	d.set("name", d.name)
	if o.Type == "" {
		d.guess("type", chosen.toolType, chosen.why)
	} else {
		d.set("type", chosen.toolType)
	}
	chosen.write()
	draft.Text = []byte(d.text.String())
	return draft, d.err
}

// realFolder follows links, since ".." in a path does.
func realFolder(name string) (string, error) {
	info, err := os.Stat(name)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", name)
	}
	if name, err = filepath.Abs(name); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

var notInName = regexp.MustCompile(`@.*|[^a-z0-9]+`)

func toolName(root, modulePath string) string {
	name := filepath.Base(root)
	if prefix, _, _ := module.SplitPathVersion(modulePath); prefix != "" {
		name = path.Base(prefix)
	}
	name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	return cmp.Or(name[:min(len(name), 63)], "my-tool")
}

// relative gives a path of the repository as the profile must write it.
func (d *drafter) relative(name string) string {
	from, err := filepath.Rel(d.to, d.path(name))
	if err != nil {
		from = d.path(name)
	}
	return literal(filepath.ToSlash(from)).(string)
}

// start writes the keys that start the tool, taking its setup from a source that has the
// needed object. It returns that source's copy of the object.
func (d *drafter) start(toolType profile.Type, needed object, more ...any) (program, object) {
	p := d.code.program(d.name, toolType == profile.Webhook)
	var from source
	if needed != nil {
		from, needed = d.sourceOf(needed, toolType == profile.Webhook || p.mayServeWebhooks())
	}
	workloads := slices.DeleteFunc(slices.Clone(from.objects), func(o object) bool { return !isWorkload(o) })
	if len(workloads) == 0 {
		workloads = d.objectsIn(false, isWorkload)
	}
	l := planLaunch(p, container(workloads, d.name), d.name, from.hasWebhooks())

	d.binary(p)
	d.guess("command", append([]string{"${binary}"}, l.args...), "check its flags")
	if len(l.callsOut) > 0 {
		d.comment("It may call " + strings.Join(display.FirstOf(l.callsOut, 2), ", ") + ". Turn that off, or answer it with stubs.")
	}
	if len(l.env) > 0 {
		d.guess("env", l.env, "its pod is given these")
	}
	if len(l.otherEnv) > 0 {
		d.comment("It may need more env. Its pod has " + strings.Join(display.FirstOf(l.otherEnv, 3), ", ") + ".")
	}
	if len(l.fixedPorts) > 0 {
		d.guess("fixedPorts", l.fixedPorts, "it listens on all interfaces, so it gets a network of its own")
	}
	if p.needsServiceAccount() {
		d.guess("inCluster", true, "it takes no kubeconfig")
	}
	if p.importsAny(certRotator) && !l.stopsRotation {
		more = append(more, d.secretsToFill(from)...)
	}
	if needed != nil {
		d.guess("setup", append([]any{d.relative(from.path)}, more...), "it has "+needed.GetName())
	}
	if from.hasWebhooks() {
		d.serving(from, l, p, needed)
	}
	if toolType != profile.Webhook && (p.names["NewControllerManagedBy"] || p.names["NewManager"] && p.importsAny("sigs.k8s.io/controller-runtime")) {
		d.guess("ready", map[string]string{"log": "Starting workers"}, "controller-runtime logs this")
	}
	return p, needed
}

// certRotator keeps a webhook's certificate in a Secret, which must exist in the namespace that the tool runs in.
const certRotator = "github.com/open-policy-agent/cert-controller/pkg/rotator"

// secretsToFill are a source's empty Secrets, moved to the run's namespace.
func (d *drafter) secretsToFill(from source) (sources []any) {
	objects, isBuilt := d.built[from.path]
	if !isBuilt {
		objects = from.objects
	}
	for _, o := range objects {
		if o.GetKind() == "Secret" && o.Object["data"] == nil && o.Object["stringData"] == nil {
			sources = append(sources, profile.Object{"object": profile.Object{
				"apiVersion": "v1", "kind": "Secret", "metadata": profile.Object{"name": literal(o.GetName())},
			}})
		}
	}
	return sources
}

func (d *drafter) binary(p program) {
	if p.dir == "" {
		d.guess("vars", map[string]string{"binary": ""}, "there is no Go program here, so run with --set binary=PATH")
		return
	}
	binary, main := path.Join("bin", d.name), path.Clean("/"+strings.TrimPrefix(p.dir+"/", p.module+"/"))
	at := d.relative(path.Join(p.module, binary))
	if !strings.HasPrefix(at, "../") && !filepath.IsAbs(at) {
		at = "./" + at
	}
	d.guess("vars", map[string]string{"binary": at}, "make it with go build -o "+binary+" ."+strings.TrimSuffix(main, "/"))
}

// serving writes the webhook's port, and a hint about its certificate, where no flag of the tool sets them.
// If the needed object configures webhooks for one operation alone, it writes that too.
func (d *drafter) serving(from source, l launch, p program, needed object) {
	keys := profile.Object{}
	var reasons []string
	if operations := operationsAdmittedBy(needed); len(operations) == 1 {
		keys["operations"] = operations
		reasons = append(reasons, "its rules name no other operation")
	}
	if !l.takesPort {
		port := int64(defaultWebhookPort)
		for _, service := range from.objects {
			for _, entry := range valuesAt[map[string]any](service.Object, "spec.ports[port=443]") {
				if target, isNumber := entry["targetPort"].(int64); isNumber && target > 0 && target < 1<<16 {
					port = target
				}
			}
		}
		keys["port"] = port
		reasons = append(reasons, "no flag moves the port of its webhooks")
	}
	if len(keys) > 0 {
		d.guess("webhook", keys, strings.Join(reasons, ", and "))
	}
	// controller-runtime finds the certificate by default.
	if !l.takesCert && !p.importsAny("sigs.k8s.io/controller-runtime") {
		d.comment("No flag was found for its certificate. It must serve the one in ${certDir}, or make its own.")
	}
}
