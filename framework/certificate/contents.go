package certificate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// copyContents writes to dir what a customer needs of the report: its results, profile,
// evidence, recordings and inputs. It returns the report as a verifier will read it.
func (c Certificate) copyContents(dir string) (*result.Report, error) {
	from := c.Report.Folder
	r, err := result.Read(from)
	if err != nil {
		return nil, err
	}
	if err := report.CopyEntry(dir, from, r.Profile.File); err != nil {
		return nil, err
	}
	var logs []string
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		cluster.ToolLog = ""
		if cluster.Dir == "" {
			continue
		}
		removed, err := copyCluster(dir, from, cluster.Dir)
		if err != nil {
			return nil, err
		}
		logs = append(logs, removed...)
	}
	removeQuotations(r.Results, logs)

	r.Profile.Source = r.Profile.File
	if c.isRepeatable() {
		r.Options.Command = c.reproduceCommand()
		for _, cluster := range r.Clusters {
			if cluster.Shard != nil {
				cluster.Shard.Command = r.Options.Command
			}
		}
		if err := c.Inputs.Write(dir); err != nil {
			return nil, err
		}
	}
	if err := report.Save(dir, r); err != nil {
		return nil, err
	}
	return result.Read(dir)
}

// copyCluster copies a cluster's evidence and recordings. It returns the logs that it took out of those.
func copyCluster(dir, from, cluster string) (logs []string, err error) {
	if err := report.CopyEntry(dir, from, filepath.Join(cluster, result.EvidenceDir)); err != nil {
		return nil, err
	}
	for _, path := range record.FilesIn(filepath.Join(from, cluster)) {
		// The copy refuses a link, which could draw in a file from anywhere.
		name := filepath.Join(cluster, filepath.Base(path))
		if err := report.CopyEntry(dir, from, name); err != nil {
			return nil, err
		}
		recording, err := record.Load(path)
		if err != nil {
			return nil, err
		}
		logs = append(logs, recording.RemoveLogs()...)
		if err := recording.Save(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return logs, nil
}

// removeQuotations ends each message where it starts to quote a log.
func removeQuotations(results []result.Result, logs []string) {
	// A message may have cut the log short, so only its start is looked for.
	const longestStart = 24
	var starts []string
	for _, log := range logs {
		start := log[:min(len(log), longestStart)]
		starts = append(starts, "\n"+start, ": "+start)
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	for i := range results {
		message := results[i].Message
		end := len(message)
		for _, start := range starts {
			if at := strings.Index(message, start); at >= 0 {
				end = min(end, at)
			}
		}
		if end < len(message) {
			results[i].Message = strings.TrimSpace(message[:end] + " (the tool's log is left out)\n" + complaint.Phrases(message[end:]))
		}
	}
}

// refuseSecrets is the last check before signing. A run leaves no secret in
// its report, but the report may be an earlier release's, or have been edited.
func (c Certificate) refuseSecrets(dir string, r *result.Report) error {
	secrets := secret.NewSet()
	if _, err := os.Stat(filepath.Join(c.Report.Folder, result.LocalInputsDir)); err != nil && !c.isRepeatable() {
		learnFromEarlierReport(secrets, dir, r)
	}
	return walkFolder(dir, func(name string, _ *os.File) error {
		if name != result.FileName && slices.Contains(report.FileNames(), name) {
			return nil // it is made from report.json
		}
		line, err := firstSecret(secrets, filepath.Join(dir, name))
		if line > 0 {
			return fmt.Errorf("%s:%d has a secret, and a certificate is public. Run again with this kubeskew, which hides it",
				display.Line(filepath.Join(c.Report.Folder, name)), line)
		}
		return err
	})
}

func learnFromEarlierReport(secrets *secret.Set, dir string, r *result.Report) {
	text, _ := os.ReadFile(filepath.Join(dir, r.Profile.File)) // checkAttachments tells if it is missing
	var written map[string]any
	if yaml.Unmarshal(text, &written) == nil {
		secrets.AddObject(written)
	}
	for _, cluster := range r.Clusters {
		for _, path := range record.FilesIn(filepath.Join(dir, cluster.Dir)) {
			if recording, err := record.LoadHeader(path); err == nil {
				for _, own := range recording.Own {
					secrets.AddObject(own.Object())
				}
			}
		}
	}
}

// firstSecret gives the number of a file's first line with a secret, or 0.
func firstSecret(secrets *secret.Set, path string) (line int, err error) {
	if record.IsFile(path) {
		err = record.Rewrite(path, func(text string) string {
			line = secrets.FirstLineInJSON(text)
			return text
		})
		return line, err
	}
	text, err := os.ReadFile(path)
	if filepath.Ext(path) == ".json" {
		return secrets.FirstLineInJSON(string(text)), err
	}
	return secrets.FirstLine(string(text)), err
}

func (c Certificate) isRepeatable() bool { return c.Inputs != nil && c.Inputs.Missing == "" }

// reproduceCommand is meant to be run in the certificate's folder, with the programs in its parent.
func (c Certificate) reproduceCommand() []string {
	command := []string{"kubeskew", "reproduce", "."}
	for _, program := range c.Inputs.Programs {
		command = append(command, "--binary", "../"+program.Name)
	}
	return append(command, "--out", "../kubeskew-report")
}
