package tool

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const key = "-----BEGIN EC PRIVATE KEY-----\nKEYBODY\n-----END EC PRIVATE KEY-----"

func TestRedact(t *testing.T) {
	secrets := spellings([]string{"abcabc", "cdef", "two\nlines", "1", "a-long-secret-value"})
	for text, want := range map[string]string{
		"1 abc":                                  "1 abc",
		"x abcabcabcdef y":                       "x [redacted] y",
		`{"v":"two\nlines"}`:                     `{"v":"[redacted]"}`,
		"cut at a-long-sec":                      "cut at [redacted]",
		"a " + key + " b":                        "a [redacted] b",
		strings.ReplaceAll(key, "\n", `\n`):      "[redacted]",
		"a " + key[:35]:                          "a [redacted]",
		key[:30] + strings.Repeat("x", maxKey+2): "[redacted]xx",
		"-----BEGIN CERTIFICATE-----\n":          "-----BEGIN CERTIFICATE-----\n",
	} {
		NewWithT(t).Expect(redact(text, secrets)).To(Equal(want))
	}
}

func TestRedactionDoesNotDependOnWriteBoundaries(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	secrets := []string{"abab", "babc", "token"}
	words := append([]string{"a", "b", "tok", "-", "\n", key, key[:20]}, secrets...)
	for range 2000 {
		text := ""
		for range random.IntN(12) {
			text += words[random.IntN(len(words))]
		}
		var got strings.Builder
		stream := newRedactor(&got, secrets)
		for rest := text; rest != ""; {
			n := 1 + random.IntN(min(len(rest), 9))
			stream.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		stream.flush()
		g.Expect(got.String()).To(Equal(redact(text, secrets)), "%q", text)
		g.Expect(got.String()).NotTo(MatchRegexp("abab|babc|token|KEYBODY"))
	}
}
