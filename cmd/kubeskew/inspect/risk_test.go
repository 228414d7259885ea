package inspect

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
)

const (
	sleep    = "pod.spec.containers[*].lifecycle.preStop.sleep"
	appArmor = "pod.spec.securityContext.appArmorProfile"
	sidecar  = "pod.spec.initContainers[*].restartPolicy"
)

func goMod(t *testing.T, rest string) string {
	return writeFile(t.TempDir(), "go.mod", "module example.com/tool\ngo 1.21\n"+rest+"\n")
}

func place(tool Tool, path string) int {
	return slices.IndexFunc(tool.Fields, func(field Field) bool { return field.Path == path })
}

func TestALocalBinary(t *testing.T) {
	binary := writeFile(t.TempDir(), "tool", oldTool())
	tool := run(t, Options{Targets: []string{binary}}).Tools[0]
	if tool.API != oldAPI || tool.ControllerRuntime != "v0.16.3" || tool.Status != AtRisk {
		t.Fatalf("%+v", tool)
	}
	refused, lost := place(tool, sleep), place(tool, appArmor)
	if refused < 0 || lost < refused || tool.Fields[refused].Effect != Refused || tool.Fields[lost].Effect != Lost {
		t.Errorf("sleep must come first as refused, and AppArmor later as lost: %+v", tool.Fields)
	}
	if place(tool, sidecar) >= 0 || place(tool, sleep+".seconds") >= 0 {
		t.Errorf("a field that v0.28 knows, or one beneath another, is listed: %+v", tool.Fields)
	}

	tool = run(t, Options{Targets: []string{binary}, K8s: clusters.Version{Minor: 29}}).Tools[0]
	if at := place(tool, sleep); at < 0 || !tool.Fields[at].NeedsGate || place(tool, appArmor) >= 0 {
		t.Errorf("1.29 has sleep behind a gate, and no AppArmor field: %+v", tool.Fields)
	}
}

func TestOnlyTheSpecsOfWorkloadsAndServicesCount(t *testing.T) {
	budget := writeFile(t.TempDir(), "team.yaml", `
{apiVersion: v1, kind: Service, metadata: {name: web}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}
`)
	report := run(t, Options{Targets: []string{goMod(t, "require k8s.io/api v0.17.0")}, Workloads: []string{budget}})
	if tool := report.Tools[0]; report.Workloads != 1 || place(tool, "spec.trafficDistribution") < 0 ||
		place(tool, "status.hostIPs") >= 0 || place(tool, "spec.unhealthyPodEvictionPolicy") >= 0 {
		t.Errorf("%+v", report)
	}
}

func TestAVersionThatOnlyALibraryTellsOf(t *testing.T) {
	targets := []string{goMod(t, "require k8s.io/api v0.37.0")}
	if report := run(t, Options{Targets: targets, K8s: clusters.Version{Minor: 37}}); report.Caveat != "" || report.Tools[0].Status != Current {
		t.Errorf("%+v", report)
	}
	for minor, want := range map[int]string{38: "1.38 was not measured", 99: "Nothing is known of fields that came after 1.38"} {
		report := run(t, Options{Targets: targets, K8s: clusters.Version{Minor: minor}, Verbose: true})
		if at := place(report.Tools[0], "pod.spec.podNetwork"); at < 0 || !report.Tools[0].Fields[at].Unmeasured {
			t.Errorf("%+v", report.Tools[0])
		}
		if text := unwrapped(printed(report)); !strings.Contains(text, want) || !strings.Contains(text, "(not measured)") {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestAnUnmeasuredFieldFailsNoCRD(t *testing.T) {
	definition := crdtest.CRD("Thing", crdtest.Object(crdtest.Map{"template": crdtest.Template(37)}))
	for minor, want := range map[int]Verdict{37: Pass, 38: Warn} {
		if report := inspectCRDs(t, minor, definition); report.Verdict != want {
			t.Errorf("1.%d: %+v", minor, report.CRDs)
		}
	}
}

func TestWhatCannotBeTold(t *testing.T) {
	dir := t.TempDir()
	for target, want := range map[string]string{
		writeFile(dir, "packed", packed):                                   "cant-tell not a Go binary, or a packed one",
		writeFile(dir, "script", "#!/usr/bin/python3\n"):                   "cant-tell a script, not a Go binary",
		goMod(t, "require k8s.io/api v0.34.0\nreplace k8s.io/api => ./a"):  "cant-tell k8s.io/api is replaced by ./a",
		goMod(t, "require sigs.k8s.io/controller-runtime v0.16.3"):         "cant-tell it does not list all the modules that it uses",
		writeFile(dir, "go.mod", "module m\nrequire example.com/x v1.0.0"): "cant-tell it does not list all the modules that it uses",
		goMod(t, ""): "no-library",
	} {
		if got := summary(run(t, Options{Targets: []string{target}})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWorkloadsComeFirst(t *testing.T) {
	workloads := writeFile(t.TempDir(), "team.yaml", `
apiVersion: batch/v1
kind: CronJob
metadata: {name: "report\e[31m", namespace: shop}
spec: {jobTemplate: {spec: {template: {spec: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: plain}
spec: {template: {spec: {resources: {}, containers: [{name: app, lifecycle: {preStop: {exec: {command: [sleep]}}}}]}}}
---
{apiVersion: example.com/v1, kind: Custom, metadata: {name: thing}, spec: {containers: [{image: app}]}}
`)
	current, unaffected, affected := goMod(t, "require k8s.io/api v0.33.0"), goMod(t, "require k8s.io/api v0.30.0"), goMod(t, "require k8s.io/api v0.28.4")
	report := run(t, Options{Targets: []string{current, unaffected, affected}, Workloads: []string{workloads}, Verbose: true})
	if got := summary(report); got != "v0.28.4 | v0.30.0 | v0.33.0" || report.Tools[2].Status != Current {
		t.Fatalf("%+v", report.Tools)
	}
	if fields := report.Tools[0].Fields; fields[0].Path != appArmor || len(fields[0].UsedBy) != 1 || fields[1].UsedBy != nil || fields[1].Effect != Refused {
		t.Errorf("%+v", fields)
	}
	text := unwrapped(printed(report))
	for _, want := range []string{"IN USE, lost: appArmorProfile in CronJob shop/report", "refused: preStop.sleep", "no pod template: Custom thing", "not a verdict"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if strings.Contains(text, "\x1b") {
		t.Error("a workload's name reaches the terminal as an escape sequence")
	}
}

func TestBadArguments(t *testing.T) {
	dir := t.TempDir()
	configMap := writeFile(dir, "config.yaml", "{apiVersion: v1, kind: ConfigMap}")
	for want, o := range map[string]Options{
		"none of its 1 objects has a container": {Targets: []string{configMap}},
		"none of its 1 objects is a workload":   {Targets: []string{goMod(t, "")}, Workloads: []string{configMap}},
		"broken.yaml:2":                         {Targets: []string{writeFile(dir, "broken.yaml", "kind: Pod\n\tspec: {}\n")}},
		"no such file":                          {Targets: []string{dir + "/missing"}},
	} {
		if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMistypedFileIsNoImage(t *testing.T) {
	for target, isImage := range map[string]bool{
		"nginx:1.27": true, "example.com/tool": true, "localhost:5000/tool": true, "team/tool@sha256:" + strings.Repeat("0", 64): true,
		"manager": false, "bin/manager": false, "./tool:1": false, "charts.d/all.yaml": false,
	} {
		found := newTargets(nil)
		if err := found.add(target, Options{}); (err == nil) != isImage {
			t.Errorf("%s: %v", target, err)
		}
	}
}
