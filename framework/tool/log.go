package tool

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
)

// The log file keeps this much of the start of the output, and as much of its end.
const logPart = 1 << 20

// boundedLog writes the head of the output at once, and its end at Close.
type boundedLog struct {
	mutex sync.Mutex
	file  *os.File
	total int64
	end   tail
	err   error

	listener io.Writer
}

func openLog(path string) (*boundedLog, error) {
	file, err := os.OpenFile(cmp.Or(path, os.DevNull), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	return &boundedLog{file: file, end: tail{size: logPart}}, nil
}

// Write never fails: a full disk must not kill the tool with a broken pipe. Close tells of it.
func (l *boundedLog) Write(data []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if room := logPart - l.total; room > 0 {
		l.save(data[:min(int64(len(data)), room)])
	}
	if l.listener != nil {
		_, _ = l.listener.Write(data)
	}
	l.total += int64(len(data))
	return l.end.Write(data)
}

func (l *boundedLog) save(data []byte) {
	_, err := l.file.Write(data)
	l.err = cmp.Or(l.err, err)
}

func (l *boundedLog) lastLines() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return LastLines(l.end.bytes())
}

func (l *boundedLog) Close() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if unsaved := l.total - logPart; unsaved > 0 {
		if unsaved > logPart {
			l.save(fmt.Appendf(nil, "\nkubeskew: %d bytes of output are left out here\n", unsaved-logPart))
		}
		l.save(lastBytes(l.end.bytes(), int(min(unsaved, logPart))))
	}
	return cmp.Or(l.err, l.file.Close())
}

// A tail keeps the last size bytes written to it.
type tail struct {
	size   int
	buffer []byte
}

func (t *tail) Write(data []byte) (int, error) {
	if len(t.buffer) >= 2*t.size {
		t.buffer = append(t.buffer[:0], t.bytes()...)
	}
	t.buffer = append(t.buffer, lastBytes(data, t.size)...)
	return len(data), nil
}

func (t *tail) bytes() []byte { return lastBytes(t.buffer, t.size) }

func lastBytes(data []byte, n int) []byte { return data[max(0, len(data)-n):] }
