package binaries

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// checkFile gives a file's size and CRC. That notices damage at a small part
// of the cost of a hash, so every run can afford it.
func checkFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	crc := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(crc, file)
	return fmt.Sprintf("%d bytes, crc32c:%08x", size, crc.Sum32()), err
}
