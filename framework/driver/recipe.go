package driver

import (
	"cmp"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/profile/manifest"
	"github.com/kubeskew/kubeskew/framework/profile/secret"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Recipe repeats one check by hand.
type Recipe struct {
	job     *plan.Job
	file    string
	objects []*unstructured.Unstructured
	// In commands, a lone | is a pipe. remarks tell of steps that kubectl cannot do.
	commands [][]string
	remarks  []string
}

var situationRemarks = map[result.Situation]string{
	result.Existing: "Apply the file before the tool starts.",
	result.Edited:   "Then edit or remove the field, and make the tool act again.",
	result.Conflict: "It takes a conflict: change the object between the tool's read and its write.",
	result.Deleted:  "Then delete the object.",
}

// RecipeFor gives the content of a file: the least that shows a finding on any cluster where the tool runs.
func RecipeFor(job *plan.Job, family plan.Family, check *fixtures.Check, situation result.Situation, file string) ([]byte, error) {
	const name, namespace = "kubeskew-repro", "default"
	job = job.ProcessOf(family)
	f := &Fixture{Fixture: record.Fixture{Name: name, Family: family}, job: job, kind: job.Kind(family.Kind)}
	if situation == result.Bystander && !family.OptedOut {
		f.Situation = situation
	}
	if check != fixtures.Plain() {
		f.checks = append(f.checks, check)
	}
	if err := f.build(namespace, job.StandInVars(namespace, job.Version)); err != nil {
		return nil, err
	}
	r, mentioned := &Recipe{job: job, file: file, commands: [][]string{{"kubectl", "apply", "-f", file}}}, record.ToJSON(f.object.Object).String()
	for _, companion := range fixtures.Companions(namespace) {
		if companion.GetName() != "default" && strings.Contains(mentioned, `"`+companion.GetName()+`"`) {
			r.objects = append(r.objects, companion)
		}
	}
	r.add(f, f.scenario.Given)
	r.objects = append(r.objects, f.object)
	if status := f.object.Object["status"]; status != nil {
		patch := record.ToJSON(map[string]any{"status": status}).String()
		r.commands = append(r.commands, []string{"kubectl", "patch", f.Kind, name, "--subresource=status", "--type=merge", "-p", patch})
	}
	if remark := situationRemarks[situation]; remark != "" {
		r.remarks = append(r.remarks, remark)
	}
	driver := drivers[job.Profile.Type]
	if err := driver.describe(f, r); err != nil {
		return nil, err
	}
	if _, isOffline := driver.(offline); !isOffline && f.Situation == "" {
		f.vars["attempt"] = "1"
		r.add(f, f.scenario.Trigger)
		r.commands = append(r.commands, []string{"kubectl", "get", f.Kind, name, "-o", "yaml"})
	}
	return r.encode()
}

func (r *Recipe) add(f *Fixture, steps []profile.Step) {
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
			command := []string{"kubectl", "patch", cmp.Or(step.Patch.Kind, f.Kind), cmp.Or(step.Patch.Name, f.Name), "-p", record.ToJSON(step.Patch.Merge).String()}
			if step.Patch.Status {
				command = append(command, "--subresource=status")
			}
			if strings.Contains(cmp.Or(step.Patch.APIVersion, f.object.GetAPIVersion()), ".") {
				command = append(command, "--type=merge")
			}
			r.commands = append(r.commands, command)
		case step.HTTP != nil:
			r.remarks = append(r.remarks, fmt.Sprintf("The profile also calls the tool at %s.", step.HTTP.URL))
		}
	}
}

func (r *Recipe) encode() ([]byte, error) {
	var text []byte
	comment := func(line string) {
		// A line break in a profile's text must not end the comment.
		text = fmt.Appendf(text, "# %s\n", strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }), " "))
	}
	comment(fmt.Sprintf("With %s at work on Kubernetes %s, run:", r.job.Profile.Name, r.job.Version))
	for _, command := range r.commands {
		// Once quoted or made printable, a secret would no longer be recognised.
		words := make([]string, len(command))
		for i, word := range command {
			words[i] = r.job.Redact(word)
		}
		comment("  " + strings.ReplaceAll(shellescape.QuoteCommand(words), " '|' ", " | "))
	}
	for _, remark := range r.remarks {
		comment(r.job.Redact(remark))
	}
	for _, object := range r.objects {
		for _, field := range []string{"data", "stringData"} {
			values, _ := object.Object[field].(map[string]any)
			for key := range values {
				if object.GetKind() == "Secret" {
					values[key] = secret.Marker
				}
			}
		}
	}
	documents, err := manifest.Encode(r.objects...)
	return append(text, documents...), err
}
