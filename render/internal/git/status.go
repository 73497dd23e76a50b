package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Uncommitted lists the files at or below some paths that are not as HEAD has
// them. It looks into submodules too.
//
// An ignored file counts, since it is rendered from the work tree, unless it is
// hidden or a chart archive, which pipelines fetch with "helm dependency build".
func (r *Repo) Uncommitted(ctx context.Context, paths ...string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	return r.uncommitted(ctx, "", paths)
}

// uncommitted puts at, the repository's path from the fleet, before each name.
func (r *Repo) uncommitted(ctx context.Context, at string, paths []string) ([]string, error) {
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored", "--ignore-submodules=dirty", "--"}
	cmd := r.command(ctx, append(args, paths...)...)
	cmd.Env = append(slices.Clip(r.env), "GIT_LITERAL_PATHSPECS=1")
	out, err := finish(ctx, cmd)
	if err != nil {
		return nil, err
	}
	changed, err := r.uncommittedInSubmodules(ctx, at, paths)
	for _, line := range records(out) {
		state, name := line[:2], at+r.fromHere(line[3:])
		if state != "!!" || !strings.Contains(strings.ReplaceAll(name, "../", ""), "/.") && path.Ext(name) != ".tgz" {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), err
}

// uncommittedInSubmodules asks each submodule itself. Git's summary of one leaves
// out ignored files, and depends on the user's settings.
func (r *Repo) uncommittedInSubmodules(ctx context.Context, at string, paths []string) (changed []string, err error) {
	within := "."
	if slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(p, "../") }) {
		within = strings.Repeat("../", strings.Count(r.prefix, "/")) + "."
	}
	entries, _, err := r.index(ctx, within)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Mode != Submodule {
			continue
		}
		var inside []string
		for _, p := range paths {
			if p == "." || strings.HasPrefix(entry.Path+"/", p+"/") {
				inside = append(inside, ".")
			} else if rest, ok := strings.CutPrefix(p, entry.Path+"/"); ok {
				inside = append(inside, rest)
			}
		}
		dir := filepath.Join(r.dir, entry.Path)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil || inside == nil { // not checked out, or not asked for
			continue
		}
		sub, err := open(ctx, dir, withoutRepository(r.env))
		if err != nil {
			return nil, err
		}
		files, err := sub.uncommitted(ctx, at+entry.Path+"/", inside)
		if err != nil {
			return nil, err
		}
		changed = append(changed, files...)
	}
	return changed, nil
}

// fromHere turns a path from the top of the repository into one from the fleet.
func (r *Repo) fromHere(file string) string {
	up := ""
	for dir := path.Clean(r.prefix); dir != "."; dir, up = path.Dir(dir), up+"../" {
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok {
			return up + rest
		}
	}
	return up + file
}
