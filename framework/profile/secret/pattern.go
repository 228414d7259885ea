package secret

import (
	"regexp"
	"strings"
	"sync"
)

// telltales spare most text the patterns below, which are slow. Each match holds one.
var telltales = []string{"PRIVATE KEY", "LS0tLS1CRUdJTi", "eyJ", "earer ", "ghp_", "ghs_", "gho_", "github_pat_", "glpat-", "client-key-data", "token:", `token":`}

var secretPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|$)`,
		`(?:[A-Za-z0-9+/=]+\r?\n)*-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----`,
		// The same in base64, as in a Secret: PKCS #8, RSA and EC.
		`LS0tLS1CRUdJTi(?:BQUklWQVRFIEtFWS|BSU0EgUFJJVkFURSBLRVk|BFQyBQUklWQVRFIEtFWS)[A-Za-z0-9+/=]*`,
		`eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`,
		`[Bb]earer [\w.~+/-]{20,}=*`,
		`(?:gh[pso]_|github_pat_|glpat-)[\w-]{20,}`,
		`(?:client-key-data|\btoken)"?: *"?[\w.+/=-]{20,}`,
	}, "|"))
})

func maySecret(text string) bool {
	for _, telltale := range telltales {
		if strings.Contains(text, telltale) {
			return true
		}
	}
	return false
}

// Holds says that text has what looks like a private key or a token.
func Holds(text string) bool { return maySecret(text) && secretPattern().MatchString(text) }

// Redact hides what looks like a private key or a token.
func Redact(text string) string {
	if !maySecret(text) {
		return text
	}
	return secretPattern().ReplaceAllLiteralString(text, Marker)
}
