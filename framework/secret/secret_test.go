package secret

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const key = "-----BEGIN EC PRIVATE KEY-----\nKEYBODY\n-----END EC PRIVATE KEY-----"

func TestRedact(t *testing.T) {
	secrets := Set{}.With("abcabc", "bcdefg", "two\nlines", "1", "a-long-secret-value")
	for text, want := range map[string]string{
		"1 abc":                                  "1 abc",
		"x abcabcabcdefg y":                      "x REDACTED y",
		`{"v":"two\nlines"}`:                     `{"v":"REDACTED"}`,
		"cut at a-long-sec":                      "cut at REDACTED",
		"a " + key + " b":                        "a REDACTED b",
		strings.ReplaceAll(key, "\n", `\n`):      "REDACTED",
		"a " + key[:35]:                          "a REDACTED",
		key[:30] + strings.Repeat("x", maxKey+2): "REDACTEDxx",
		"-----BEGIN CERTIFICATE-----\n":          "-----BEGIN CERTIFICATE-----\n",
	} {
		NewWithT(t).Expect(secrets.Redact(text)).To(Equal(want))
	}
}

func TestRedactionDoesNotDependOnWriteBoundaries(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	secrets := Set{"abab", "babc", "token"}
	words := append([]string{"a", "b", "tok", "-", "\n", key, key[:20]}, secrets...)
	for range 2000 {
		text := ""
		for range random.IntN(12) {
			text += words[random.IntN(len(words))]
		}
		var got strings.Builder
		stream := secrets.Stream(&got)
		for rest := text; rest != ""; {
			n := 1 + random.IntN(min(len(rest), 9))
			stream.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		stream.Flush()
		g.Expect(Redact(got.String())).To(Equal(secrets.Redact(text)), "%q", text)
		g.Expect(got.String()).NotTo(MatchRegexp("abab|babc|token|KEYBODY"))
	}
}
