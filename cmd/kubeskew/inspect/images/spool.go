package images

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/kubeskew/kubeskew/framework/buildinfo"
)

// Limits on one file of an image. A longer one counts as unreadable.
const (
	maxBinarySize = 2 << 30
	maxScriptSize = 256 << 10
)

// A program is a file that a command may name.
type program struct {
	// build is set for a Go binary.
	build *buildinfo.Info
	// script is set for a script, and reads from the spool.
	script *io.SectionReader
	// oversized says that the file is beyond the limit for its sort.
	oversized bool
}

// A spool is one temporary file without a name. It holds the scripts, and after
// them the one binary that is being read, as build information needs seeking.
type spool struct {
	file       *os.File
	scriptsEnd int64
	buffer     *bufio.Reader
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "kubeskew-spool-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &spool{file: file, buffer: bufio.NewReaderSize(nil, 64<<10)}, nil
}

var sharedLibrary = regexp.MustCompile(`\.so(\.[0-9]+)*$`)

// program reads a layer's file if it is a program, and returns nil if not.
func (s *spool) program(name string, size int64, content io.Reader) (*program, error) {
	s.buffer.Reset(content)
	head, err := s.buffer.Peek(int(min(size, 4)))
	if err != nil {
		return nil, err
	}
	isScript := bytes.HasPrefix(head, []byte("#!")) || strings.HasSuffix(name, ".sh")
	isBinary := string(head) == "\x7fELF" && !sharedLibrary.MatchString(name)
	if !isScript && !isBinary {
		return nil, nil
	}
	if size > maxBinarySize || !isBinary && size > maxScriptSize {
		return &program{oversized: true}, nil
	}
	if _, err := io.Copy(io.NewOffsetWriter(s.file, s.scriptsEnd), s.buffer); err != nil {
		return nil, err
	}
	spooled := io.NewSectionReader(s.file, s.scriptsEnd, size)
	if !isBinary {
		s.scriptsEnd += size
		return &program{script: spooled}, nil
	}
	var binary program
	if build, err := buildinfo.Read(spooled); err == nil {
		binary.build = &build
	}
	return &binary, nil
}
