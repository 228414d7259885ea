package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const helmRelease = "meta.helm.sh/release-name"

var chartVersion = regexp.MustCompile(`-v?\d+\.\d.*`)

// addOnOf names what a workload was installed as a part of.
func addOnOf(object *unstructured.Unstructured) string {
	labels := object.GetLabels()
	return cmp.Or(
		chartVersion.ReplaceAllString(labels["helm.sh/chart"], ""),
		object.GetAnnotations()[helmRelease],
		labels["app.kubernetes.io/part-of"],
		labels["app.kubernetes.io/name"],
		strings.TrimSuffix(object.GetName(), "-controller-manager"),
	)
}

// An addOn is the programs that are installed together, worst first.
type addOn []Tool

// addOns come worst first. A program that was named by itself is an add-on of its own.
func (r *Report) addOns() (all []addOn) {
	for _, tool := range r.Tools {
		at := slices.IndexFunc(all, func(other addOn) bool { return other[0].addOnOrTarget() == tool.addOnOrTarget() })
		if at < 0 {
			all = append(all, addOn{tool})
		} else {
			all[at] = append(all[at], tool)
		}
	}
	return all
}

func (t Tool) addOnOrTarget() string { return cmp.Or(t.AddOn, t.Target) }
