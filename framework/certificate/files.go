package certificate

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/secret"
)

func walkFolder(dir string, visit func(name string, file *os.File) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return report.WalkFiles(root, ".", visit)
}

// digestFolder gives the digest of each file but the envelope.
func digestFolder(dir string) (map[string]string, error) {
	digests := map[string]string{}
	return digests, walkFolder(dir, func(name string, file *os.File) (err error) {
		if name != EnvelopeFile {
			digests[name], err = digest.OfReader(file)
		}
		return err
	})
}

func refuseSecrets(dir string) error {
	return walkFolder(dir, func(name string, file *os.File) error {
		line, err := firstSecret(file)
		if line > 0 {
			return fmt.Errorf("%s:%d looks like a private key or a token, and a certificate is for others to read; keep it out of the report's folder",
				report.Line(filepath.Join(dir, name)), line)
		}
		return err
	})
}

// firstSecret gives the number of the first line with a secret, or 0. Its memory is bounded.
func firstSecret(r io.Reader) (int, error) {
	// A long line is read in pieces, and a secret may lie across two of them.
	const piece, overlap = 64 << 10, 4 << 10
	reader := bufio.NewReaderSize(r, piece)
	for line, carried := 1, ""; ; {
		data, err := reader.ReadSlice('\n')
		text := carried + string(data)
		switch {
		case secret.Holds(text):
			return line, nil
		case err == nil:
			line, carried = line+1, ""
		case errors.Is(err, bufio.ErrBufferFull):
			carried = text[len(text)-overlap:]
		case errors.Is(err, io.EOF):
			return 0, nil
		default:
			return 0, err
		}
	}
}
