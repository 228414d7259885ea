package tool

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"
)

// withoutWebProxy removes the user's HTTPS_PROXY for a program that ignores NO_PROXY, or that
// runs in a sandbox and cannot reach it. One that the profile sets is kept.
func (h *Host) withoutWebProxy(env []string, program string, sandboxed bool) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, own := h.config.Profile.Env[name]
		return strings.EqualFold(name, "HTTPS_PROXY") && !own && (sandboxed || ignoresNoProxy(program))
	})
}

// scanned has the answers of ignoresNoProxy, since a filter is run hundreds of times.
var scanned sync.Map

// ignoresNoProxy spots kube-rs, which reads HTTPS_PROXY and not NO_PROXY. Its module paths survive stripping.
func ignoresNoProxy(program string) bool {
	answer, known := scanned.Load(program)
	if !known {
		content, _ := os.ReadFile(program) // starting it will tell of an error
		answer = bytes.Contains(content, []byte("kube_client::"))
		scanned.Store(program, answer)
	}
	return answer.(bool)
}
