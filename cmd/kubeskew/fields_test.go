package main

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func fieldsOutput(arguments ...string) (string, error) {
	var output bytes.Buffer
	cmd := fieldsCommand()
	cmd.SetArgs(arguments)
	cmd.SetOut(&output)
	cmd.SetErr(io.Discard)
	err := cmd.Execute()
	return output.String(), err
}

func TestFieldsFilters(t *testing.T) {
	const sleep = "pod.spec.containers[*].lifecycle.preStop.sleep"
	for arguments, listsSleep := range map[string]bool{
		"--path PRESTOP.sleep":        true,
		"--path containers*sleep":     true,
		"--path grpc":                 false,
		"--k8s 1.29":                  true,
		"--k8s 1.23-1.28":             false,
		"--library v0.28.4":           true,
		"--library 0.29":              false,
		"--library v0.28 --k8s 1.28":  false,
		"--library v0.28 --k8s 1.30":  true,
		"--path no-such-field-at-all": false,
	} {
		t.Run(arguments, func(t *testing.T) {
			g := NewWithT(t)
			output, err := fieldsOutput(append(strings.Fields(arguments), "--json")...)
			g.Expect(err).NotTo(HaveOccurred())
			var listing fieldListing
			g.Expect(json.Unmarshal([]byte(output), &listing)).To(Succeed())
			g.Expect(listing.Fields).NotTo(BeNil())
			g.Expect(slices.ContainsFunc(listing.Fields, func(f listedField) bool { return f.Path == sleep })).To(Equal(listsSleep))
		})
	}
}

func TestFieldsPrintsWhatIsKnownOfEach(t *testing.T) {
	NewWithT(t).Expect(fieldsOutput("--path", "spec.containers[*].lifecycle.preStop.sleep")).To(And(
		MatchRegexp(`v0.29 +1.30 +1.29 +\S+preStop.sleep  \(preserve.prestop-sleep; gate PodLifecycleSleepAction\)`),
		MatchRegexp(`v0.29 +1.33 +1.32 +\S+sleep.seconds: 0  \(preserve.sleep-zero; gate PodLifecycleSleepActionAllowZero\)`),
	))
}

func TestFieldsOfAVersionThatOnlyALibraryTellsOf(t *testing.T) {
	g := NewWithT(t)
	const added, dropped = "pod.spec.podNetwork", "Pod status.volumeHealth"
	g.Expect(fieldsOutput("--k8s", "1.37")).To(And(
		MatchRegexp(`v0.37-v0.37 +- +1.37 +`+dropped), Not(ContainSubstring(added)), Not(ContainSubstring("not measured")),
	))
	g.Expect(fieldsOutput("--k8s", "1.38")).To(And(
		MatchRegexp(`v0.38 +1.38\? +- +`+added+` +\(not checked: it comes from k8s.io/api v0.38, and was not measured`),
		ContainSubstring("1.38 was not measured"), Not(ContainSubstring(dropped)), Not(ContainSubstring("Nothing is known")),
	))
	g.Expect(fieldsOutput("--k8s", "1.30,1.41", "--path", added, "--json")).To(And(
		ContainSubstring(`"unmeasured":true`), MatchRegexp(`"caveat":"1.41 .*Nothing is known of fields that came after 1.38`),
	))
}

func TestFieldsExplainsBadFilters(t *testing.T) {
	for arguments, message := range map[string]string{
		"--library 1.28":  "is v0.28",
		"--library v0.16": "starts at v0.17",
		"--k8s 1.9":       "--k8s: ",
	} {
		_, err := fieldsOutput(strings.Fields(arguments)...)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)))
	}
}
