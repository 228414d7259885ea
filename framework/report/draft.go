package report

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// WriteFile replaces a file in one step, or not at all.
func WriteFile(path string, content []byte) error {
	// A device or a pipe, such as /dev/stdout, must be written to, not replaced.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, 0o644)
	}
	draft, err := writeDraft(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	if draft == "" {
		return err
	}
	return settle(draft, path, err)
}

// writeDraft writes a file beside path. It names the file, if it made one, even on an error.
func writeDraft(path string, write func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriter(file)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return file.Name(), errors.Join(err, file.Chmod(0o644), file.Close())
}

// settle puts a draft in place, or removes it if anything has gone wrong.
func settle(draft, path string, err error) error {
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}
