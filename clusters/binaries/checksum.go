package binaries

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// checkFile gives a file's size and CRC. That notices damage at a small part
// of the cost of a hash, so every run can afford it.
func checkFile(path string) (string, error) {
	crc := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := readInto(crc, path)
	return fmt.Sprintf("%d bytes, crc32c:%08x", size, crc.Sum32()), err
}

func digestFile(path string) (string, error) {
	hash := sha256.New()
	_, err := readInto(hash, path)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

func readInto(w io.Writer, path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(w, file)
}
