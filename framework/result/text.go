package result

import (
	"regexp"
	"strings"

	"github.com/kubeskew/kubeskew/framework/secret"
)

// Bounds on text from a tool or a server. The whole of it is in the logs.
const (
	maxTextBytes = 8 << 10
	maxListItems = 200
)

// tidy keeps both ends of a long text: advice, and a log's last words, come last.
func tidy(text string) string {
	const gap, half = "\n[...]\n", maxTextBytes/2 - 8
	// Redact before the final cut, which could split a secret beyond recognition.
	if window := 4 * maxTextBytes; len(text) > 2*window {
		text = text[:window] + gap + text[len(text)-window:]
	}
	text = strings.ToValidUTF8(secret.Redact(text), "\uFFFD")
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

// setting matches NAME=VALUE, alone or after its flag.
var setting = regexp.MustCompile(`(?s)^((?:--[a-z]+=)?([\w.-]+))=(.+)`)

func redactCommand(command []string) []string {
	safe := make([]string, len(command))
	for i, argument := range command {
		safe[i] = secret.Redact(argument)
		if parts := setting.FindStringSubmatch(argument); parts != nil && (secret.Setting{Name: parts[2], Value: parts[3]}).Secret() != "" {
			safe[i] = parts[1] + "=" + secret.Marker
		}
	}
	return safe
}

func (r *Report) tidyText() {
	r.Options.Command = redactCommand(r.Options.Command)
	r.Options.FixturesLeftOut = tidyList(r.Options.FixturesLeftOut)
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		cluster.Error, cluster.ToolLog = tidy(cluster.Error), tidy(cluster.ToolLog)
		cluster.Notes, cluster.LastRequests, cluster.UncheckedFields = tidyList(cluster.Notes), tidyList(cluster.LastRequests), tidyList(cluster.UncheckedFields)
	}
	for i := range r.Results {
		result := &r.Results[i]
		if result.Message != "" {
			result.Message = tidy(result.Message)
		}
		if diagnosis := result.Diagnosis; diagnosis != nil {
			diagnosis.Diff, diagnosis.Request = tidyList(diagnosis.Diff), tidy(diagnosis.Request)
			for i := range diagnosis.Timeline {
				diagnosis.Timeline[i].Text = tidy(diagnosis.Timeline[i].Text)
			}
		}
	}
}
