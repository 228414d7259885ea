package secret

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func setOf(values ...string) *Set {
	s := &Set{}
	s.Add(values...)
	return s
}

func TestKnownValuesAreHiddenInEachSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"1 abc":                         "1 abc",
		"x abcabcdefg y abcabc":         "x REDACTED-1 y REDACTED-2",
		`{"v":"two\nlines"}`:            `{"v":"REDACTED-1"}`,
		"YWJjYWJj":                      "REDACTED-1",
		"cut at q7Zr2mXv9Lp4Tb":         "cut at REDACTED-1Tb",
		"a-not-secret":                  "a-not-secret",
		"-----BEGIN CERTIFICATE-----\n": "-----BEGIN CERTIFICATE-----\n",
	} {
		secrets := setOf("abcabc", "bcdefg", "two\nlines", "1", "q7Zr2mXv9Lp4Tb8Kd3Wn6Yc1", "a-not-secret")
		NewWithT(t).Expect(secrets.Hide(text)).To(Equal(want))
	}
}

func TestTheScannerFindsWhatNobodyNamed(t *testing.T) {
	g := NewWithT(t)
	const hidden = "q7Zr2mXv9Lp4Tb8Kd3Wn6Yc1"
	for _, text := range []string{
		"-----BEGIN EC PRIVATE KEY-----\n" + hidden + "\n-----END EC PRIVATE KEY-----",
		"-----BEGIN PRIVATE KEY-----\n" + hidden,
		hidden + "\n-----END RSA PRIVATE KEY-----",
		"tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0t" + hidden,
		"Authorization: Bearer " + hidden,
		"eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJzeXN0ZW0ifQ." + hidden,
		`{"token":"` + hidden + `"}`,
		"    token: " + hidden,
		"map[token:" + hidden + "]",
		"ghp_" + hidden + "aB3dE5gH7jK9",
		"sk_live_" + hidden,
		"http://user:" + hidden + "@proxy.example.test",
		"https://" + hidden + "@errors.example.test/1",
		"shop:" + hidden + "@tcp(db:3306)/shop",
		"https://hooks.slack.com/services/T01/B02/" + hidden,
		"https://discord.com/api/webhooks/12345/" + hidden,
		"https://chat.example.test/hooks/" + hidden,
	} {
		padding := strings.Repeat("an ordinary line about a key.\n", 1000)
		secrets := &Set{}
		once := secrets.Hide(padding + text + "\n." + padding)
		g.Expect(strings.ReplaceAll(once, padding, "")).To(And(ContainSubstring(Marker), Not(ContainSubstring(hidden[4:16]))), text)
		g.Expect(secrets.Hide(once) == once).To(BeTrue(), "hiding %s twice", text)
		g.Expect(secrets.FirstLine("a\nb.\n" + text)).To(Equal(3))
	}
	g.Expect(setOf().HideJSON(`{"token":"` + hidden + `"}`)).To(Equal(`{"token":"REDACTED-1"}`))
	for _, harmless := range []string{
		"invalid bearer token", "serviceAccountToken: {path: token}", "token: REDACTED", "key=kubeskew-4f9a2c/deployment-17",
		"postgres://admin:${password}@db", "example.com/widget@sha256:" + strings.Repeat("0f", 32), "token: /var/run/secrets/kubernetes.io/token",
	} {
		g.Expect(setOf().Hide(harmless)).To(Equal(harmless))
	}
}

func TestWordsThatAreInKubeskewOrNameSomethingArePublic(t *testing.T) {
	g, secrets := NewWithT(t), NewSet()
	// These are made up as the test runs, so that its program does not hold them.
	private, named := strings.Repeat("zq", 4), strings.Repeat("xk", 4)
	encoded := base64.StdEncoding.EncodeToString([]byte("controller"))
	secrets.AddObject(map[string]any{
		"kind": "Secret", "metadata": map[string]any{"name": named + "-login"},
		"data": map[string]any{"username": encoded}, "stringData": map[string]any{"name": private, "user": named},
	})
	public := "controller " + encoded + " " + named + " "
	g.Expect(secrets.Hide(public + private)).To(Equal(public + "REDACTED-1"))
}

func TestHidingKeepsADocumentsStructure(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", `"`, `\`, "\n", "'", " ", "{", ": ", "#", "<"}
	text := func() (s string) {
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 300 {
		value, before, after := "hidden"+text()+"hidden", text(), text()
		document, _ := json.Marshal(map[string]any{"list": []any{before + value + after, 1}, "plain": before})
		want, _ := json.Marshal(map[string]any{"list": []any{before + "REDACTED-1" + after, 1}, "plain": before})
		g.Expect(setOf(value).HideJSON(string(document))).To(MatchJSON(want))
		g.Expect(setOf(value).HideYAML(document)).To(MatchYAML(want))
		g.Expect(setOf("unrelated").HideYAML(document)).To(Equal(document))
	}
}

func TestAPathInAVariablesFolderIsNoSecret(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Values(InCommand([]string{"tool", "--tls-private-key=${certDir}/tls.key"}))).To(BeEmpty())
	g.Expect(Values(InCommand([]string{"tool", "--tls-private-key=${certDir}hunter2-x9"}))).NotTo(BeEmpty())
}
