package profile

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func objectOf(t *testing.T, text string) (object Object) {
	t.Helper()
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &object)).To(Succeed())
	return object
}

func TestPlaces(t *testing.T) {
	var got []string
	for _, place := range Places(objectOf(t, `{a: "${pod}", b: [{c: "${pod.spec.volumes}"}], d: "${fixture}", text: "x-${pod.spec.hostname}", name: "${case}"}`)) {
		got = append(got, place.From.String()+" in "+place.To.String())
	}
	NewWithT(t).Expect(got).To(ConsistOf("pod.spec in a.spec", "pod.spec.volumes in b[0].c", "spec in d.spec"))
}

func TestAPartThatTheFixtureLacksIsLeftOut(t *testing.T) {
	vars := Vars{"fixture": objectOf(t, `{kind: Service, spec: {type: ClusterIP}}`)}
	resource := objectOf(t, `{spec: {type: "${fixture.spec.type}", empty: {}, routing: {policy: "${fixture.spec.trafficDistribution}"}, list: [kept, "${fixture.spec.ports}"]}}`)
	NewWithT(t).Expect(WithoutMissingParts(resource, vars)).To(Equal(objectOf(t, `{spec: {type: "${fixture.spec.type}", empty: {}, list: [kept]}}`)))
}

func TestPathsMayGoOnCallingTheMainContainerApp(t *testing.T) {
	renamed, _, err := Scenario{MainContainer: "db", Owns: []string{"container[name=app].env", "pod.spec.containers[name=app].image", "pod.spec.volumes[name=app]"}}.WithMainContainer(nil)
	NewWithT(t).Expect(renamed.Owns, err).To(Equal([]string{"container[name=db].env", "pod.spec.containers[name=db].image", "pod.spec.volumes[name=app]"}))
}
