package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Resolve returns the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	if id, err := r.find(ctx, rev); err != nil || id != "" {
		return id, err
	}
	switch shallow, err := r.isShallow(ctx); {
	case err != nil:
		return "", err
	case shallow:
		return "", fmt.Errorf("unknown revision %q: this clone is shallow, so it may have to be fetched first", rev)
	}
	return "", fmt.Errorf("unknown revision %q", rev)
}

// Head returns the commit that is checked out, or "" before the first.
func (r *Repo) Head(ctx context.Context) (string, error) { return r.find(ctx, "HEAD") }

// find returns the commit of the first revision that names one here, or "".
func (r *Repo) find(ctx context.Context, revs ...string) (string, error) {
	for _, rev := range revs {
		id, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
		switch {
		case err == nil && IsID(id):
			return id, nil
		case err != nil && !answeredNo(err) && !stderrContains(err, "expected commit type"):
			return "", err
		}
	}
	return "", nil
}

func (r *Repo) isShallow(ctx context.Context) (bool, error) {
	answer, err := r.line(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}

// Commit is the part of a commit's header that fleetgen needs.
type Commit struct {
	// Parents are listed even where a shallow clone lacks them.
	Parents []string
	Time    time.Time
}

// ReadCommit reads a commit, given its full name.
func (r *Repo) ReadCommit(ctx context.Context, id string) (Commit, error) {
	contents, err := r.Read(ctx, []string{id})
	if err != nil {
		return Commit{}, err
	}
	var commit Commit
	headers, _, _ := strings.Cut(string(contents[0]), "\n\n")
	for header := range strings.SplitSeq(headers, "\n") {
		switch words := strings.Split(header, " "); {
		case words[0] == "parent" && len(words) == 2:
			commit.Parents = append(commit.Parents, words[1])
		case words[0] == "committer" && len(words) > 2:
			seconds, _ := strconv.ParseInt(words[len(words)-2], 10, 64)
			commit.Time = time.Unix(seconds, 0)
		}
	}
	return commit, nil
}

// IsAncestor reports whether the history in this clone leads from newer back to
// older. Both are full names, and a commit is its own ancestor.
func (r *Repo) IsAncestor(ctx context.Context, older, newer string) (bool, error) {
	if older == newer {
		return true, nil
	}
	_, err := r.run(ctx, "merge-base", "--is-ancestor", "--", older, newer)
	if answeredNo(err) {
		return false, nil
	}
	if stderrContains(err, "Not a valid") { // either this clone lacks a commit, or git cannot read it
		for _, commit := range []string{older, newer} {
			if id, err := r.find(ctx, commit); id == "" {
				return false, err
			}
		}
	}
	return err == nil, err
}

// Descends is IsAncestor for any clone: a shallow one is deepened from the
// default remote, in growing steps, until the answer is certain.
func (r *Repo) Descends(ctx context.Context, newer, older string) (bool, error) {
	for _, step := range []int{50, 1000, wholeHistory} {
		if yes, err := r.IsAncestor(ctx, older, newer); yes || err != nil {
			return yes, err
		}
		if reversed, err := r.IsAncestor(ctx, newer, older); reversed || err != nil {
			return false, err
		}
		if shallow, err := r.isShallow(ctx); !shallow {
			return false, err
		}
		if commit, err := r.ReadCommit(ctx, newer); err != nil || slices.Contains(commit.Parents, older) {
			return err == nil, err
		}
		if err := r.deepen(ctx, step, newer); err != nil {
			return false, fmt.Errorf("this clone is too shallow to tell whether %s descends from %s: %w", Short(newer), Short(older), err)
		}
	}
	return r.IsAncestor(ctx, older, newer)
}

// Behind counts the commits up to base that change the fleet or its shared folders, and
// that source lacks. known is false where this clone has too little history to tell.
func (r *Repo) Behind(ctx context.Context, source, base string, shared ...string) (commits int, known bool, err error) {
	if base, err = r.find(ctx, base); base == "" {
		return 0, false, err
	}
	if source, err = r.find(ctx, source); source == "" {
		return 0, false, err
	}
	if common, err := r.mergeBase(ctx, source, base); common == "" {
		return 0, false, err
	}
	count, err := r.line(ctx, slices.Concat([]string{"rev-list", "--count", source + ".." + base, "--"}, SourceFolders(), shared)...)
	if err != nil {
		return 0, false, err
	}
	commits, err = strconv.Atoi(count)
	return commits, err == nil, err
}

// mergeBase returns "" if this clone has no common ancestor of two commits.
func (r *Repo) mergeBase(ctx context.Context, a, b string) (string, error) {
	id, err := r.line(ctx, "merge-base", a, b)
	if answeredNo(err) {
		return "", nil
	}
	return id, err
}

// Base returns the commit where HEAD left a branch of the default remote, or
// of this repository. With no branch named, that is the remote's default
// branch, main or master. It returns "" where this clone cannot tell.
func (r *Repo) Base(ctx context.Context, branch string) (string, error) {
	head, err := r.Head(ctx)
	if head == "" {
		return "", err
	}
	remote := "refs/remotes/" + r.DefaultRemote() + "/"
	refs := []string{remote + "HEAD", remote + "main", remote + "master", heads + "main", heads + "master"}
	if branch = strings.TrimPrefix(branch, heads); branch != "" {
		refs = []string{remote + branch, heads + branch}
	}
	for _, ref := range refs {
		base, err := r.find(ctx, ref)
		if base != "" {
			base, err = r.mergeBase(ctx, head, base)
		}
		if base != "" || err != nil {
			return base, err
		}
	}
	return "", nil
}
