package git

import (
	"context"
	"slices"
	"strings"
)

// A partial clone has commits, and fetches a file's content when git first reads it.
// Left to itself, git makes one request for each file.

// promisors lists the remotes that a partial clone fetches from. It is empty for any other clone.
func (r *Repo) promisors(ctx context.Context) (remotes []string, err error) {
	out, err := r.run(ctx, "config", "-z", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	for _, setting := range records(out) {
		key, remote, _ := strings.Cut(setting, "\n")
		if name, isRemote := strings.CutPrefix(key, "remote."); isRemote {
			if remote == "false" {
				continue
			}
			remote = strings.TrimSuffix(name, ".promisor")
		}
		if !slices.Contains(remotes, remote) {
			remotes = append(remotes, remote)
		}
	}
	return remotes, nil
}

// prefetch gets the objects that a partial clone lacks, in one request. If that fails,
// git tries again when it reads an object, and that error is reported.
func (r *Repo) prefetch(ctx context.Context, ids []string) error {
	if len(ids) < 2 || slices.Contains(r.env, "GIT_NO_LAZY_FETCH=1") {
		return nil
	}
	r.partial.Do(func() { r.partial.remotes, r.partial.err = r.promisors(ctx) })
	for _, remote := range r.partial.remotes {
		// With --missing, git lists the objects that it has, and fetches none.
		present, err := r.runWithLines(ctx, ids, "rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
		listed := map[string]bool{}
		for id := range strings.FieldsSeq(present) {
			listed[id] = true
		}
		var missing []string
		for _, id := range ids {
			if !listed[id] {
				missing, listed[id] = append(missing, id), true
			}
		}
		if ids = missing; err != nil || len(ids) == 0 {
			return err
		}
		// These are the options of git's own request.
		if _, err := r.runWithLines(ctx, ids, "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
			"--recurse-submodules=no", "--no-auto-gc", "--filter=blob:none", "--stdin", "--", remote); err == nil {
			break
		}
	}
	return r.partial.err
}

func (r *Repo) runWithLines(ctx context.Context, lines []string, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	return finish(ctx, cmd)
}
