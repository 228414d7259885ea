package secret

import (
	"regexp"
	"strings"
	"sync"
)

// telltales are substrings of which every match below has one. Looking for them first avoids the slow patterns.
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
		tokenKey + `[\w.+/=-]{20,}`,
	}, "|"))
})

const tokenKey = `(?:client-key-data|\btoken)"?: *"?`

var (
	leadingKey  = regexp.MustCompile(`^` + tokenKey)
	urlPassword = regexp.MustCompile(`(://[^\s/:"']*:)([^\s/?#"']+)@`)
)

func maySecret(text string) bool {
	for _, telltale := range telltales {
		if strings.Contains(text, telltale) {
			return true
		}
	}
	return false
}

// Holds says that text has what looks like a private key or a token.
func Holds(text string) bool { return redactShapes(text) != text }

// Redact hides what looks like a private key or a token, and the password in a URL.
func Redact(text string) string {
	if strings.Contains(text, "://") {
		text = urlPassword.ReplaceAllStringFunc(text, func(found string) string {
			if parts := urlPassword.FindStringSubmatch(found); !placeholder.MatchString(parts[2]) {
				return parts[1] + Marker + "@"
			}
			return found
		})
	}
	return redactShapes(text)
}

func redactShapes(text string) string {
	if !maySecret(text) {
		return text
	}
	return secretPattern().ReplaceAllStringFunc(text, func(found string) string {
		// The key stays, so that YAML and JSON can still be read.
		key := leadingKey.FindString(found)
		if key != "" && filePath.MatchString(found[len(key):]) {
			return found
		}
		return key + Marker
	})
}
