package git

import (
	"context"
	"strings"
)

// Mode is the type of a tree's entry, in git's notation.
type Mode string

// The types of entry.
const (
	File       Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Folder     Mode = "040000"
	Submodule  Mode = "160000"
)

// IsFile reports whether the entry is a plain file.
func (m Mode) IsFile() bool { return m == File || m == Executable }

// Entry is one name in a commit or in the index.
type Entry struct {
	Path string
	Mode Mode
	ID   string
}

// Tree lists all of a commit, folders included, by path from the top.
func (r *Repo) Tree(ctx context.Context, commit string) (map[string]Entry, error) {
	entries, err := r.lsTree(ctx, "-t", "--full-tree", "--", commit)
	tree := make(map[string]Entry, len(entries))
	for _, entry := range entries {
		tree[entry.Path] = entry
	}
	return tree, err
}

// list returns a commit's files at or below some paths.
func (r *Repo) list(ctx context.Context, commit string, paths ...string) ([]Entry, error) {
	return r.lsTree(ctx, append([]string{"--", commit}, paths...)...)
}

func (r *Repo) lsTree(ctx context.Context, args ...string) ([]Entry, error) {
	out, err := r.run(ctx, append([]string{"ls-tree", "-r", "-z"}, args...)...)
	if err != nil {
		return nil, err
	}
	lines := records(out)
	entries := make([]Entry, len(lines))
	for i, line := range lines {
		about, path, _ := strings.Cut(line, "\t") // MODE TYPE ID
		mode, _, _ := strings.Cut(about, " ")
		entries[i] = Entry{path, Mode(mode), about[strings.LastIndexByte(about, ' ')+1:]}
	}
	return entries, nil
}
