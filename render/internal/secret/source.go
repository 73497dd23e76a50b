package secret

import (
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
	FS   fs.FS
	last *sourceFile
}

type sourceFile struct {
	name  string
	lines []string
	// parts remembers inLine, since one long line of JSON can have many findings.
	parts memo.Map[int, []string]
	// A file can have thousands of findings, so these two save reading all lines for each.
	// outer has the nearest earlier line that is indented less or starts a document, or -1.
	outer      []int
	nearSecret memo.Map[int, bool]
}

func newSourceFile(name string, lines []string) *sourceFile {
	outer, indents := make([]int, len(lines)), make([]int, len(lines))
	for i, line := range lines {
		if indents[i] = indentOf(line); strings.HasPrefix(line, "---") {
			indents[i] = -1
		}
		for outer[i] = i - 1; outer[i] >= 0 && indents[outer[i]] >= indents[i]; {
			outer[i] = outer[outer[i]]
		}
	}
	return &sourceFile{name: name, lines: lines, outer: outer}
}

type sharedFiles struct {
	fs.FS
	read memo.Map[string, *sourceFile]
}

// Share returns files that all Sources read and judge only once. A finding in a
// chart comes up again for every tenant. The files must not change meanwhile.
func Share(files fs.FS) fs.FS {
	size := func(_ string, file *sourceFile) int { return len(file.lines) + 1 }
	return &sharedFiles{files, memo.Map[string, *sourceFile]{Capacity: 1 << 19, Size: size}}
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
	if s.linesFor(pos) == nil {
		return nil
	}
	return s.last.parts.Get(pos.Line, func() []string { return inLine(s.last, pos.Line) })
}

// linesFor returns all lines of a position's file, or nil if it has no such line.
func (s *Source) linesFor(pos diag.Pos) []string {
	if s.FS == nil || pos.Line < 1 {
		return nil
	}
	if s.last == nil || s.last.name != pos.File {
		s.last = readSource(s.FS, pos.File)
	}
	if pos.Line > len(s.last.lines) {
		return nil
	}
	return s.last.lines
}

func readSource(fsys fs.FS, name string) *sourceFile {
	if shared, ok := fsys.(*sharedFiles); ok {
		return shared.read.Get(name, func() *sourceFile { return readSource(shared.FS, name) })
	}
	return newSourceFile(name, readLines(fsys, name))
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
	text, err := io.ReadAll(io.LimitReader(file, mostSourceBytes))
	if err != nil {
		return nil
	}
	return strings.Split(string(textfile.Decode(text)), "\n")
}
