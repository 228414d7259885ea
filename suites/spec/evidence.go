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

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// withEvidence saves the files that a finding refers to.
func (r *run) withEvidence(checkID string, family plan.Family, found diagnosis.Explanation) result.Result {
	finding := found.Diagnosis
	if finding == nil {
		return found.Result
	}
	if body := []byte(found.RequestBody); len(body) > 0 {
		// Many findings share one request, so the file is named by its content.
		finding.RequestFile = r.save(fmt.Sprintf("request-%.6x.json", sha256.Sum256(body)), func() ([]byte, error) {
			if !json.Valid(body) {
				return body, nil
			}
			var indented bytes.Buffer
			err := json.Indent(&indented, body, "", " ")
			return indented.Bytes(), err
		})
	}
	if check := fieldCheck(checkID, family); check != nil {
		parts := slices.DeleteFunc([]string{checkID, strings.ToLower(family.Kind), family.Variant, family.Case()}, func(part string) bool { return part == "" })
		name := strings.Join(parts, "_") + ".yaml"
		finding.Manifest = r.save(name, func() ([]byte, error) {
			return driver.Reproducer(r.job, family, check, found.Situation, found.OwnContainer, name)
		})
	}
	return found.Result
}

// fieldCheck is nil for a check that is about no field.
func fieldCheck(id string, family plan.Family) *fixtures.Check {
	if result.SuiteOf(id) != result.PreserveSuite {
		return nil
	}
	checks := ChecksOf(family)
	if at := slices.IndexFunc(checks, func(check *fixtures.Check) bool { return check.ID == id }); at >= 0 {
		return checks[at]
	}
	return nil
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
