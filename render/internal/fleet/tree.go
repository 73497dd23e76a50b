package fleet

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/cueval"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

// Limits of one release, which is held in memory.
const (
	maxTreeFiles = 100_000
	maxTreeBytes = 256 << 20
)

// Tree is a copy in memory of schema/ or of a frozen release. Charts,
// kustomizations and CUE see nothing else, so a release cannot reach outside
// itself, and its digest covers all that it can read.
type Tree struct {
	// Root is "schema" or "releases/NAME".
	Root string
	// Files are named from the fleet's folder. Links are resolved, and text has
	// LF line ends, except in payloads that keep their bytes.
	Files fstest.MapFS
	// KeptCRLF lists the payloads that keep CRLF because .gitattributes says so.
	KeptCRLF []string
	// Changed has the bytes on disk of the payloads whose line ends were changed.
	Changed map[string][]byte
	digest  [sha256.Size]byte
}

// ReadTree copies a release's folder into memory.
func ReadTree(fsys fs.FS, root string) (*Tree, diag.List) {
	return readTree(fsys, root, anyFile, new(contents))
}

func anyFile(string) bool { return true }

// contents holds texts by their digest.
type contents = memo.Map[[sha256.Size]byte, []byte]

// readCUETree copies only what it takes to compile a release's CUE.
func readCUETree(fsys fs.FS, root string) (*Tree, diag.List) {
	tree, findings := readTree(fsys, root, func(file string) bool { return path.Ext(file) == ".cue" }, new(contents))
	if findings != nil {
		return nil, findings
	}
	for _, file := range tree.Files {
		if bytes.Contains(file.Data, []byte("@embed")) { // which may name any file
			return ReadTree(fsys, root)
		}
	}
	return tree, nil
}

func readTree(fsys fs.FS, root string, wanted func(file string) bool, shared *contents) (*Tree, diag.List) {
	overflow := diag.List{diag.New(diag.Limit, diag.Pos{File: root}, "%s holds more than %d files or %d MiB", root, maxTreeFiles, maxTreeBytes>>20).
		WithHint("keep only the app's CUE, charts and kustomizations there")}
	w := walker{fsys: fsys, limit: maxTreeFiles, skip: func(file string) bool { return path.Base(file) == ".git" }}
	if w.walk(root); w.overflowed() {
		return nil, overflow
	}
	tree := &Tree{Root: root, Files: make(fstest.MapFS, len(w.files)), Changed: map[string][]byte{}}
	hash, room := sha256.New(), int64(maxTreeBytes)
	for _, file := range w.files {
		if !wanted(file.path) {
			continue
		}
		data, err := readAtMost(fsys, file.actual, room)
		if err != nil {
			w.findings = append(w.findings, unreadable(file.path, err))
			continue
		}
		if room -= int64(len(data)); room < 0 {
			return nil, overflow
		}
		tree.Files[file.path] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	tree.normalizeText(fsys, w.files)
	for _, name := range slices.Sorted(maps.Keys(tree.Files)) {
		digest, original := sha256.Sum256(tree.Files[name].Data), sha256.Sum256(tree.Changed[name])
		_, _ = fmt.Fprintf(hash, "%q %x %x\n", name, digest, original)
		tree.Files[name].Data = shared.Get(digest, func() []byte { return tree.Files[name].Data })
		if tree.Changed[name] != nil {
			tree.Changed[name] = shared.Get(original, func() []byte { return tree.Changed[name] })
		}
	}
	hash.Sum(tree.digest[:0])
	return tree, w.findings
}

// readAtMost returns at most one byte more than the limit, so that the caller can tell
// a file that is too large.
func readAtMost(fsys fs.FS, name string, most int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(min(max(info.Size(), 0), most)) + bytes.MinRead)
	}
	_, err = data.ReadFrom(io.LimitReader(file, most+1))
	return data.Bytes(), err
}

// Compile evaluates the CUE package at the top of the tree.
func (t *Tree) Compile() (*cueval.Package, diag.List) {
	return withKnownFormat(cueval.Compile(t.Root, t.Files))
}

// CompileForTenants is Compile for a package that is only used to fill tenants in.
func (t *Tree) CompileForTenants() (*cueval.Package, diag.List) {
	return withKnownFormat(cueval.CompileForTenants(t.Root, t.Files))
}

func withKnownFormat(schema *cueval.Package, findings diag.List) (*cueval.Package, diag.List) {
	if findings != nil {
		return nil, findings
	}
	return schema, checkFormat(schema)
}
