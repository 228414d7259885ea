package certificate

import (
	"os"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/report"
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
