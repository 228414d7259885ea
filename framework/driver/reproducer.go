package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// A reproducer repeats one check by hand.
type reproducer struct {
	job             *plan.Job
	file, namespace string
	objects         []*unstructured.Unstructured
	// In commands, a lone | is a pipe. remarks tell of steps that kubectl cannot do.
	commands [][]string
	remarks  []string
}

var situationRemarks = map[result.Situation]string{
	result.Existing:     "Apply the file before the tool starts.",
	result.Edited:       "Then edit or remove the field, and make the tool act again.",
	result.Conflict:     "It takes a conflict: change the object between the tool's read and its write.",
	result.Deleted:      "Then delete the object.",
	result.Restarted:    "Once the tool has handled the object, start the tool again.",
	result.CoManaged:    "Then add the field to the tool's own object with kubectl edit, and make the tool act again.",
	result.OptInRemoved: "Then remove the labels and annotations with which the object opts in.",
	result.Debugged:     "Then add two ephemeral containers that have the field, one after the other.",
	result.Idle:         "Then leave the object alone for a minute.",
}

// Reproducer returns the smallest manifest that reproduces a finding by hand, with the commands as comments.
func Reproducer(
	job *plan.Job, family plan.Family, check *fixtures.Check, situation result.Situation, ownContainer, file string,
) ([]byte, error) {
	const name = "kubeskew-repro"
	namespace := "default"
	if job.Keep {
		namespace = job.Namespace() // where the tool is at work on the kept cluster
	}
	job = job.ProcessOf(family)
	f := &Fixture{Fixture: record.Fixture{Name: name, Family: family}, blueprint: blueprint{job: job, kind: job.Kind(family.Kind)}}
	f.OwnContainer = ownContainer
	if situation == result.Bystander && !family.OptedOut {
		f.Situation = situation
	}
	if check != fixtures.Plain() {
		f.WithStatus = check.InStatus
		f.checks = append(f.checks, check)
	}
	if err := f.build(namespace, job.StandInVars(namespace, job.Version)); err != nil {
		return nil, err
	}
	r := &reproducer{job: job, file: file, namespace: namespace, commands: [][]string{{"kubectl", "apply", "-f", file}}}
	mentioned := record.ToJSON(f.object.Object).String()
	for _, companion := range fixtures.Companions(namespace) {
		if isReferredTo(companion, mentioned) {
			r.objects = append(r.objects, companion)
		}
	}
	r.addAccounts(f, mentioned)
	r.add(f, f.profile.Given)
	r.objects = append(r.objects, f.object)
	if status := f.object.Object["status"]; status != nil {
		patch := record.ToJSON(map[string]any{"status": status}).String()
		r.commands = append(r.commands, []string{"kubectl", "patch", f.Kind, name, "--subresource=status", "--type=merge", "-p", patch})
	}
	if remark := situationRemarks[situation]; remark != "" {
		r.remarks = append(r.remarks, remark)
	}
	if err := toolTypes[job.Profile.Type].describe(f, r); err != nil {
		return nil, err
	}
	if job.Profile.Type != profile.Filter && f.Situation == "" {
		f.vars["attempt"] = "1"
		r.add(f, f.profile.Trigger)
		r.commands = append(r.commands, []string{"kubectl", "get", f.Kind, name, "-o", "yaml"})
	}
	return r.encode()
}

// isReferredTo looks for a companion's name in an object's JSON.
// A PriorityClass or the like is named after the namespace, so its key must match too.
func isReferredTo(companion *unstructured.Unstructured, object string) bool {
	quoted := `"` + companion.GetName() + `"`
	if companion.GetNamespace() == "" {
		return strings.Contains(object, companion.GetKind()[1:]+`Name":`+quoted)
	}
	return companion.GetName() != "default" && strings.Contains(object, quoted)
}

func (r *reproducer) add(f *Fixture, steps []profile.Step) {
	for _, step := range steps {
		step, err := profile.Expand(step, f.vars)
		switch {
		case err != nil:
			r.remarks = append(r.remarks, "The profile has a further step, which needs values from the stored object.")
		case step.Apply != nil:
			r.objects = append(r.objects, &unstructured.Unstructured{Object: step.Apply})
		case step.Exec != nil:
			r.commands = append(r.commands, step.Exec)
		case step.Patch != nil:
			r.commands = append(r.commands, patchCommand(f, *step.Patch))
		case step.WaitFor != nil && step.WaitFor.Name != "" && !step.WaitFor.Absent:
			r.remarks = append(r.remarks, fmt.Sprintf("The profile waits for the %s %s. If a command does not find it, try again.", step.WaitFor.Kind, step.WaitFor.Name))
		case step.HTTP != nil:
			r.remarks = append(r.remarks, fmt.Sprintf("The profile also calls the tool at %s.", step.HTTP.URL))
		}
	}
}

// patchCommand sends what the step does. kubectl's default, a strategic merge, is refused for a custom resource.
func patchCommand(f *Fixture, patch profile.Patch) []string {
	target := cmp.Or(patch.Target, profile.Target{APIVersion: f.object.GetAPIVersion(), Kind: f.Kind, Name: f.Name})
	kind := schema.FromAPIVersionAndKind(target.APIVersion, target.Kind)
	command := []string{"kubectl", "patch", kind.Kind, target.Name, "-p", record.ToJSON(patch.Merge).String()}
	if !scheme.Scheme.Recognizes(kind) {
		command[2] += "." + kind.Version + "." + kind.Group
		command = append(command, "--type=merge")
	}
	if patch.Status {
		command = append(command, "--subresource=status")
	}
	if target.Namespace != "" {
		command = append(command, "--namespace="+target.Namespace)
	}
	return command
}

// addAccounts adds the service accounts of setup that the object runs as or names. A server refuses a Pod whose own is missing.
func (r *reproducer) addAccounts(f *Fixture, mentioned string) {
	runsAs, _ := fieldpath.Get(f.built.Object, f.kind.PodSpec().With(fieldpath.Field("serviceAccountName"))).(string)
	for _, object := range r.job.Accounts {
		account := (&unstructured.Unstructured{Object: object}).DeepCopy()
		if name := account.GetName(); name == "default" && runsAs == "" || name != "default" && strings.Contains(mentioned, `"`+name+`"`) {
			account.SetNamespace("")
			r.objects = append(r.objects, account)
		}
	}
	isThere := func(object *unstructured.Unstructured) bool {
		return object.GetKind() == "ServiceAccount" && object.GetName() == runsAs
	}
	if runsAs != "" && runsAs != "default" && !slices.ContainsFunc(r.objects, isThere) {
		r.objects = append(r.objects, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": map[string]any{"name": runsAs}}})
	}
}

func (r *reproducer) encode() ([]byte, error) {
	var text []byte
	comment := func(line string) {
		// A line break in a profile's text must not end the comment.
		text = fmt.Appendf(text, "# %s\n", strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }), " "))
	}
	comment(fmt.Sprintf("With %s at work on Kubernetes %s, run:", r.job.Profile.Name, r.job.Version))
	for _, command := range r.commands {
		comment("  " + strings.ReplaceAll(shellescape.QuoteCommand(command), " '|' ", " | "))
	}
	for _, remark := range r.remarks {
		comment(remark)
	}
	for _, object := range r.objects {
		// Drop the namespace, so that the objects go to the kubeconfig's, as the commands do.
		if object.GetNamespace() == r.namespace {
			object.SetNamespace("")
		}
		secret.Blank(object.Object)
	}
	documents, err := manifest.Encode(r.objects...)
	return append(text, documents...), err
}
