package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// A Recipe repeats one check by hand.
type Recipe struct {
	Objects []*unstructured.Unstructured
	// Remarks tell of steps that kubectl cannot do.
	Remarks []string

	filter []string
	after  [][]string
}

// Commands are what to run, given the file that holds the objects. A lone | is a pipe.
func (r *Recipe) Commands(file string) [][]string {
	if r.filter != nil {
		return [][]string{slices.Concat([]string{"cat", file, "|"}, r.filter, strings.Fields("| kubectl create --dry-run=server -o yaml -f -"))}
	}
	return append([][]string{{"kubectl", "apply", "-f", file}}, r.after...)
}

// RecipeFor builds a fixture with just this check, in the default namespace, and the profile's steps around it.
func RecipeFor(job *plan.Job, id plan.Family, check *fixtures.Check) (*Recipe, error) {
	const name, namespace = "kubeskew-repro", "default"
	var checks []*fixtures.Check
	if check != fixtures.Plain() {
		checks = append(checks, check)
	}
	sub, err := prepare(&job.Plan, &job.Build, id, checks, name, namespace, job.StandInVars(namespace, job.Version))
	if err != nil {
		return nil, err
	}

	recipe, mentioned := &Recipe{}, fingerprint(sub.object.Object)
	for _, companion := range fixtures.Companions(namespace) {
		if companion.GetName() != "default" && strings.Contains(mentioned, `"`+companion.GetName()+`"`) {
			recipe.Objects = append(recipe.Objects, companion)
		}
	}
	recipe.add(sub, sub.scenario.Given)
	recipe.Objects = append(recipe.Objects, sub.object)
	kind := sub.object.GetKind()
	switch {
	case sub.toolType == profile.Filter:
		recipe.filter, err = profile.Expand(withEnv(job.Profile.Env, job.Profile.Command), sub.vars)
	case sub.updatesResource():
		recipe.Remarks = append(recipe.Remarks, "Then change the image in the "+kind+", and look at its child.")
	case id.Operation == plan.Update:
		recipe.Remarks = append(recipe.Remarks, "Apply the file before the webhook is registered, and annotate after.")
		recipe.after = append(recipe.after, []string{"kubectl", "annotate", kind, name, "updated=true"})
	}
	sub.vars["attempt"] = "1"
	recipe.add(sub, sub.scenario.Trigger)
	recipe.after = append(recipe.after, []string{"kubectl", "get", kind, name, "-o", "yaml"})
	return recipe, err
}

func withEnv(env map[string]string, command []string) []string {
	if len(env) == 0 {
		return command
	}
	words := []string{"env"}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		words = append(words, name+"="+env[name])
	}
	return append(words, command...)
}

func (r *Recipe) add(sub *subject, steps []profile.Step) {
	for _, step := range steps {
		step, err := profile.Expand(step, sub.vars)
		switch {
		case err != nil:
			r.Remarks = append(r.Remarks, "The profile has a further step, which needs values from the stored object.")
		case step.Apply != nil:
			r.Objects = append(r.Objects, &unstructured.Unstructured{Object: step.Apply})
		case step.Exec != nil:
			r.after = append(r.after, step.Exec)
		case step.Patch != nil:
			command := []string{"kubectl", "patch", cmp.Or(step.Patch.Kind, sub.object.GetKind()), cmp.Or(step.Patch.Name, sub.name), "-p", fingerprint(step.Patch.Merge)}
			if step.Patch.Status {
				command = append(command, "--subresource=status")
			}
			if strings.Contains(cmp.Or(step.Patch.APIVersion, sub.object.GetAPIVersion()), ".") {
				command = append(command, "--type=merge")
			}
			r.after = append(r.after, command)
		case step.HTTP != nil:
			r.Remarks = append(r.Remarks, fmt.Sprintf("The profile also calls the tool at %s.", step.HTTP.URL))
		}
	}
}
