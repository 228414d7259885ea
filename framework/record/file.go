package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	// Format is the version of the file that this build writes.
	Format = 2
	// MaxBytes bounds a recording before compression.
	MaxBytes = 256 << 20
	// window is the zstd window. It is large enough to reach an object's earlier revisions, so that they compress well.
	window = 2 << 20
)

// FileName is that of a recording, in its cluster's folder.
func FileName(name string) string { return "recording-" + name + ".jsonl.zst" }

// IsFile says that a path is that of a recording.
func IsFile(path string) bool {
	matches, _ := filepath.Match(FileName("*"), filepath.Base(path)) // the pattern is well formed
	return matches
}

// FilesIn lists the recordings in a cluster's folder.
func FilesIn(dir string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), FileName("*")) // the pattern is well formed
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// Swap names the recording in which one build takes over from another.
const Swap = "swap"

// Rollout begins the names of the recordings for the check rollout.completes.
const Rollout = "rollout"

// IsOfRollouts says that the recording is one of those.
func (h Header) IsOfRollouts() bool { return strings.HasPrefix(h.Name, Rollout) }

// Save writes the header and each event as a line of JSON.
func (r *Recording) Save(path string) error {
	var file bytes.Buffer
	compressed, err := newEncoder(&file)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(compressed)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(r.Header)
	for _, event := range r.Events {
		err = errors.Join(err, encoder.Encode(event))
	}
	if err := errors.Join(err, compressed.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}

// SaveAll writes recordings into a cluster's folder.
func SaveAll(dir string, recordings []*Recording) (err error) {
	for _, recording := range recordings {
		err = errors.Join(err, recording.Save(filepath.Join(dir, FileName(recording.Name))))
	}
	return err
}

// LoadAll reads those of a cluster's folder, in the order in which they were made.
func LoadAll(dir string) (recordings []*Recording, err error) {
	for _, path := range FilesIn(dir) {
		recording, err := Load(path)
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, recording)
	}
	slices.SortStableFunc(recordings, func(a, b *Recording) int { return a.Number - b.Number })
	return recordings, nil
}

// Load reads a recording. Its errors name the file.
func Load(path string) (*Recording, error) { return load(path, true) }

// LoadHeader checks a recording's size and checksum, and reads only its header.
func LoadHeader(path string) (*Recording, error) { return load(path, false) }

func load(path string, withEvents bool) (*Recording, error) {
	// Opening a named pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	recording, err := decode(file, withEvents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return recording, nil
}

// Rewrite changes the text of a saved recording.
func Rewrite(path string, change func(string) string) error {
	packed, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxBytes))
	if err != nil {
		return err
	}
	defer decoder.Close()
	text, err := decoder.DecodeAll(packed, nil)
	if err != nil {
		return fmt.Errorf("%s: the recording is damaged: %w", path, err)
	}
	changed := change(string(text))
	if changed == string(text) {
		return nil
	}
	encoder, err := newEncoder(nil)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path, encoder.EncodeAll([]byte(changed), nil), 0o644), encoder.Close())
}

func newEncoder(w io.Writer) (*zstd.Encoder, error) {
	return zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1), zstd.WithSingleSegment(false))
}

func decode(file io.ReadSeeker, withEvents bool) (*Recording, error) {
	damaged := func(err error) error { return fmt.Errorf("the recording is damaged: %w", err) }
	text, err := zstd.NewReader(io.LimitReader(file, MaxBytes), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8*window))
	if err != nil {
		return nil, err
	}
	defer text.Close()
	// Unpacking is far quicker than decoding, so a first pass finds a bad file before it costs time or memory.
	if size, err := io.Copy(io.Discard, io.LimitReader(text, MaxBytes+1)); err != nil {
		return nil, damaged(err)
	} else if size > MaxBytes {
		return nil, fmt.Errorf("a recording may be %d MiB at most, unpacked", MaxBytes>>20)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if err := text.Reset(file); err != nil {
		return nil, err
	}

	var recording Recording
	lines := json.NewDecoder(text)
	if err := lines.Decode(&recording.Header); recording.Format > Format {
		return nil, fmt.Errorf("the recording has format %d, and this kubeskew reads %d: use a newer one", recording.Format, Format)
	} else if err != nil || recording.Format < 1 {
		return nil, damaged(errors.Join(errors.New("it has no header"), err))
	}
	for withEvents {
		var event Event
		err := lines.Decode(&event)
		switch {
		case errors.Is(err, io.EOF):
			recording.upgrade()
			return &recording, nil
		case err == nil && (event == Event{} || len(recording.Events) > MaxBytes/Event{}.Size()):
			err = errors.New("an empty event, or one too many")
		}
		if err != nil {
			return nil, damaged(fmt.Errorf("line %d: %w", len(recording.Events)+2, err))
		}
		recording.Events = append(recording.Events, event)
	}
	return &recording, nil
}
