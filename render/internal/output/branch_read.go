package output

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
)

// ReadBranch opens a fleet's output on a branch, which need not exist. A remote
// other than "" is always asked. Otherwise the local branch is used, and only
// where there is none, as in a fresh clone, the default remote's is fetched.
func ReadBranch(ctx context.Context, repo *git.Repo, branch, remote, fleet string) (*Previous, error) {
	return readBranch(ctx, repo, branch, remote, fleet, false)
}

// ReadLatestBranch is ReadBranch that prefers the default remote's branch to the local one.
func ReadLatestBranch(ctx context.Context, repo *git.Repo, branch, remote, fleet string) (*Previous, error) {
	return readBranch(ctx, repo, branch, remote, fleet, true)
}

func readBranch(ctx context.Context, repo *git.Repo, branch, remote, fleet string, latest bool) (*Previous, error) {
	if err := repo.CheckBranchName(ctx, branch); err != nil {
		return nil, err
	}
	var local, tip string
	var err, offline error
	if remote == "" {
		if local, tip, err = knownTip(ctx, repo, branch); err != nil {
			return nil, err
		}
		if local == "" || latest {
			remote = repo.DefaultRemote()
		}
	}
	if remote != "" {
		switch fetched, err := repo.Fetch(ctx, remote, branch); {
		case err == nil:
			tip = cmp.Or(fetched, local)
		case tip == "":
			return nil, err
		default: // what was last fetched is the best that there is
			offline = err
		}
	}
	previous, err := readCommit(ctx, repo, tip, branch, fleet)
	if err == nil {
		previous.Offline = offline
	}
	return previous, err
}

// knownTip returns the local branch, and the newest output that is known with
// no network: the default remote's as last fetched, where that is ahead.
func knownTip(ctx context.Context, repo *git.Repo, branch string) (local, newest string, err error) {
	if local, err = repo.Tip(ctx, branch); err != nil {
		return "", "", err
	}
	remote := repo.DefaultRemote()
	if remote == "" {
		return local, local, nil
	}
	tracked, err := repo.TrackedTip(ctx, remote, branch)
	if err != nil || local == "" {
		return local, tracked, err
	}
	if tracked != "" {
		if ahead, err := repo.IsAncestor(ctx, local, tracked); err != nil || ahead {
			return local, tracked, err
		}
	}
	return local, local, nil
}

// ReadCommit opens a fleet's output as a revision of the output branch has it.
// The branch is fetched if the clone lacks the revision.
func ReadCommit(ctx context.Context, repo *git.Repo, branch, rev, fleet string) (*Previous, error) {
	commit, err := repo.ResolveOn(ctx, branch, rev)
	if err != nil {
		return nil, err
	}
	previous, err := readCommit(ctx, repo, commit, rev, fleet)
	if findings, ok := errors.AsType[diag.List](err); ok && findings[0].Reason == holdsSource {
		findings[0] = findings[0].WithHint("name a commit of the output branch, %s, as \"fleetgen render\" prints it", branch)
	}
	return previous, err
}

// holdsSource is the reason for refusing a source commit as an output.
const holdsSource = "%s holds the fleet's source, so it cannot be its output"

// readCommit takes "" for an output that does not exist. label is what the user
// called the commit.
func readCommit(ctx context.Context, repo *git.Repo, commit, label, fleet string) (*Previous, error) {
	previous := &Previous{Exists: commit != "", Commit: commit, index: &index{}, store: memoryStore{}}
	if commit == "" {
		return previous, nil
	}
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	store := &treeStore{repo, tree, func(ids []string) ([][]byte, error) { return repo.Read(ctx, ids) }}
	previous.store = store
	if store.holdsSource() {
		return nil, refusal(useOutputBranch, holdsSource, label)
	}
	return previous.ofFleet(fleet, label)
}

// ofFleet opens any fleet's output in the same commit.
func (p *Previous) ofFleet(fleet, label string) (*Previous, error) {
	if found, _ := p.store.check(indexPath(fleet), nil); found.state == blocked {
		return nil, diag.List{blockedPaths([]string{found.obstacle})}
	}
	previous := &Previous{Exists: p.Exists, Commit: p.Commit, index: &index{}, store: p.store}
	published, err := readIndex(p.store, indexPath(fleet), label+":"+indexPath(fleet))
	if published != nil {
		previous.index, previous.Source = published, published.header.Source
	}
	return previous, err
}

// treeStore reads an output in a commit. It tells an unchanged file by its
// blob's name, and reads none.
type treeStore struct {
	repo  *git.Repo
	tree  map[string]git.Entry
	blobs func(ids []string) ([][]byte, error)
}

func (s *treeStore) holdsSource() bool {
	schema := s.repo.Prefix() + "schema"
	if s.tree[schema].Mode == "" || s.tree[s.repo.Prefix()+"tenants"].Mode == "" {
		return false
	}
	for path := range s.tree { // tenants may have those two names
		if strings.HasPrefix(path, schema+"/") && strings.HasSuffix(path, ".cue") {
			return true
		}
	}
	return s.tree[schema].Mode != git.Folder
}

func (s *treeStore) check(path string, data []byte) (pathState, error) {
	entry, found := s.tree[path]
	switch {
	case entry.Mode.IsFile() && entry.ID == s.repo.BlobID(data):
		return pathState{state: same}, nil
	case entry.Mode == git.Folder || entry.Mode == git.Submodule:
		return pathState{blocked, path}, nil
	case found:
		return pathState{state: differs}, nil
	}
	for parent := range parents(path) {
		if entry, found := s.tree[parent]; found && entry.Mode != git.Folder {
			return pathState{blocked, parent}, nil
		}
	}
	return pathState{state: absent}, nil
}

func (s *treeStore) read(paths []string) ([][]byte, error) {
	var ids []string
	for _, path := range paths {
		if entry := s.tree[path]; entry.Mode.IsFile() {
			ids = append(ids, entry.ID)
		}
	}
	blobs, err := s.blobs(ids)
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(paths))
	for i, path := range paths {
		if s.tree[path].Mode.IsFile() {
			contents[i], blobs = blobs[0], blobs[1:]
		}
	}
	return contents, nil
}

func (s *treeStore) indexes() ([]string, error) {
	var paths []string
	for path := range s.tree {
		if strings.HasPrefix(path, indexFolder+"/") {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, nil
}
