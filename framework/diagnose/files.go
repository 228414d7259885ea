package diagnose

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/profile/manifest"
	"github.com/kubeskew/kubeskew/framework/profile/secret"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// save writes a file of evidence and returns its path in the report. A finding
// stands without its files, so one that cannot be written is only left out.
func (c Case) save(name string, content []byte) string {
	relative := path.Join(c.Job.Dir, "evidence", name)
	file := filepath.Join(c.Job.Root, relative)
	if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(c.Job.Redact(string(content))), 0o644) != nil {
		return ""
	}
	return relative
}

// saveRequest names the file by its content, since many findings share one request.
func (c Case) saveRequest(source trial.Source) (summary, file string) {
	var body []byte
	switch {
	case source.Admission != nil:
		a := source.Admission
		summary, body = fmt.Sprintf("admission webhook %s, on %s of %s/%s", a.Webhook, a.Operation, a.Resource.Resource, a.Name), a.Patch
	case source.Request != nil:
		summary, body = trial.Summary(source.Request), source.Request.Body
	}
	if len(body) == 0 {
		return summary, ""
	}
	digest := sha256.Sum256(body)
	name := fmt.Sprintf("request-%x.json", digest[:6])
	if relative := path.Join(c.Job.Dir, "evidence", name); exists(filepath.Join(c.Job.Root, relative)) {
		return summary, relative
	}
	var indented bytes.Buffer
	if json.Indent(&indented, body, "", " ") == nil {
		body = indented.Bytes()
	}
	return summary, c.save(name, body)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// saveManifest writes the least that shows the finding on any cluster where the tool runs.
func (c Case) saveManifest() string {
	recipe, err := trial.RecipeFor(c.Job, c.Family, c.Check)
	if err != nil {
		return ""
	}
	name := c.fileStem() + ".yaml"
	var text strings.Builder
	comment := func(line string) {
		// A line break in a profile's text must not end the comment.
		text.WriteString("# " + strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }), " ") + "\n")
	}
	comment(fmt.Sprintf("With %s at work on Kubernetes %s, run:", c.Job.Profile.Name, c.Job.Version))
	for _, command := range recipe.Commands(name) {
		// Once quoted or made printable, a secret would no longer be recognised.
		words := make([]string, len(command))
		for i, word := range command {
			words[i] = c.Job.Redact(word)
		}
		comment("  " + strings.ReplaceAll(shellescape.QuoteCommand(words), " '|' ", " | "))
	}
	for _, remark := range recipe.Remarks {
		comment(c.Job.Redact(remark))
	}
	for _, object := range recipe.Objects {
		if object.GetKind() == "Secret" {
			blank(object)
		}
	}
	documents, err := manifest.Encode(recipe.Objects...)
	if err != nil {
		return ""
	}
	return c.save(name, append([]byte(text.String()), documents...))
}

func blank(object *unstructured.Unstructured) {
	for _, field := range []string{"data", "stringData"} {
		values, _ := object.Object[field].(map[string]any)
		for key := range values {
			values[key] = secret.Marker
		}
	}
}
