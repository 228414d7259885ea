package secret

import (
	"regexp"
	"strings"
)

// A Setting is a value under a name: a variable, flag, header or key.
type Setting struct{ Name, Value string }

// certain is the Name of a value that is secret because of where it is, as in a Secret's data.
const certain = "\x00certain"

const secretWord = `token|secret|passw(or)?d|passphrase|pass|pwd|credentials?|authorization|(^|_)(auth|pat)|` +
	`(api|private|access|secret|signing|encryption|license|master|account)_?key`

// These match a name as snakeCase gives it.
var (
	secretName = regexp.MustCompile(`(` + secretWord + `)_?\d*$`)
	// harmlessName is a switch, or ends in a secret's word by chance.
	harmlessName = regexp.MustCompile(`^(no|use|with|ask|show|skip|enable|disable|require|automount)_|(by|com|sur|over|ask|proxy_)pass$`)
	// qualifiedName, such as SECRET_KEY_BASE, more often describes a secret than holds one.
	qualifiedName   = regexp.MustCompile(`(^|_)(` + secretWord + `)_`)
	descriptiveName = regexp.MustCompile(`_(name|namespace|id|ref|file|path|dir|version|hash)$`)

	// A keyName, such as STRIPE_KEY, holds a secret unless it is the key of a label, a cache or the like.
	keyName       = regexp.MustCompile(`_key$`)
	lookupKeyName = regexp.MustCompile(`(label|annotation|topology|selector|taint|cache|lock|leader|config|map|partition|sort|public|pub|data|socket)_key$`)

	// An ambiguousName is also used for the name of a Kubernetes Secret.
	ambiguousName = regexp.MustCompile(`(secret|credentials?)$`)
	referenceName = regexp.MustCompile(`/|(^|_)(tls|ssl|certs?|certificate|ca|pull|existing|kubeconfig)_.*(secret|credentials?)$`)
)

// These match a value.
var (
	objectName  = regexp.MustCompile(`^[a-z0-9./-]+$`)
	labelKey    = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+/[\w.-]+$`)
	methodName  = regexp.MustCompile(`^[A-Za-z-]+\d?$`)
	secretsName = regexp.MustCompile(`-(tls|certs?|ca|creds|credentials)$`)
	filePath    = regexp.MustCompile(`^(~|\.\.?|\$\{\w+\}|/[A-Z]?[a-z][a-z0-9._-]*)/[\w./@ %{}-]*$|^/[a-z._-]+$|^[\w./-]+\.(json|ya?ml|pem|key|crt|txt|conf)$`)
	placeholder = regexp.MustCompile(`^(\$+\{\w+\}|\$+\(.*|\{\{.*)$`)
	generated   = regexp.MustCompile(`^[\w+/=.-]{16,}$`)
	authScheme  = regexp.MustCompile(`^(?i:bearer|basic|token) +`)
)

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

func snakeCase(name string) string {
	name = strings.ToLower(wordStart.ReplaceAllString(strings.TrimLeft(name, "-"), "${1}_$2"))
	return strings.NewReplacer("-", "_", ".", "_").Replace(name)
}

// Secret gives the secret that the setting holds, or "".
func (s Setting) Secret() string {
	if s.Name == certain {
		return s.Value
	}
	name, value := snakeCase(s.Name), authScheme.ReplaceAllString(s.Value, "")
	switch {
	case strings.Contains(name, " ") || harmlessName.MatchString(name) || filePath.MatchString(value) || placeholder.MatchString(value):
	case labelKey.MatchString(value):
	case strings.HasSuffix(name, "pwd") && strings.HasPrefix(value, "/"): // the working directory
	case strings.HasSuffix(name, "auth") && methodName.MatchString(value):
	case ambiguousName.MatchString(name) && objectName.MatchString(value) && (referenceName.MatchString(name) || secretsName.MatchString(value)):
	case secretName.MatchString(name), qualifiedName.MatchString(name) && !descriptiveName.MatchString(name) && looksGenerated(value):
		return value
	case keyName.MatchString(name) && !lookupKeyName.MatchString(name):
		if s.Name == strings.ToUpper(s.Name) || looksGenerated(value) {
			return value
		}
	}
	return ""
}

// looksGenerated wants a long run of letters and digits, which names and durations lack.
func looksGenerated(value string) bool {
	if generated.MatchString(value) {
		for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("_./-", r) }) {
			if len(run) >= 12 && strings.ContainsAny(run, "0123456789") {
				return true
			}
		}
	}
	return false
}

// NamesSecretFile says that a flag or variable, such as --password-file, takes the path of a secret.
func NamesSecretFile(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(snakeCase(name), "_file"), "_path")
	return secretName.MatchString(name) && !harmlessName.MatchString(name)
}

// Values lists the secrets that the settings hold.
func Values(settings []Setting) (values []string) {
	for _, setting := range settings {
		if value := setting.Secret(); value != "" {
			values = append(values, value)
		}
	}
	return values
}
