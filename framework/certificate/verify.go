package certificate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/certificate/bundle"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

const maxEnvelopeBytes = 64 << 20

// Verify checks the signature and each file of a folder, and that the levels
// which were signed follow from the results.
func Verify(ctx context.Context, folder string, key Key) (Certificate, error) {
	return read(folder, func(path string) (statement, error) { return open(ctx, path, key) })
}

// ReadUnsigned makes every check of Verify but that of the signature, so it shows only that the folder agrees with itself.
func ReadUnsigned(folder string) (Certificate, error) {
	return read(folder, func(path string) (statement, error) {
		envelope, err := readEnvelope(path)
		if err != nil {
			return statement{}, err
		}
		payload, _ := envelope.DecodeB64Payload() // then it is no statement
		return statementIn(envelope, payload)
	})
}

func read(folder string, open func(envelope string) (statement, error)) (Certificate, error) {
	// First, so that nothing below opens a link or a pipe.
	files, err := digestFolder(folder)
	if err != nil {
		return Certificate{}, err
	}
	s, err := open(filepath.Join(folder, EnvelopeFile))
	if err != nil {
		return Certificate{}, err
	}
	if err := compareFiles(s.Predicate.Files, files); err != nil {
		return Certificate{}, err
	}
	data, err := readAtMost(filepath.Join(folder, result.FileName), result.MaxFileBytes)
	if err != nil {
		return Certificate{}, err
	}
	if digest.OfBytes(data) != files[result.FileName] {
		return Certificate{}, fmt.Errorf("%s changed while it was being read", result.FileName)
	}
	r, err := result.Decode(result.FileName, data)
	if err != nil {
		return Certificate{}, err
	}
	if err := s.applyRules(r); err != nil {
		return Certificate{}, err
	}
	if err := errors.Join(s.followsFrom(r), checkAttachments(r, files), checkBound(r)); err != nil {
		return Certificate{}, err
	}
	r.Folder = folder
	return Certificate{Vendor: s.Predicate.Vendor, Issued: s.Predicate.Issued, Report: r}, nil
}

func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return yamlfile.ReadAll(path, file, limit)
}

func readEnvelope(path string) (envelope dsse.Envelope, err error) {
	data, err := readAtMost(path, maxEnvelopeBytes)
	if err != nil {
		return envelope, err
	}
	if err := json.Unmarshal(data, &envelope); err != nil {
		return envelope, fmt.Errorf("%s is not a DSSE envelope: %w", path, err)
	}
	return envelope, nil
}

// open gives the statement in an envelope, if the key signed it.
func open(ctx context.Context, path string, key Key) (s statement, err error) {
	envelope, err := readEnvelope(path)
	if err != nil {
		return s, err
	}
	verifier, err := dsse.NewEnvelopeVerifier(key)
	if err != nil {
		return s, err
	}
	_, payload, err := verifier.VerifyAndDecode(ctx, &envelope)
	if err != nil {
		id, _ := key.KeyID()
		if len(envelope.Signatures) > 0 && !slices.ContainsFunc(envelope.Signatures, func(s dsse.Signature) bool { return s.KeyID == id }) {
			return s, errors.New("the signature was made with another key")
		}
		return s, fmt.Errorf("the signature does not match: %s was changed", EnvelopeFile)
	}
	return statementIn(envelope, payload)
}

func statementIn(envelope dsse.Envelope, payload []byte) (s statement, err error) {
	if err := json.Unmarshal(payload, &s); err != nil || envelope.PayloadType != payloadType || s.Type != statementType || s.PredicateType != predicateType {
		return s, fmt.Errorf("what the envelope holds is not a statement of type %s", predicateType)
	}
	s.upgrade()
	return s, nil
}

func compareFiles(signed, found map[string]string) error {
	const mostNamed = 20
	var faults []string
	for _, name := range slices.Sorted(maps.Keys(signed)) {
		if found[name] == "" {
			faults = append(faults, fmt.Sprintf("%q is missing", name))
		} else if found[name] != signed[name] {
			faults = append(faults, fmt.Sprintf("%q was changed", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if _, listed := signed[name]; !listed && !bundle.IsDesktopLitter(name) {
			faults = append(faults, fmt.Sprintf("%q was added", name))
		}
	}
	if len(faults) > mostNamed {
		faults = append(faults[:mostNamed], fmt.Sprintf("and %d more", len(faults)-mostNamed))
	}
	if len(faults) > 0 {
		return errors.New("the folder is not as it was signed:\n  " + strings.Join(faults, "\n  "))
	}
	return nil
}

func (s statement) followsFrom(r *result.Report) error {
	signed, derived := s.Predicate.claim, claimOf(r)
	for i, version := range signed.Versions[:min(len(signed.Versions), len(derived.Versions))] {
		if level := derived.Versions[i].Level; version.Level != level {
			return fmt.Errorf("the statement says %q on %q, but the results give %q", version.Level, version.K8s, level)
		}
	}
	if !sameJSON(signed, derived) || !sameJSON(s.Subject, subjectsOf(r)) {
		return fmt.Errorf("the statement's tool, servers or required checks are not those of %s", result.FileName)
	}
	return nil
}

func sameJSON[T any](a, b T) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
