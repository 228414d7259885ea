package certificate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/kubeskew/kubeskew/framework/certificate/bundle"
	"github.com/kubeskew/kubeskew/framework/outputdir"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Certificate is a report, and who vouches for it.
type Certificate struct {
	Vendor Vendor
	Issued time.Time
	Report *result.Report
	// Inputs are what a customer needs to repeat the run. Only Issue uses them, and they may be nil.
	Inputs *bundle.Packed
}

// Issue writes the signed folder, which must be new or empty. It appears whole or not at all.
func (c Certificate) Issue(ctx context.Context, folder string, key Key) error {
	if made := c.Report.Rules; made > result.CurrentRules {
		return fmt.Errorf("the report was made under rules %d: certify it with a newer kubeskew", made)
	}
	if err := checkBound(c.Report); err != nil {
		return err
	}
	return outputdir.Fill(folder, EnvelopeFile, func(dir string) error {
		return errors.Join(c.fill(ctx, dir, key), ctx.Err())
	})
}

// checkBound refuses a report that does not say, by digest, what it tested.
func checkBound(r *result.Report) error {
	if len(r.Results) == 0 {
		return errors.New("the report has no results to certify")
	}
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		artifacts := r.ArtifactsOn(cluster)
		unpinned := slices.ContainsFunc(artifacts, func(a result.Artifact) bool { return a.Kind == "image" && a.Digest == "" })
		if unpinned || len(programs(artifacts)) == 0 {
			return fmt.Errorf("the report has no digest of the tool that ran on %s: pin each image by digest, or name its files under artifacts in the profile, and run again", cluster.Target())
		}
	}
	return nil
}

func (c Certificate) fill(ctx context.Context, dir string, key Key) error {
	saved, err := c.copyContents(dir)
	if err != nil {
		return err
	}
	if err := c.refuseSecrets(dir, saved); err != nil {
		return err
	}
	from := c.Report.Folder
	c.Report = saved
	if err := os.WriteFile(filepath.Join(dir, "README.md"), []byte(c.readme()), 0o644); err != nil {
		return err
	}
	files, err := digestFolder(dir)
	if err != nil {
		return err
	}
	if err := checkAttachments(saved, files); err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	return sign(ctx, dir, key, statement{
		Type: statementType, Subject: subjectsOf(saved), PredicateType: predicateType,
		Predicate: predicate{Vendor: c.Vendor, Issued: c.Issued, Rules: saved.Rules, LevelRules: result.CurrentRules, claim: claimOf(saved), Files: files},
	})
}

// checkAttachments makes sure that the profile is the one that ran, and that the evidence is there.
func checkAttachments(r *result.Report, files map[string]string) error {
	if files[r.Profile.File] == "" || files[r.Profile.File] != r.Profile.Digest {
		return fmt.Errorf("the profile's copy %q is missing, or is not the profile that ran", r.Profile.File)
	}
	for i := range r.Results {
		if diagnosis := r.Results[i].Diagnosis; diagnosis != nil {
			for _, file := range []string{diagnosis.Manifest, diagnosis.RequestFile} {
				if file != "" && files[file] == "" {
					return fmt.Errorf("the evidence %q is missing", file)
				}
			}
		}
	}
	return nil
}

func sign(ctx context.Context, dir string, key Key, s statement) error {
	payload, err := json.Marshal(s)
	if err != nil {
		return err
	}
	signer, err := dsse.NewEnvelopeSigner(key)
	if err != nil {
		return err
	}
	envelope, err := signer.SignPayload(ctx, payloadType, payload)
	if err != nil {
		return fmt.Errorf("signing: %w", err)
	}
	text, err := json.MarshalIndent(envelope, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, EnvelopeFile), append(text, '\n'), 0o644)
}
