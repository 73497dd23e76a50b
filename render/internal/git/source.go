package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// SourceFolders are the folders that make up a fleet.
func SourceFolders() []string { return []string{"schema", "tenants", "releases"} }

func isSource(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	return slices.Contains(SourceFolders(), top)
}

// Source is the state of the repository that a render was made from.
type Source struct {
	// Commit is "" before the first commit.
	Commit string
	// Uncommitted are the fleet's files that differ from it.
	Uncommitted []string
}

// IsClean reports whether the commit holds all of the fleet.
func (s Source) IsClean() bool { return s.Commit != "" && len(s.Uncommitted) == 0 }

// At returns the fleet's folder as a revision has it.
func (r *Repo) At(ctx context.Context, rev string, takeArchive ArchiveRule) (*Snapshot, error) {
	commit, err := r.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	return r.snapshot(ctx, func(r *Repo, paths ...string) ([]Entry, error) { return r.list(ctx, commit, paths...) }, takeArchive)
}

// Staged is At for what the next commit would hold. In a hook, that is the
// index that GIT_INDEX_FILE names.
func (r *Repo) Staged(ctx context.Context, takeArchive ArchiveRule) (*Snapshot, error) {
	return r.snapshot(ctx, func(r *Repo, paths ...string) ([]Entry, error) { return r.listStaged(ctx, paths) }, takeArchive)
}

// listStaged refuses a conflict in the fleet's source, or anywhere in paths outside the fleet.
func (r *Repo) listStaged(ctx context.Context, paths []string) ([]Entry, error) {
	entries, conflicts, err := r.index(ctx, paths...)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(conflicts, func(file string) bool { return isSource(file) || !slices.Contains(paths, ".") }); i >= 0 {
		return nil, fmt.Errorf("%s has a merge conflict: resolve it and stage the file", conflicts[i])
	}
	// After "git add -N" a file is listed as empty, yet would not be committed.
	if empty := r.BlobID(nil); slices.ContainsFunc(entries, func(e Entry) bool { return e.ID == empty }) {
		out, err := r.run(ctx, "diff-files", "--relative", "--diff-filter=A", "--name-only", "-z")
		if err != nil {
			return nil, err
		}
		intended := records(out)
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.ID == empty && slices.Contains(intended, e.Path) })
	}
	return entries, nil
}

// index lists git's index below some paths, and apart from that the paths with a merge conflict.
func (r *Repo) index(ctx context.Context, paths ...string) (entries []Entry, conflicts []string, err error) {
	out, err := r.run(ctx, append([]string{"ls-files", "--stage", "-z", "--"}, paths...)...)
	if err != nil {
		return nil, nil, err
	}
	for _, line := range records(out) {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Split(about, " "); fields[2] == "0" { // MODE ID STAGE
			entries = append(entries, Entry{path, Mode(fields[0]), fields[1]})
		} else {
			conflicts = append(conflicts, path)
		}
	}
	return entries, conflicts, nil
}
