package spec

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/result"
)

// withEvidence saves the files that a finding refers to.
func (r *run) withEvidence(checkID string, question judge.Question, found judge.Finding) result.Result {
	diagnosis := found.Diagnosis
	if diagnosis == nil {
		return found.Result
	}
	if body := []byte(found.RequestBody); len(body) > 0 {
		// Many findings share one request, so the file is named by its content.
		diagnosis.RequestFile = r.save(fmt.Sprintf("request-%.6x.json", sha256.Sum256(body)), func() ([]byte, error) {
			if !json.Valid(body) {
				return body, nil
			}
			var indented bytes.Buffer
			err := json.Indent(&indented, body, "", " ")
			return indented.Bytes(), err
		})
	}
	if family := question.Family; question.Topic == judge.Keeps {
		parts := slices.DeleteFunc([]string{checkID, strings.ToLower(family.Kind), family.Variant, family.Case()}, func(part string) bool { return part == "" })
		name := strings.Join(parts, "_") + ".yaml"
		diagnosis.Manifest = r.save(name, func() ([]byte, error) { return driver.RecipeFor(r.job, family, question.Check, found.Situation, name) })
	}
	return found.Result
}

// save writes a file of evidence, unless it is there, and returns its path in the report.
// A finding stands without its files, so one that cannot be written is only left out.
func (r *run) save(name string, content func() ([]byte, error)) string {
	relative := path.Join(r.job.Dir, result.EvidenceDir, name)
	file := filepath.Join(r.job.Root, relative)
	if _, err := os.Stat(file); err == nil {
		return relative
	}
	text, err := content()
	if err != nil || os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, text, 0o644) != nil {
		return ""
	}
	return relative
}
