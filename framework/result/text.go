package result

import "strings"

// Bounds on text from a tool or a server. The whole of it is in the logs.
const (
	maxTextBytes = 8 << 10
	maxListItems = 200
)

// tidy keeps both ends of a long text: advice, and a log's last words, come last.
func tidy(text string) string {
	const gap, half = "\n[...]\n", maxTextBytes/2 - 8
	text = strings.ToValidUTF8(text, "\uFFFD")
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

func (r *Report) tidyText() {
	r.Options.FixturesLeftOut = tidyList(r.Options.FixturesLeftOut)
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		cluster.Error, cluster.ToolLog = tidy(cluster.Error), tidy(cluster.ToolLog)
		cluster.ReadInVain = tidyList(cluster.ReadInVain)
		cluster.UntriedContainers = tidyList(cluster.UntriedContainers)
		cluster.UntriedUpdates = tidyList(cluster.UntriedUpdates)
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
