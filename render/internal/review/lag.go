package review

import (
	"context"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
)

// noteLag adds a note if the diff shows more than the work tree's own changes. That
// happens when the branch was not rendered from the commit that they start from.
func (b *baseline) noteLag(ctx context.Context, source string) error {
	ahead, _, err := b.repo.Behind(ctx, "HEAD", source, b.current.SharedFolders()...)
	if err != nil {
		return err
	}
	if ahead > 0 {
		b.note("%s has %s to the fleet that this checkout lacks, so those changes show as undone; merge or rebase", b.label, diag.Plural(ahead, "commit"))
	}
	base, err := b.baseCommit(ctx)
	if base == "" || base == source {
		return err
	}
	switch behind, known, err := b.repo.Behind(ctx, source, base, b.current.SharedFolders()...); {
	case err != nil:
		return err
	case !known:
		b.note("%s may lag behind: it was rendered from %s, not from the base commit %s, so changes between those show here too", b.label, git.Short(source), git.Short(base))
	case behind > 0:
		b.note("%s lags %s behind the base commit %s, so changes that are merged but not published show here too", b.label, diag.Plural(behind, "commit"), git.Short(base))
	}
	return nil
}

// baseCommit returns the commit that the work tree's changes start from, or "".
func (b *baseline) baseCommit(ctx context.Context) (string, error) {
	if b.Pull == nil {
		return b.repo.Base(ctx, "")
	}
	if git.IsID(b.Pull.Base) {
		return b.Pull.Base, nil
	}
	if base, err := b.repo.Base(ctx, b.Pull.Target); base != "" || err != nil {
		return base, err
	}
	// Pipelines check out a merge into the target. Even a shallow clone names its parents.
	head, err := b.repo.Head(ctx)
	if head == "" {
		return "", err
	}
	commit, err := b.repo.ReadCommit(ctx, head)
	if len(commit.Parents) < 2 {
		return "", err
	}
	return commit.Parents[0], nil
}
