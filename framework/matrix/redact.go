package matrix

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// filesAtOnce bounds memory: a recording is unpacked whole.
const filesAtOnce = 4

// Redact hides the secrets in a report and in every file of its draft. It is the only place that does:
// until now the draft was private, and the judge saw the real values. After an error, do not publish the draft.
func Redact(draft string, r *result.Report, secrets *secret.Set) error {
	secrets.AddNames(namesInReport(r)...)
	// The profile comes first, so that its stand-ins have the same numbers in every shard.
	profileErr := rewriteFile(filepath.Join(draft, r.Profile.File), func(text []byte) ([]byte, error) {
		hidden, err := secrets.HideYAML(text)
		r.Profile.Digest = digest.OfBytes(hidden)
		return hidden, err
	})
	redactCommand(r.Options.Command, secrets)
	secrets.HideFields(r)
	if profileErr != nil {
		return profileErr
	}

	var files errgroup.Group
	files.SetLimit(filesAtOnce)
	walkErr := filepath.WalkDir(draft, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, draft+string(filepath.Separator))
		switch {
		case err != nil:
			return err
		case slices.Contains(result.InputsDirs, name):
			return fs.SkipDir // an input is saved as it is, or not at all
		case entry.Type().IsRegular() && name != r.Profile.File:
			files.Go(func() error { return redactFile(path, secrets) })
		}
		return nil
	})
	if err := files.Wait(); err != nil {
		return err
	}
	return walkErr
}

// namesInReport lists what identifies a report's parts and files.
func namesInReport(r *result.Report) []string {
	names := []string{r.Suite.Version, r.Tool.Version, r.Tool.Library, r.Tool.ControllerRuntime}
	for _, artifact := range r.Tool.Artifacts {
		names = append(names, artifact.Name, artifact.Digest)
	}
	for _, check := range r.Checks {
		names = append(names, check.ID)
	}
	for _, cluster := range r.Clusters {
		names = append(names, cluster.Dir, cluster.ServerVersion)
	}
	return names
}

// settingArgument is the NAME=VALUE of --set, --from or --to.
var settingArgument = regexp.MustCompile(`(?s)^(\w[\w-]*)=(.+)`)

func redactCommand(command []string, secrets *secret.Set) {
	for i, argument := range command {
		if parts := settingArgument.FindStringSubmatch(argument); parts != nil {
			command[i] = parts[1] + "=" + secrets.HideSetting(parts[1], parts[2])
		}
	}
}

func redactFile(path string, secrets *secret.Set) error {
	if record.IsFile(path) {
		return record.Rewrite(path, secrets.HideJSON)
	}
	return rewriteFile(path, func(text []byte) ([]byte, error) {
		if filepath.Ext(path) == ".json" && json.Valid(text) {
			return []byte(secrets.HideJSON(string(text))), nil
		}
		return []byte(secrets.Hide(string(text))), nil
	})
}

// rewriteFile always makes a new file, since a kept cluster still writes to its logs.
func rewriteFile(path string, change func([]byte) ([]byte, error)) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if text, err = change(text); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
