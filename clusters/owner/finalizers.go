package owner

import (
	"encoding/json"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The cluster's own finalizers stay: they guard such things as a cloud's load balancer.
var clusterFinalizer = regexp.MustCompile(`^(([^/]*\.)?(kubernetes|k8s)\.io(/|$)|foregroundDeletion$|orphan$)`)

// ReleasePatch is the merge patch that takes off the finalizers of a tool that
// has stopped, which would hold an object for ever. It is nil if there are none.
func ReleasePatch(object metav1.Object) []byte {
	kept := slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool { return !clusterFinalizer.MatchString(name) })
	if len(kept) == len(object.GetFinalizers()) {
		return nil
	}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"uid": object.GetUID(), "finalizers": kept}}) // strings always marshal
	return patch
}
