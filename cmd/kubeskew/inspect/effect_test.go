//go:build e2e

package inspect

import (
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// TestEffectsAreTheServers takes each field of the pod out of its fixture, and asks a real server.
func TestEffectsAreTheServers(t *testing.T) {
	const minor = clusters.NewestMinor
	cluster := clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: minor}, Gates: fixtures.Gates(minor)})
	kind, _ := fixtures.KindNamed("Deployment")
	deployments := dynamic.NewForConfigOrDie(must(cluster.Info().RESTConfig())).Resource(kind.GVR).Namespace("default")
	all, checks, asked := newRisks(0, minor, nil), fixtures.Checks(), map[string]Effect{}
	for library := catalogue.OldestLibrary; library < minor; library++ {
		unknown := topmostOf(all.unknownTo(library, noManifests))
		for _, field := range unknown {
			entry, _ := catalogue.FieldAt("", field.Path)
			at := slices.IndexFunc(checks, func(check *fixtures.Check) bool { return check.ID == entry.Check && check.AppliesTo(kind) })
			if at < 0 || asked[field.Path] != "" {
				continue
			}
			object := fixtures.Build(kind, "effect", "default", checks[at:at+1]).Object
			// What refers to a field goes with it, as a container's claims go with the pod's.
			for _, dropped := range unknown {
				if dropped.Kind != "" || dropped.Library != field.Library || dropped.Effect == Refused && dropped.Path != field.Path {
					continue
				}
				path, _ := kind.Resolve(fieldpath.MustParse(dropped.Path))
				for _, parent := range fieldpath.Find(object.Object, path[:len(path)-1], kind.ListKeys) {
					delete(parent.Value.(map[string]any), path[len(path)-1].Name)
				}
			}
			_, err := deployments.Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			if asked[field.Path] = field.Effect; field.Effect == Refused && !apierrors.IsInvalid(err) || field.Effect == Lost && err != nil {
				t.Errorf("%s is said to be %s, but without it the server says: %v", field.Path, field.Effect, err)
			}
		}
	}
	if asked[sleep] != Refused || asked[appArmor] != Lost {
		t.Errorf("too little was asked: %v", asked)
	}
}
