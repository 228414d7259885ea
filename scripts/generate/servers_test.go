//go:build e2e

package main

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

func TestServersAgreeWithTheCatalogue(t *testing.T) {
	for _, server := range []fixtures.Server{{Minor: 23, Gated: true}, {Minor: 29}, {Minor: 30, Gated: true}, {Minor: clusters.NewestMinor, Gated: true}} {
		t.Run(fmt.Sprintf("1.%d gated=%t", server.Minor, server.Gated), func(t *testing.T) {
			g := NewWithT(t)
			spec := clusters.Spec{Version: clusters.Version{Minor: server.Minor}}
			if server.Gated {
				spec.Gates = fixtures.Gates(server.Minor)
			}
			s, err := newSession(t.Context(), clustertest.Start(t, spec).Info())
			g.Expect(err).NotTo(HaveOccurred())

			fields := expectPacksToComeBack(t, s, server)
			expectEachCheckToStandAlone(t, s, server)
			if server.Minor == clusters.NewestMinor {
				expectCoverage(t, s, fields)
				expectPrivilegeToBeDeclared(t, s, server)
			}
		})
	}
}

// expectPacksToComeBack really stores every pack, and returns the leaves that it read back.
func expectPacksToComeBack(t *testing.T, s *session, server fixtures.Server) survey {
	g := NewWithT(t)
	answers := survey{}
	for _, kind := range fixtures.Kinds() {
		checks := slices.DeleteFunc(allChecks(), func(c *fixtures.Check) bool { return !c.On(kind, server).Stored })
		for i, pack := range fixtures.Pack(kind, server, checks) {
			fixture := fixtures.Build(kind, fmt.Sprint("pack-", i), namespace, pack)
			parts := fixture.Parts
			// The objects that exist before a tool starts have the plain status, whatever their pack.
			if !pack[0].InStatus {
				parts = append(parts, fixtures.Part{Check: fixtures.PlainStatus(), Values: fixtures.AddPlainStatus(kind, fixture.Object)})
			}
			g.Expect(s.store(t.Context(), fixture.Object)).Error().NotTo(HaveOccurred(), "%s in a %s", pack[0].ID, kind.Name)
			stored, err := s.resource(fixture.Object).Get(t.Context(), fixture.Object.GetName(), metav1.GetOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			for _, part := range parts {
				answer := readBack(kind, part, stored)
				g.Expect(answer.dropped).To(BeEmpty(), "%s in a %s", part.Check.ID, kind.Name)
				answers[question{part.Check, kind.Name}] = answer
			}
			// Writing back what was read must be harmless, or a correct tool would be blamed.
			stored, err = s.resource(stored).UpdateStatus(t.Context(), stored, metav1.UpdateOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			stored, err = s.resource(stored).Update(t.Context(), stored, metav1.UpdateOptions{})
			g.Expect(err).NotTo(HaveOccurred())

			changes, removals := fixtures.Edits(kind, fixture.Object.Object)
			if pack[0] == fixtures.Plain() {
				changes = fixtures.ControlEdits(kind, fixture.Object.Object, 1)
				removals = fixtures.ControlEdits(kind, fixture.Object.Object, 2)
			}
			expectEditsToBeStored(t, s, expectEditsToBeStored(t, s, stored, changes), removals)
		}
	}
	return answers
}

func expectEditsToBeStored(t *testing.T, s *session, object *unstructured.Unstructured, edits []fixtures.Edit) *unstructured.Unstructured {
	if len(edits) == 0 {
		return object
	}
	g := NewWithT(t)
	for _, edit := range edits {
		if edit.Removes != nil {
			fieldpath.Remove(object.Object, edit.Removes)
		} else {
			fieldpath.Set(object.Object, edit.Path, edit.To)
		}
	}
	stored, err := s.resource(object).Update(t.Context(), object, metav1.UpdateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	for _, edit := range edits {
		if edit.Removes == nil {
			g.Expect(fieldpath.Get(stored.Object, edit.Path)).To(Equal(edit.To), "%s of a %s", edit.Path, object.GetKind())
		}
	}
	return stored
}

// expectEachCheckToStandAlone tries each check by itself, in a kind that changes with the check and the server.
func expectEachCheckToStandAlone(t *testing.T, s *session, server fixtures.Server) {
	for i, check := range fixtures.Checks() {
		kinds := kindsOf(check)
		kind := kinds[(i+server.Minor)%len(kinds)]
		answer, err := s.askAlone(t.Context(), check, kind)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		if want := check.On(kind, server); answer.stored() != want.Stored {
			t.Errorf("%s alone in a %s: the catalogue says %+v; the server dropped %v and refused with: %v", check.ID, kind.Name, want, answer.dropped, answer.refusal)
		}
	}
}

// expectCoverage counts what came back against the server's own schema.
func expectCoverage(t *testing.T, s *session, answers survey) {
	g := NewWithT(t)
	schema, err := s.readSchema(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	readBack := (&assembly{schema: schema}).keepers(&measurement{}, answers)

	var fields []catalogue.Field
	for key, shape := range schema {
		field, listed := catalogue.FieldAt(key.kind, key.path)
		g.Expect(listed).To(BeTrue(), "the catalogue lacks %s", key)
		g.Expect(field.ListKeys).To(Equal(shape.listKeys), "%s", key)
		g.Expect(field.Check != "").To(Equal(readBack[key] != nil), "whether %s came back", key)
		g.Expect(field.LeftOut == "" || field.LeftOut == whyLeftOut(field)).To(BeTrue(), "the reason for leaving out %s is stale", key)
		fields = append(fields, field)
	}
	g.Expect(shareOf(fields, inCreatablePodSpec).percent()).To(BeNumerically(">=", 95))
}

func expectPrivilegeToBeDeclared(t *testing.T, s *session, server fixtures.Server) {
	// From 1.35 the level allows an unmasked /proc in a user namespace, which older clusters still refuse.
	const latest, strictest = "latest", "v1-34"
	g := NewWithT(t)
	for name, version := range map[string]string{latest: "latest", strictest: "v1.34"} {
		labels := map[string]string{"pod-security.kubernetes.io/enforce": "baseline", "pod-security.kubernetes.io/enforce-version": version}
		g.Expect(s.furnish(t.Context(), name, labels)).To(Succeed())
	}
	pod, _ := fixtures.KindNamed("Pod")
	for _, check := range allChecks() {
		if !check.On(pod, server).Stored {
			continue
		}
		objectIn := func(namespace string) *unstructured.Unstructured {
			return fixtures.Build(pod, "probe", namespace, []*fixtures.Check{check}).Object
		}
		if check.Privileged {
			object := objectIn(strictest)
			_, err := s.resource(object).Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			g.Expect(err).To(MatchError(ContainSubstring("violates PodSecurity")), check.ID)
		} else {
			g.Expect(s.create(t.Context(), objectIn(latest), metav1.DryRunAll)).Error().NotTo(HaveOccurred(), check.ID)
		}
	}
}
