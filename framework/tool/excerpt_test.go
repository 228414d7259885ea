package tool

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestTheEndOfALogHasTheError(t *testing.T) {
	many := func(lines string) string { return strings.Repeat(lines, 200) }
	nodeStack := many("    at Object.<anonymous> (/app/node_modules/client/dist/config.js:41:9)\n")
	for name, crash := range map[string]string{
		"Node":          "Error: THE CAUSE\n" + nodeStack + "\nNode.js v22.1.0\n",
		"Node, a dump":  "HttpError: THE CAUSE\n" + nodeStack + "  response: IncomingMessage {\n" + many("    _events: [Object],\n") + "  }\n}\n\nNode.js v22.1.0\n",
		"Java":          "Exception in thread \"main\" io.Wrapped: THE CAUSE\r\n" + many("\tat io.A.b(A.java:1)\r\n") + "Caused by: io.Other\r\n" + many("\tat io.C.d(C.java:2)\r\n") + "\t... 12 more\r\n",
		"Python, chain": "KeyError: THE CAUSE\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n" + strings.Repeat("  File \"a.py\", line 3, in f\n    g()\n    ~^^\n", 5) + "SystemExit: 1\n",
		"Go":            "panic: THE CAUSE\n\n" + many("goroutine 7 [select, 2 minutes]:\nmain.(*T).run(0xc000, {0x1, 0x2})\n\t/src/main.go:12 +0x1d\ncreated by main.main in goroutine 1\n\t/src/main.go:5 +0x2\n\n") + "exit status 2\n",
		"Go, zap":       "ERROR\tsetup\tTHE CAUSE\n" + many("main.main\n\t/src/main.go:12\n"),
		"Rust":          "thread 'main' panicked at src/main.rs:2:5:\nTHE CAUSE\nstack backtrace:\n" + many("  12: core::panicking::panic_fmt\n             at /rustc/library/core/src/panicking.rs:72:14\n"),
	} {
		// The terminal shows twelve lines.
		lines := strings.Split(LastLines([]byte(many("starting\n")+crash)), "\n")
		NewWithT(t).Expect(lines[len(lines)-12:]).To(ContainElement(ContainSubstring("THE CAUSE")), name)
	}
	const indentedMessage = "invalid:\n  [\n    {\n      code: unknown,\n      keys: [extra]\n    }\n  ]"
	NewWithT(t).Expect(LastLines([]byte(indentedMessage))).To(Equal(indentedMessage))
}

func TestTheErrorOfAStepIsNotLostUnderItsStack(t *testing.T) {
	_, err := newHost(t, configFor(t, profile.Profile{})).Exec(t.Context(), Exec{Args: shell("(echo THE CAUSE; yes '    at f (a.js:1:1)' | head -n 900) >&2; exit 1")})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("THE CAUSE")))
}
