package certificate

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/certificate/kit"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// makePortable takes the vendor's paths out of the copy of a report, adds the kit, and returns the report as it then is.
func (c Certificate) makePortable(dir string) (*result.Report, error) {
	paths := kit.Paths(c.Report, c.Kit)
	err := walkFolder(dir, func(name string, _ *os.File) error {
		path := filepath.Join(dir, name)
		if strings.HasSuffix(name, ".zst") {
			return record.Rewrite(path, paths.Hide)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(paths.Hide(string(text))), 0o644)
	})
	if err != nil {
		return nil, err
	}
	r, err := result.Read(dir)
	if err != nil {
		return nil, err
	}
	if r.Profile.Digest, err = digest.OfFile(filepath.Join(dir, r.Profile.File)); err != nil {
		return nil, err
	}
	if c.Kit != nil {
		r.Profile.Source, r.Options.Command = r.Profile.File, c.reproduceCommand()
		for _, cluster := range r.Clusters {
			if cluster.Shard != nil {
				cluster.Shard.Command = r.Options.Command
			}
		}
		if err := c.Kit.Write(dir); err != nil {
			return nil, err
		}
	}
	return r, errors.Join(report.Save(dir, r), refuseSecrets(dir))
}

// reproduceCommand is meant to be run in the certificate's folder, with the programs in its parent.
func (c Certificate) reproduceCommand() []string {
	command := []string{"kubeskew", "reproduce", "."}
	for _, program := range c.Kit.Programs {
		command = append(command, "--binary", "../"+program.Name)
	}
	return append(command, "--out", "../kubeskew-report")
}
