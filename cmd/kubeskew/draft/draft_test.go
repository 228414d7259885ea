package draft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
)

type (
	files  = map[string]string
	fields = crdtest.Map
)

var generated = crdtest.Generated

func definition(kind string, spec fields, required ...any) string {
	text, err := manifest.Encode(crdtest.CRD(kind, crdtest.With(crdtest.Object(spec), fields{"required": required})))
	if err != nil {
		panic(err)
	}
	return string(text)
}

func role(group, resources, verbs string) string {
	return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: tool}, rules: [{apiGroups: ['" +
		group + "'], resources: [" + resources + "], verbs: [" + verbs + "]}]}\n"
}

func configuration(sort, group, resource, more string) string {
	return "{apiVersion: admissionregistration.k8s.io/v1, kind: " + sort + "WebhookConfiguration, metadata: {name: hooks}, webhooks: [{name: a.example.com, " +
		more + "rules: [{operations: [CREATE], apiGroups: ['" + group + "'], apiVersions: [v1], resources: [" + resource + "]}]}]}\n"
}

func writeRepository(t *testing.T, repository files) Options {
	dir := t.TempDir()
	o := Options{From: filepath.Join(dir, "My Tool"), To: filepath.Join(dir, "profiles")}
	g := NewWithT(t)
	g.Expect(os.Mkdir(o.From, 0o700)).To(Succeed())
	g.Expect(os.Mkdir(o.To, 0o700)).To(Succeed())
	for name, text := range repository {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(o.From, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(o.From, name), []byte(text), 0o600)).To(Succeed())
	}
	return o
}

// expectDraft checks that the draft is short, loads, marks its guesses, and has these keys.
func expectDraft(t *testing.T, toolType profile.Type, repository files, want string) string {
	t.Helper()
	g, o := NewWithT(t), writeRepository(t, repository)
	o.Type = toolType
	drafted, err := Profile(t.Context(), o)
	g.Expect(err).NotTo(HaveOccurred())
	text := drafted.Text
	g.Expect(strings.Count(string(text), "\n")).To(BeNumerically("<=", 35))
	for line := range strings.Lines(string(text)) {
		g.Expect(line).To(MatchRegexp(`^([# ]|apiVersion:|name:|type:|.* # guess: \w)`))
	}
	var got, wanted fields
	g.Expect(yaml.Unmarshal(text, &got)).To(Succeed(), string(text))
	g.Expect(yaml.Unmarshal([]byte(strings.ReplaceAll(want, "\t", "")), &wanted)).To(Succeed())
	g.Expect(got).NotTo(HaveKey("owns"), "a run learns that")
	for key, value := range wanted {
		g.Expect(fields{key: got[key]}).To(Equal(fields{key: value}), string(text))
	}
	saved := filepath.Join(o.To, "kubeskew.yaml")
	g.Expect(os.WriteFile(saved, text, 0o600)).To(Succeed())
	g.Expect(profile.Load(saved, nil)).Error().NotTo(HaveOccurred())
	return string(text)
}

const kubebuilderMain = `package main

import (
	"flag"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"example.com/db-operator/v2/internal/controller"
)

const electionFlag = "leader-elect"

func main() {
	flag.StringVar(&metrics, "metrics-bind-address", ":8080", "")
	flag.StringVar(&probes, "health-probe-bind-address", ":8081", "")
	flag.StringVar(&profiler, "pprof-bind-address", "", "")
	flag.BoolVar(&elect, electionFlag, true, "")
	flag.IntVar(&port, "webhook-port", 9443, "")
	flag.StringVar(&certs, "webhook-cert-path", "", "")
	flag.StringVar(&metricsCerts, "metrics-cert-path", "", "")
	flag.String("licence-server", "https://licences.example.com", "")
	controller.Setup(ctrl.NewManager())
}
`

func TestAKubebuilderProject(t *testing.T) {
	database := func(library int) string {
		return definition("Database", fields{
			"primary": crdtest.Template(library), "replica": crdtest.Template(library),
			"version": crdtest.Text(), "tier": fields{"type": "string", "enum": []any{"no", "gold"}}, "size": fields{"type": "integer", "minimum": 3},
			"period": fields{"type": "string", "pattern": "^[0-9]+m$"}, "mode": fields{"type": "string", "default": "safe"},
		}, "replica", "version", "tier", "size", "period", "mode")
	}
	text := expectDraft(t, "", files{
		"go.mod":                                   "module example.com/db-operator/v2\n",
		"cmd/main.go":                              kubebuilderMain,
		"hack/cmd/main.go":                         "package main\nfunc main() { flag.String(`listen`, ``, ``) }",
		"internal/controller/setup.go":             "package controller\nfunc Setup() { b.Owns(&appsv1.Deployment{}) }",
		"internal/controller/broken.go":            "package {{ .Name }}",
		"config/default/kustomization.yaml":        "resources: [../crd, ../role.yaml, ../hooks.yaml]",
		"config/remote/default/kustomization.yaml": "resources: [../../crd, 'https://127.0.0.1:1/base']",
		"config/loop/kustomization.yaml":           "resources: [../loop]",
		"config/crd/kustomization.yaml":            "resources: [bases/databases.yaml]",
		"config/crd/bases/databases.yaml":          database(33),
		"config/crd/patches/ca.yaml":               "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: databases.example.com}}",
		"config/role.yaml":                         role("apps", "statefulsets, deployments", "create"),
		"config/hooks.yaml":                        configuration("Mutating", "", "pods", ""),
		"config/samples/one.yaml":                  "{apiVersion: example.com/v1, kind: Database, metadata: {name: a}, spec: {version: '${VERSION}', extra: 1}}",
		"bundle.yaml":                              database(25),
		"vendor/other/crd.yaml":                    definition("Db", fields{"template": crdtest.Template(34)}),
		"internal/testdata/crd.yaml":               definition("Operator", fields{"template": crdtest.Template(34)}),
		"deploy/template.yaml":                     "kind: {{ .Kind }}\n{{- end }}",
	}, `
	name: db-operator
	type: operator
	vars: {binary: ../My Tool/bin/db-operator}
	command: ["${binary}", "--metrics-bind-address=127.0.0.1:${port.metrics}", "--health-probe-bind-address=127.0.0.1:${port.health}", --leader-elect=false, "--webhook-port=${port}", "--webhook-cert-path=${certDir}"]
	fixedPorts: [9443]
	setup: [../My Tool/config/default]
	ready: {log: Starting workers}
	resource: {apiVersion: example.com/v1, kind: Database, spec: {replica: "${pod}", version: "$${VERSION}", tier: "no", size: 3, period: 1m}}
	children: [{kind: Deployment}]
	controllers: true`)
	NewWithT(t).Expect(text).To(And(ContainSubstring("go build -o bin/db-operator ./cmd\n"), ContainSubstring("may call --licence-server")))
}

func TestTheNewestCopyOfACRDIsTaken(t *testing.T) {
	of := func(library int) string { return definition("App", fields{"template": crdtest.Template(library)}) }
	expectDraft(t, "", files{"a.yaml": of(28), "deploy/crds/b.yaml": of(33), "test/c.yaml": of(34)}, "setup: [../My Tool/deploy/crds]")
}

func TestEachPartGoesInItsPlace(t *testing.T) {
	const container = "pod.spec.containers[*]"
	job := generated(30, "Job spec")
	crdtest.Properties(job)["template"] = crdtest.Template(30)
	open := fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	for name, c := range map[string]struct {
		spec       fields
		want, more string
	}{
		"lists of a pod": {
			fields{
				"containers": crdtest.List(generated(29, container)), "disks": crdtest.List(generated(29, "pod.spec.volumes[*]")),
				"resources": generated(29, container+".resources"), "proxy": crdtest.Object(fields{"affinity": generated(29, "pod.spec.affinity")}),
			},
			`{containers: "${pod.spec.containers}", disks: "${pod.spec.volumes}"}`, "mainContainer: null",
		},
		"parts of a container": {
			fields{"compute": generated(29, container+".resources"), "security": generated(29, "pod.spec.securityContext")},
			`{compute: "${pod.spec.containers[name=app].resources}", security: "${pod.spec.securityContext}"}`, "mainContainer: null",
		},
		"a template in a list": {
			fields{"roles": crdtest.List(crdtest.With(crdtest.Object(fields{"name": crdtest.Text(), "pod": generated(29, "pod.spec")}), fields{"required": []any{"name"}}))},
			`{roles: [{name: "${case}", pod: "${pod.spec}"}]}`, "children: [{kind: Deployment}]",
		},
		"a selector": {
			fields{"template": crdtest.Template(29), "selector": generated(29, "Deployment spec.selector")},
			`{template: "${pod}", selector: {matchLabels: {app: "${case}"}}}`, "",
		},
		"a Job":          {fields{"job": job}, `{job: {template: "${pod}"}}`, "children: [{kind: Job}]"},
		"a Service":      {fields{"expose": generated(29, "Service spec")}, `{expose: "${fixture.spec}"}`, "kinds: [Service]\nchildren: [{kind: Service}]"},
		"an open object": {fields{"podTemplate": open, "settings": open}, `{podTemplate: "${pod}"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			expectDraft(t, "", files{"crd.yaml": definition("App", c.spec)}, "resource: {apiVersion: example.com/v1, kind: App, spec: "+c.want+"}\n"+c.more)
		})
	}
}

func TestControllers(t *testing.T) {
	repository := files{
		"main.go":            "package main\nfunc main() { rest.InClusterConfig(); use(`restarter.example.org/auto`); flag.Int(`metrics-port`, 9090, ``) }",
		"deploy/role.yaml":   role("apps", "deployments, daemonsets, statefulsets/status", "patch") + "---\n" + role("batch", "'*'", "get, list"),
		"examples/role.yaml": role("*", "'*'", "'*'"),
		"deploy/policy.yaml": configuration("Validating", "", "services", ""),
	}
	expectDraft(t, "", repository, `
	type: controller
	fixedPorts: [9090]
	inCluster: true
	kinds: [Deployment, DaemonSet]
	optIn: {metadata: {annotations: {restarter.example.org/auto: "true"}}}`)
	expectDraft(t, profile.Webhook, repository, "type: webhook\nkinds: [Service]\nwebhook: {operations: [CREATE], port: 9443}")
	expectDraft(t, profile.Filter, repository, `command: ["${binary}", "${input}"]`)

	repository["deploy/crd.yaml"] = definition("Canary", fields{"targetRef": crdtest.Object(fields{
		"apiVersion": crdtest.Text(), "name": crdtest.Text(), "kind": fields{"type": "string", "enum": []any{"Deployment"}},
	})})
	expectDraft(t, "", repository, `
	setup: [../My Tool/deploy/crd.yaml]
	kinds: [Deployment]
	trigger: [{apply: {apiVersion: example.com/v1, kind: Canary, metadata: {name: "${case}"}, spec: {targetRef: {apiVersion: "${fixture.apiVersion}", kind: "${kind}", name: "${case}"}}}}]`)
}

func TestAControllerThatWritesOnlyAStatus(t *testing.T) {
	expectDraft(t, "", files{"role.yaml": role("", "services/status", "update")}, "type: controller\nkinds: [Service]")
}

func TestTheChildIsWhatTheResourcesOwnControllerOwns(t *testing.T) {
	expectDraft(t, "", files{
		"crd.yaml": definition("Cluster", fields{"template": crdtest.Template(33)}),
		"main.go":  "package main\nfunc main() { b.For(&v1.Task{}).Owns(&batchv1.Job{}); b.For(&v1.Cluster{}).Named(name).Owns(&corev1.Pod{}) }",
	}, "children: [{kind: Pod}]")
}

func TestAToolOfCustomResourcesIsTestedOnItsSamples(t *testing.T) {
	repository := files{
		"crd.yaml":           definition("Bucket", fields{"region": crdtest.Text()}),
		"samples/small.yaml": "{apiVersion: example.com/v1, kind: Bucket, metadata: {name: a}, spec: {region: north}}",
	}
	const samples = "kinds: [Bucket]\nsamples: [../My Tool/samples/small.yaml]\n"
	expectDraft(t, "", repository, samples+"type: controller")
	repository["dev-env/another.yaml"] = definition("Prometheus", fields{"template": crdtest.Template(34)})
	expectDraft(t, "", repository, samples+"type: controller")
	repository["hooks/all.yaml"] = configuration("Mutating", "example.com", "buckets", "")
	expectDraft(t, "", repository, samples+"type: webhook\nsetup: [../My Tool/hooks, ../My Tool/crd.yaml]")
}

func TestWhatCannotBeDraftedIsExplained(t *testing.T) {
	g := NewWithT(t)
	o := writeRepository(t, files{"huge.yaml": ""})
	g.Expect(os.Truncate(filepath.Join(o.From, "huge.yaml"), 1<<30)).To(Succeed())
	outside := writeRepository(t, files{"role.yaml": role("apps", "deployments", "update")})
	g.Expect(os.Symlink(outside.From, filepath.Join(o.From, "link"))).To(Succeed())
	for message, options := range map[string]Options{
		"found no CRD, webhook or role": o,
		"huge.yaml is too large":        o,
		"found no CRD that embeds":      {o.From, o.To, profile.Operator},
		`did you mean "webhook"`:        {o.From, o.To, "webhooks"},
		"is not a folder":               {From: filepath.Join(o.From, "huge.yaml"), To: o.To},
		"no such file":                  {From: filepath.Join(o.From, "missing"), To: o.To},
	} {
		g.Expect(Profile(t.Context(), options)).Error().To(MatchError(ContainSubstring(message)))
	}
}

func TestAWebhookForEachKindAndFlagsWithOtherNames(t *testing.T) {
	second := "{name: b.example.com, rules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets]}]}, "
	text := expectDraft(t, "", files{
		"go.mod":     "module example.com/tool\n",
		"hooks.yaml": strings.Replace(configuration("Mutating", "apps", "deployments", ""), "webhooks: [", "webhooks: ["+second, 1),
		"main.go": `package main

import "sigs.k8s.io/controller-runtime/pkg/manager"

func main() {
	flag.Bool("enable-webhooks", false, "")
	flag.Bool("disable-cert-rotation", false, "")
	flag.String("metrics-tls-cert-file", "", "")
	flag.String("tls-crt", "", "")
	flag.String("kube-config", "", "")
}
`}, `
		kinds: [Deployment, StatefulSet]
		command: ["${binary}", --enable-webhooks=true, --disable-cert-rotation=true, "--tls-crt=${certDir}/tls.crt", "--kube-config=${kubeconfig}"]
		fixedPorts: [8080]`)
	NewWithT(t).Expect(text).To(ContainSubstring("put that under optIn"))
}

func TestAWebhookIsTriedOnTheOperationsThatItMutates(t *testing.T) {
	admitting := func(sort, operations string) string {
		return strings.Replace(configuration(sort, "", "pods", ""), "[CREATE]", operations, 1)
	}
	for operations, want := range map[string]string{
		"[CREATE]":         "{operations: [CREATE], port: 9443}",
		"[UPDATE, DELETE]": "{operations: [UPDATE], port: 9443}",
		"[CREATE, UPDATE]": "{port: 9443}",
		"['*']":            "{port: 9443}",
	} {
		hooks := admitting("Mutating", operations) + "---\n" + admitting("Validating", "[CREATE, UPDATE]")
		expectDraft(t, "", files{"hooks.yaml": hooks}, "webhook: "+want)
	}
}

func TestSelectorsThatAKustomizationPatchesIn(t *testing.T) {
	expectDraft(t, "", files{
		"config/default/kustomization.yaml": "namePrefix: tool-\nresources: [../webhook]\npatches: [{path: selectors.yaml}]",
		"config/default/selectors.yaml": `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hooks}
webhooks: [{name: a.example.com, objectSelector: {matchLabels: {example.com/use: "true"}}}]`,
		"config/webhook/kustomization.yaml": "resources: [manifests.yaml]",
		"config/webhook/manifests.yaml":     "---\n" + configuration("Mutating", "", "pods", ""),
	}, `
	setup: [../My Tool/config/default]
	optIn: {metadata: {labels: {example.com/use: "true"}}}`)
}

func TestAToolThatMutatesJobsIsAWebhookThoughItsResourceEmbedsAPod(t *testing.T) {
	catchAll := "{name: all.example.com, rules: [{operations: [CREATE], apiGroups: ['*'], apiVersions: ['*'], resources: ['*']}]}, "
	repository := files{
		"crd.yaml":   definition("Workload", fields{"template": crdtest.Template(33)}),
		"role.yaml":  role("batch", "jobs", "create, update"),
		"hooks.yaml": strings.Replace(configuration("Mutating", "batch", "jobs", ""), "webhooks: [", "webhooks: ["+catchAll, 1),
	}
	expectDraft(t, "", repository, "type: webhook\nkinds: [Job]")
	expectDraft(t, profile.Operator, repository, "type: operator\nchildren: [{kind: Job}]")
}

func TestAnOperatorWhoseResourceEmbedsNoPod(t *testing.T) {
	text := expectDraft(t, "", files{
		"go.mod":             "module example.com/cache\n",
		"main.go":            "package main\nfunc main() { b.Owns(&appsv1.Deployment{}) }",
		"crd.yaml":           definition("Cache", fields{"size": fields{"type": "integer", "minimum": 2}}),
		"role.yaml":          role("apps", "deployments", "create, update"),
		"samples/small.yaml": "{apiVersion: example.com/v1, kind: Cache, metadata: {name: a}, spec: {size: 2}}",
	}, "kinds: [Cache]\nchildren: [{kind: Deployment, takes: []}]\ncontrollers: true")
	NewWithT(t).Expect(text).To(And(ContainSubstring("$$((2 + ${attempt} % 2))"), ContainSubstring("caches.example.com/${case}")))
}

func TestGoodNewsIsGivenOnlyIfItIsSure(t *testing.T) {
	binding := func(role string) string {
		return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, " +
			"roleRef: {kind: ClusterRole, name: " + role + "}, subjects: [{kind: ServiceAccount, name: tool}]}"
	}
	for name, c := range map[string]struct {
		other  string
		isGood bool
	}{
		"it only reads":                {binding("tool"), true},
		"its resource embeds a pod":    {definition("Plan", fields{"template": crdtest.Template(33)}), true},
		"it patches its own":           {role("apps", "deployments", "patch], resourceNames: [tool"), true},
		"it creates":                   {role("batch", "jobs", "create"), false},
		"a built-in role":              {binding("edit"), false},
		"a role from elsewhere":        {binding("theirs"), false},
		"it may impersonate":           {role("", "users", "impersonate") + "---\n" + binding("tool"), false},
		"a webhook":                    {configuration("Validating", "", "pods", ""), false},
		"a role that is in a template": {"kind: ClusterRole\n{{ .Rules }}\nrules: []", false},
	} {
		t.Run(name, func(t *testing.T) {
			repository := files{"role.yaml": role("apps", "deployments", "get, list"), "other.yaml": c.other}
			drafted, err := Profile(t.Context(), writeRepository(t, repository))
			if isGood := err == nil && drafted.GoodNews != "" && drafted.Text == nil; isGood != c.isGood {
				t.Errorf("got %+v and the error %v", drafted, err)
			}
		})
	}
}

func TestACertificateRotatorGetsItsSecret(t *testing.T) {
	expectDraft(t, "", files{
		"go.mod":                            "module example.com/tool\n",
		"main.go":                           "package main\nimport _ `" + certRotator + "`",
		"config/default/kustomization.yaml": "namePrefix: tool-\nnamespace: tool-system\nresources: [all.yaml]",
		"config/default/all.yaml": "---\n" + configuration("Mutating", "", "pods", "") +
			"---\n{apiVersion: v1, kind: Secret, metadata: {name: cert}}\n" +
			"---\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: a}}\n",
	}, "setup: [../My Tool/config/default, {object: {apiVersion: v1, kind: Secret, metadata: {name: tool-cert}}}]")
}
