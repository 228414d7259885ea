package profile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Each of these is valid and four lines long, so that a case starts on line 5.
const (
	aController = "apiVersion: kubeskew/v1\nname: t\ntype: controller\n<<: {command: [sh], owns: [metadata.labels]}\n"
	aWebhook    = "apiVersion: kubeskew/v1\nname: t\ntype: webhook\n<<: {command: [sh], owns: [metadata.labels], webhook: {path: /}}\n"
	aFilter     = "apiVersion: kubeskew/v1\nname: t\ntype: filter\n<<: {command: [sh], owns: [metadata.labels]}\n"
	aDeployer   = "apiVersion: kubeskew/v1\nname: t\ntype: deployer\ncommand: [sh]\n"
	anOperator  = "apiVersion: kubeskew/v1\nname: t\ntype: operator\n" +
		`<<: {command: [sh], children: [{kind: StatefulSet}], resource: {apiVersion: a/v1, kind: A, spec: "${pod.spec}"}}` + "\n"
)

func parseText(text string, set map[string]string) (*Loaded, error) {
	loaded := &Loaded{Source: "p", Raw: []byte(text)}
	return loaded, loaded.parse(set)
}

func mustParse(t *testing.T, text string) *Loaded {
	t.Helper()
	loaded, err := parseText(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

var faulty = [][2]string{
	{"name: t\ntype: filter", "p:1: a profile starts with apiVersion: kubeskew/v1"},
	{"apiVersion: kubeskew/v1\nname: a/b\ntype: filter", "p:2: name must be"},
	{"apiVersion: kubeskew/v1\nname: t\ntype: controler", `p:3: unknown type "controler"; did you mean "controller"?`},
	{"apiVersion: kubeskew/v1\nname: t", "p:1: give a type: controller"},
	{aController + "variants:\n- name: a\n- kinds: [Pod]", "p:7: name must be"},
	{aController + "stubs: {api: [{status: 99}]}", "p:5: status must be from 200 to 599"},
	{aController + "trigger: [{patch: {merge: {}}}]", "p:5: patch needs merge"},
	{aController + "triggers: []", `p:5: unknown key "triggers" in the file; did you mean "trigger"?`},
	{aController + "command: ./tool --flag", "p:5: command must be a list"},
	{aController + "command: []", "p:5: command must start with a program"},
	{aController + "command:", "p:3: nothing runs the tool"},
	{aController + "watch: 35", `p:5: watch is "35"; give a time with its unit`},
	{aController + "watch: -1s", `p:5: watch is "-1s"`},
	{aController + "unsupported: [{check: behaviour.write-loop, reason: r}]", "p:5: the behaviour checks cannot be declined"},
	{aController + "kinds:\n- Pod\n- deployments", `p:7: unknown kind "deployments"; did you mean "Deployment"?`},
	{aController + "kinds: [Pod, Pod]", "p:5: kinds must name some kinds, each once"},
	{anOperator + "kinds: [Route]", `p:5: unknown kind "Route"`},
	{aController + "samples: [{values: {a: b}}]", "p:5: give either a path or an object"},
	{aController + "samples: [{object: {apiVersion: a.b/v1, kind: A, spec: '${port}'}}]", "p:5: ${port} has no value in samples"},
	{aController + "trigger: [{exec: [echo, '${fixture.spec.replicaz}']}]", `p:5: ${fixture.spec.replicaz}: `},
	{aDeployer + "children: [{kind: Pod}]", "p:5: children makes no sense for a deployer"},
	{aController + "operations: [CREATE]", "p:5: operations is for type: operator"},
	{anOperator + "operations: []", "p:5: operations is empty"},
	{anOperator + "mainContainer: My_App", `p:5: "My_App" cannot name a container`},
	{anOperator + "resource: {apiVersion: a/v1, kind: A, spec: {x: '${pod.spec.volume}'}}", `has no field "volume"`},
	{anOperator + "resource: {apiVersion: a/v1, kind: A, spec: {x: '${pod.spec.containers[*].env}'}}", "must name one value"},
	{anOperator + "children: [{kind: StatefulSet, takes: ['pod.spec.[']}]", "p:5: "},
	{aController + "kinds: []", "p:5: kinds must name some kinds"},

	{aController + "env:\n  A: ${namspace}", "p:6: unknown variable ${namspace}; did you mean ${namespace}?"},
	{aController + "files: {a: '${HOME}'}", "write $${HOME} for the text itself"},
	{aController + "env: {A: '${port'}", "p:5: a ${ has no }"},
	{aController + "command: [sh, '${case}']", "p:5: ${case} has a value only in the keys that describe one fixture"},
	{aController + "artifacts: ['${workDir}/x']", "p:5: ${workDir} has a value only once"},
	{aController + "command: [sh, '${input}']", "p:5: ${input} has a value only in"},
	{aController + "given: [{exec: [sh, '${attempt}']}]", "p:5: ${attempt} has a value only in trigger"},
	{aController + "trigger: [{exec: [sh, '${fixture.a..b}']}]", "expected a field name"},
	{aController + "vars: {a: '${case}'}\nenv: {A: '${a}'}", "p:6: ${case}, which ${a} uses, has a value only"},
	{aController + "vars: {a: x, b: '${a}'}", "may use only built-in ones"},
	{aController + "vars: {port: 1}", "p:5: ${port} is built in"},
	{aWebhook + "vars: {a: Pod}\nkinds: ['${a}']", "p:6: variables have no value in kinds"},

	{aController + "owns: [metadata.labels.a/b]", `p:5: path "metadata.labels.a/b"`},
	{aController + "owns: ['pod.spec.containers[*].imgae']", `pod.spec.containers[*] has no field "imgae" in any kind; did you mean "image"?`},
	{aController + "owns: [pod.spec.containers.env]", "pod.spec.containers is a list; choose its items"},
	{aController + "owns: ['pod.spec[0]']", "pod.spec is not a list"},
	{aController + "owns: [containers]", "a path starts with pod, container, metadata or spec"},
	{aController + "owns: [container.imag]", `has no field "imag"`},
	{aController + "kinds: [Service]\nowns: [pod.spec.volumes]", "pod.spec.volumes: a Service has no pod"},
	{aController + "owns: [pod.spec.zz*]", `has no field "zz*"`},
	{aController + "kinds: [Deployment]\nowns: [spec.containers]", "p:6: spec.containers is a field of the pod; did you mean pod.spec.containers?"},
	{aController + "kinds: [Job]\nset: {spec.replicas: 2}", `p:6: spec.replicas: spec has no field "replicas" in a Job`},
	{aController + "optIn:\n  metadata:\n    annotation: {a: b}", `p:7: metadata.annotation: metadata has no field "annotation"`},
	{aController + "optIn:\n  pod:\n    metadata:\n      labels:\n        a: true", "p:9: the value of a must be text"},
	{aController + "expect: [{path: pod.spec.volume, absent: true}]", `did you mean "volumes"?`},
	{aController + "expect: [{path: metadata.name, matches: '('}]", "p:5: error parsing regexp: missing closing )"},
	{aController + "expect: [{path: metadata.name, absent: true, equals: a}]", "equals cannot hold for a value that is absent"},
	{aController + "actedWhen: [{equals: a}]", "the condition needs a path"},
	{aWebhook + "expect: [{path: metadata.name, for: opted-out}]", "p:3: expect with for: opted-out would never be tested"},

	{aController + "trigger:\n- exec: [sh]\n  http: {url: 'http://a'}", "p:6: a step is exactly one of"},
	{aController + "trigger: [{apply: {apiVersion: v1, kind: ConfigMap}}]", "needs metadata.name"},
	{aController + "trigger: [{patch: {name: a, merge: {a: b}}}]", "all of apiVersion, kind and name"},
	{aController + "trigger: [{patch: {merge: {status: {}}}}]", "needs both status: true"},
	{aController + "trigger: [{http: {url: 'localhost:80'}}]", "is not a URL"},
	{aController + "given: [{waitFor: {path: status}}]", "the fixture does not exist yet"},
	{aController + "ready: {}", "ready needs a url or a log pattern"},
	{aController + "files: {../a: b}", "leaves ${workDir}"},
	{aController + "env: {KUBECONFIG: /home/me/config}", "kubeskew sets KUBECONFIG itself"},
	{aController + "fixedPorts: [70000]", "a port is from 1 to 65535"},
	{aController + "stubs: {api: [{method: get}]}", `did you mean "GET"?`},
	{aController + "setup: [{values: {a: b}}]", "give either a path or an object"},
	{aController + "setup: ['https://example.com/crds.yaml']", "download"},
	{aController + "install: {images: [a]}", "install needs from"},
	{aController + "variants: [{name: a}, {name: a}]", `there is already a variant "a"`},

	{aController + "unsupported: [{check: prestop-sleep, reason: r}]", `unknown check "prestop-sleep"; did you mean "preserve.prestop-sleep"?`},
	{aController + "unsupported: [{check: '*', reason: r}]", "is the control"},
	{aController + "unsupported: [{field: pod.spec.hostNetwork}]", "give a reason"},

	{aController + "resource: {}", "p:5: resource is for type: operator"},
	{aController + "optOut: {}", "p:5: optOut is for webhooks and filters"},
	{aFilter + "controllers: true", "p:5: controllers makes no sense for a filter"},
	{aFilter + "trigger: [{exec: [sh]}]", "p:5: trigger makes no sense for a filter"},
	{aWebhook + "webhook:", "a webhook needs webhook: {path: /mutate}"},
	{aWebhook + "webhook: {path: /, operations: [DELETE]}", "choose from CREATE, UPDATE"},
	{anOperator + "children:", "an operator needs children"},
	{anOperator + "resource: {apiVersion: a/v1, kind: A}", `p:5: the resource needs "${pod}"`},
}

func TestAFaultNamesItsLineAndARemedy(t *testing.T) {
	for _, c := range faulty {
		_, err := parseText(c[0], nil)
		wantError(t, err, c[1])
	}
}

func TestSoundProfilesAreAccepted(t *testing.T) {
	for _, text := range []string{
		aController, aWebhook, aFilter, anOperator,
		aController + `owns: [pod, spec.template.spec.containers, "pod.spec.*ontainers[*].image", 'metadata.annotations["a/${case}"]', status.x]`,
		aController + `owns: ["pod.spec.containers[name=${case}].resources.limits.cpu", spec.selector.app, "spec.jobTemplate.spec.template.spec.volumes[0]"]`,
		aController + "kinds: [CronJob]\nchildren: [{kind: Job}]\nowns: [spec.backoffLimit]",
		aController + "command:\ntrigger: [{exec: [sh, '$${x}', '$1', '${fixture.metadata.uid}']}]",
		aController + "unsupported: [{check: '*grpc*', reason: 'costs ${5}'}]",
		aWebhook + "owns:\nwebhook: {path: /, validating: true}",
		aFilter + "command: [sh, '${input}']",
		aWebhook + "webhook: {path: /, port: 0, operations: }\nstubs: {a: [{method: '', status: 0}], b: }\nexpect: [{path: spec, for: ''}]",
		aController + "kinds: [Route]\nowns: ['spec.rules[*].weight']\nunsupported: [{check: preserve.own.a_status, reason: r}]",
		aController + "kinds: [Pool]\nsamples: [{object: {apiVersion: a.b/v1, kind: Pool, spec: {name: '${case}.${namespace}'}}}]",
	} {
		if _, err := parseText(text, nil); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}

func TestAKindOutsideTheCatalogueNeedsASample(t *testing.T) {
	loaded := mustParse(t, aController+"kinds:\n- Pod\n- Route\n- Gateway")
	wantError(t, loaded.CheckKinds(func(kind string) bool { return kind == "Route" }), `p:8: the kind "Gateway" needs an object under samples`)
	if err := loaded.CheckKinds(func(string) bool { return true }); err != nil {
		t.Error(err)
	}
}

func TestSeveralFaultsComeAtOnceInOrderAndAreBounded(t *testing.T) {
	_, err := parseText(aController+"kinds: [Pods]\nenv: {A: '${b}'}", nil)
	if lines := strings.Split(err.Error(), "\n"); len(lines) != 2 || !strings.HasPrefix(lines[0], "p:5:") {
		t.Error(err)
	}
	text := aController + "owns:\n"
	for i := range 5000 {
		text += fmt.Sprintf("- x%d\n", i)
	}
	if _, err = parseText(text, nil); strings.Count(err.Error(), "\n") != maxFaults-1 {
		t.Errorf("%.500s", err)
	}
}

func TestSet(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.MkdirAll("bin/tool", 0o700); err != nil {
		t.Fatal(err)
	}
	text := aController + "vars: {binary: a, version: 1.30}"
	for value, want := range map[string]string{
		"tool": "tool", "bin": "bin", "example.com/image:1": "example.com/image:1", "/bin/sh": "/bin/sh",
		"./x": filepath.Join(dir, "x"), "bin/tool": filepath.Join(dir, "bin/tool"),
	} {
		loaded, err := parseText(text, map[string]string{"binary": value})
		if err != nil || loaded.Vars["binary"] != want || loaded.Vars["version"] != "1.30" {
			t.Errorf("%s: got %v, %v", value, loaded.Vars, err)
		}
	}
	_, err := parseText(text, map[string]string{"binray": "x"})
	wantError(t, err, `p:5: --set binray: the profile has no such name under vars; did you mean "binary"?`)
}

func TestCheckRunnable(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"manager": 0o700, "crds.yaml": 0o600} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	for text, want := range map[string]string{
		"command: [./manager]\nsetup: [crds.yaml, '${workDir}/later.yaml']": "",
		"command: ['go-tool:ytt']":                      "",
		"command: ['go-tool:any']":                      "any",
		"command: [manager]":                            `profile.yaml:5: "manager" is not on PATH; for the file beside the profile, write ./manager`,
		"command: [./manger]":                           `does not exist, but "manager" does`,
		"command: [./crds.yaml]":                        "is not an executable file",
		"command: [sh -c true]":                         "write each argument as an item",
		"vars: {b: }\ncommand: ['${b}']":                "profile.yaml:6: ${b} has no default; give it with --set b=PATH",
		"vars: {b: no-such-program}\ncommand: ['${b}']": "is not on PATH; give another with --set b=PATH",
		"setup: [crds.yml]":                             `but "crds.yaml" does`,
		"artifacts: [app.jar]":                          "app.jar does not exist",
		"given: [{exec: [no-such-program]}]":            "is not on PATH",
		"command:\ninstall: {from: [crds.yaml]}":        "use --backend kind",
	} {
		if err := os.WriteFile(filepath.Join(dir, profiles.File), []byte(aController+text), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(dir, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := loaded.CheckRunnable(false); want != "" {
			wantError(t, err, want)
		} else if err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	installed := mustParse(t, aController+"command: [no-such-program]\ninstall: {from: [/no/such/folder]}")
	if err := installed.CheckRunnable(true); err == nil || err.Error() != "p:6: /no/such/folder does not exist" {
		t.Error(err)
	}
}

func TestBuiltInProfilesLoadAndUnpackWithTheirFiles(t *testing.T) {
	for _, name := range profiles.Names() {
		loaded, err := Load(name, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := loaded.Unpack(t.TempDir()); err != nil || loaded.Name != name {
			t.Fatalf("%s is named %s: %v", name, loaded.Name, err)
		}
		for _, source := range append(loaded.Setup, Source{Path: profiles.File}) {
			if _, err := os.Stat(loaded.Path(source.Path)); err != nil && !strings.Contains(source.Path, "$") {
				t.Error(err)
			}
		}
	}
	name := profiles.Names()[0]
	_, err := Load(name+"x", nil)
	wantError(t, err, fmt.Sprintf("did you mean %q?", name))
}

func TestVariantsLieOverTheBase(t *testing.T) {
	loaded := mustParse(t, aController+`
optIn: {metadata: {labels: {a: base, b: base}}}
trigger: [{exec: [base]}]
variants:
  - name: same
  - {name: other, kinds: [Pod], trigger: [], owns: [spec], optIn: {metadata: {labels: {b: other}}}}
`)
	same, other := loaded.Scenarios()[0], loaded.Scenarios()[1]
	if len(same.Kinds) != 8 || len(same.Trigger) != 1 || text(same.OptIn) != `{"metadata":{"labels":{"a":"base","b":"base"}}}` {
		t.Errorf("same: %+v", same)
	}
	if len(other.Kinds) != 1 || len(other.Trigger) != 0 || !slices.Equal(other.Owns, []string{"metadata.labels", "spec"}) ||
		text(other.OptIn) != `{"metadata":{"labels":{"a":"base","b":"other"}}}` {
		t.Errorf("other: %+v", other)
	}
	if base := mustParse(t, anOperator).Scenarios(); len(base) != 1 || base[0].Name != "" || !slices.Equal(base[0].Kinds, []string{"StatefulSet"}) {
		t.Errorf("operator: %+v", base)
	}
}

func TestPortNames(t *testing.T) {
	loaded := mustParse(t, aController+"vars: {u: '${port.a}'}\nenv: {A: '$${port.no} ${port.c}'}\nstubs: {b: []}")
	if got := loaded.PortNames(); !slices.Equal(got, []string{"port", "port.a", "port.b", "port.c"}) {
		t.Error(got)
	}
}

// loadsOrSaysWhere: a text is refused with a place, or else every part of it that a run expands can be.
func loadsOrSaysWhere(t *testing.T, text string) {
	loaded, err := parseText(text, nil)
	if err != nil {
		if _, placed := errors.AsType[*yamlfile.Error](err); !placed {
			t.Fatalf("%s\nthe error names no file: %v", text, err)
		}
		return
	}
	vars := loaded.Variables()
	for name := range mentioned(loaded.Profile) {
		if isBuiltIn(name) {
			vars[name] = "x"
		}
	}
	for _, scenario := range loaded.Scenarios() {
		_, err := Expand([]any{scenario, loaded.Command, loaded.Env, loaded.Files, loaded.Setup, loaded.Install}, vars)
		if err != nil && !strings.Contains(err.Error(), "MiB") || len(scenario.Kinds) == 0 {
			t.Fatalf("%s\nloads, but: %v", text, err)
		}
	}
	if again, _ := parseText("\ufeff"+text, nil); text[0] < 0x80 && !reflect.DeepEqual(again.Profile, loaded.Profile) {
		t.Fatalf("%s\nreads differently after a BOM", text)
	}
}

func seeds(t testing.TB) (texts []string) {
	for _, name := range Types() {
		starter, err := Starter(name)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(starter))
	}
	for _, c := range faulty {
		texts = append(texts, c[0])
	}
	return texts
}

func TestDamagedProfilesLoadOrSayWhere(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(3, 4)), seeds(t)
	scraps := []string{"", "$", "${", "}", "${case}", "[", "]", ": ", "\n", "- ", "*", "null", "variants: [{name: a}]\n"}
	for range 1000 {
		text, donor := texts[random.IntN(len(texts))], strings.Split(texts[random.IntN(len(texts))], "\n")
		start := random.IntN(len(text))
		loadsOrSaysWhere(t, text[:start]+scraps[random.IntN(len(scraps))]+text[min(len(text), start+random.IntN(8)):])
		loadsOrSaysWhere(t, text+"\n"+donor[len(donor)-1])
	}
}

func FuzzLoad(f *testing.F) {
	for _, text := range seeds(f) {
		f.Add(text)
	}
	f.Fuzz(loadsOrSaysWhere)
}

func TestAProfileNeedsNoOwns(t *testing.T) {
	for _, text := range []string{aController, aWebhook, aFilter} {
		mustParse(t, text+"owns:")
	}
}

func TestAnotherWatchNeedsNoNewRun(t *testing.T) {
	if keys, _ := mustParse(t, aController).DiffersInWhatRuns(mustParse(t, aController+"watch: 2m")); len(keys) > 0 {
		t.Errorf("these keys differ: %q", keys)
	}
}
