// Package digest names content as reports do: sha256: and its hash.
package digest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
)

// OfBytes is the digest of some content.
func OfBytes(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// OfReader is the digest of all that r gives.
func OfReader(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

// OfFile is the digest of a file's content.
func OfFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return OfReader(file)
}
