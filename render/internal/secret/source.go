package secret

import (
	"bytes"
	"hash/maphash"
	"io"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/memo"
	"github.com/fleetgen/fleetgen/render/internal/textfile"
)

// A finding may be about a file's size, so only the start of a file is read.
const mostSourceBytes = 16 << 20

// Files holds texts under the names that findings give them. Unlike in other
// file systems, a name can be absolute or stand for standard input.
type Files map[string][]byte

// Open implements fs.FS.
func (files Files) Open(name string) (fs.File, error) {
	text, exists := files[name]
	if !exists {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return fstest.MapFS{"file": {Data: text}}.Open("file")
}

// Source reads the lines that findings point at. It holds one file at a time,
// since findings about one file mostly come together.
type Source struct {
	// FS can be nil. Then there are no lines.
	FS    fs.FS
	file  string
	lines []string
	// parts remembers inLine, since one long line of JSON can have many findings.
	parts map[int][]string
}

// Line returns the text at a position, unless it is missing or may hold a secret.
func (s *Source) Line(pos diag.Pos) (text string, ok bool) {
	lines := s.linesFor(pos)
	if lines == nil || len(s.secretParts(pos)) > 0 {
		return "", false
	}
	return lines[pos.Line-1], true
}

func (s *Source) secretParts(pos diag.Pos) []string {
	lines := s.linesFor(pos)
	if lines == nil {
		return nil
	}
	if _, known := s.parts[pos.Line]; !known {
		s.parts[pos.Line] = inLine(pos.File, lines, pos.Line)
	}
	return s.parts[pos.Line]
}

// linesFor returns all lines of a position's file, or nil if it has no such line.
func (s *Source) linesFor(pos diag.Pos) []string {
	if s.FS == nil || pos.Line < 1 {
		return nil
	}
	if pos.File != s.file {
		s.file, s.lines, s.parts = pos.File, readLines(s.FS, pos.File), map[int][]string{}
	}
	if pos.Line > len(s.lines) {
		return nil
	}
	return s.lines
}

// readLines gives nothing for a file that cannot be read: the finding stands without an excerpt.
func readLines(fsys fs.FS, name string) []string {
	// Opening a named pipe would block.
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	text := bytes.NewBuffer(make([]byte, 0, min(info.Size(), mostSourceBytes)+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(file, mostSourceBytes)); err != nil {
		return nil
	}
	key := maphash.Bytes(textSeed, text.Bytes())
	split := func() splitText {
		return splitText{text.Bytes(), strings.Split(string(textfile.Decode(text.Bytes())), "\n")}
	}
	if text.Len() >= largeText {
		if known := largeTexts.Get(key, split); bytes.Equal(known.text, text.Bytes()) {
			return known.lines
		}
	}
	return split().lines
}

// A finding in a large CRD comes up for every tenant, so such a file is split only once.
const largeText = 64 << 10

type splitText struct {
	text  []byte
	lines []string
}

var (
	textSeed   = maphash.MakeSeed()
	largeTexts = memo.Map[uint64, splitText]{Capacity: 8 << 20, Size: func(_ uint64, s splitText) int { return len(s.text) }}
)
