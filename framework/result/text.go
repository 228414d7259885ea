package result

import (
	"regexp"
	"strings"
	"sync"
)

// Bounds on text from a tool or a server. The whole of it is in the logs.
const (
	maxTextBytes = 8 << 10
	maxListItems = 200
)

const redacted = "[redacted]"

// secretMarkers spare most text the patterns below, which are slow. Each match holds one.
var secretMarkers = []string{"PRIVATE KEY", "LS0tLS1CRUdJTi", "eyJ", "earer ", "ghp_", "ghs_", "gho_", "github_pat_", "glpat-", "client-key-data", "token: ", `token":`}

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

var secretSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^((?:--[a-z]+=)?[\w.-]*(?:token|password|secret|api[_-]?key)=).+`)
})

func maySecret(text string) bool {
	for _, marker := range secretMarkers {
		if strings.Contains(text, marker) {
			return true
		}
	}
	return false
}

// HoldsSecret says that text has what looks like a private key or a token.
func HoldsSecret(text string) bool { return maySecret(text) && secretPattern().MatchString(text) }

// Redact hides what looks like a private key or a token.
func Redact(text string) string {
	if !maySecret(text) {
		return text
	}
	return secretPattern().ReplaceAllLiteralString(text, redacted)
}

// tidy keeps both ends of a long text: advice, and a log's last words, come last.
func tidy(text string) string {
	const gap, half = "\n[...]\n", maxTextBytes/2 - 8
	// Redact before the final cut, which could split a secret beyond recognition.
	if window := 4 * maxTextBytes; len(text) > 2*window {
		text = text[:window] + gap + text[len(text)-window:]
	}
	text = strings.ToValidUTF8(Redact(text), "\uFFFD")
	if len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
	}
	return text
}

func tidyList(items []string) []string {
	if len(items) > maxListItems {
		items = append(items[:maxListItems-1:maxListItems-1], "[...]")
	}
	for i := range items {
		items[i] = tidy(items[i])
	}
	return items
}

func redactCommand(command []string) []string {
	safe := make([]string, len(command))
	for i, argument := range command {
		safe[i] = secretSetting().ReplaceAllString(Redact(argument), "${1}"+redacted)
	}
	return safe
}

func (r *Report) tidyText() {
	r.Options.Command = redactCommand(r.Options.Command)
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		cluster.Error, cluster.ToolLog = tidy(cluster.Error), tidy(cluster.ToolLog)
		cluster.Notes, cluster.LastRequests = tidyList(cluster.Notes), tidyList(cluster.LastRequests)
	}
	for i := range r.Results {
		result := &r.Results[i]
		if result.Message != "" {
			result.Message = tidy(result.Message)
		}
		if diagnosis := result.Diagnosis; diagnosis != nil {
			diagnosis.Diff, diagnosis.Request = tidyList(diagnosis.Diff), tidy(diagnosis.Request)
		}
	}
}
