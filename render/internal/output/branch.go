package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/git"
)

// Branch is an output on a git branch.
type Branch struct {
	Repo *git.Repo
	Name string
	// Push publishes to Remote, a name or a URL; "" is the default remote.
	// Without Push, a Remote only supplies the start of a new local branch.
	Push   bool
	Remote string

	AllowRemoval bool
	// AllowStale accepts a source that does not descend from the published one.
	AllowStale bool
	// Source is what the result was compiled from.
	Source git.Source
}

// ErrUnpushedCommits is the LocalBranchErr of a branch that has someone's own commits.
var ErrUnpushedCommits = errors.New("it has commits that were not pushed")

// publication is one run of Publish.
type publication struct {
	Branch
	results []*compile.Result
	time    time.Time
}

func (b Branch) begin(ctx context.Context, results []*compile.Result) (*publication, error) {
	p := &publication{Branch: b, results: results, time: time.Now()}
	if err := p.checkTarget(ctx); err != nil {
		return nil, err
	}
	return p, p.checkSource(ctx)
}

// Check returns the refusal that Publish would return now, and changes nothing.
func (b Branch) Check(ctx context.Context, results ...*compile.Result) error {
	p, err := b.begin(ctx, results)
	if err != nil {
		return err
	}
	_, parent, err := p.start(ctx)
	if err == nil {
		_, _, err = p.compare(ctx, parent)
	}
	return err
}

// Publish puts results that have no errors on the branch, as one commit or,
// where the branch has them already, none. The branch moves by compare-and-swap.
// After a lost race the results are compared with the winner's output.
func (b Branch) Publish(ctx context.Context, results ...*compile.Result) (*Outcome, error) {
	p, err := b.begin(ctx, results)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		outcome, err := p.attempt(ctx)
		if !errors.Is(err, git.ErrMoved) {
			return outcome, err
		}
		if attempt == git.Attempts {
			return nil, fmt.Errorf("gave up on %s after %d attempts: %w", p.Name, attempt, err)
		}
		if err := git.Pause(ctx, attempt); err != nil {
			return nil, err
		}
	}
}

func (p *publication) attempt(ctx context.Context) (*Outcome, error) {
	expected, parent, err := p.start(ctx)
	if err != nil {
		return nil, err
	}
	outcome, files, err := p.compare(ctx, parent)
	if err != nil {
		return nil, err
	}
	outcome.Commit = parent
	if draft := p.draft(parent, files, outcome.Plans); len(draft.Writes)+len(draft.Deletes) > 0 {
		if outcome.Commit, err = p.Repo.Commit(ctx, draft); err != nil {
			return nil, err
		}
		outcome.Committed = true
	}
	switch {
	case outcome.Commit == expected:
	case p.Push:
		err = p.Repo.Push(ctx, p.Remote, p.Name, expected, outcome.Commit)
	default:
		err = p.Repo.Swap(ctx, p.Name, expected, outcome.Commit)
	}
	if err == nil && p.Push {
		outcome.LocalBranchErr = p.moveLocalBranch(ctx, outcome.Commit)
	}
	return outcome, err
}

// compare plans the way from a commit, whose files it returns too.
func (p *publication) compare(ctx context.Context, commit string) (*Outcome, store, error) {
	first, err := readCommit(ctx, p.Repo, commit, p.Name, p.results[0].Fleet)
	if err != nil {
		return nil, nil, err
	}
	previous := []*Previous{first}
	for _, result := range p.results[1:] {
		other, err := first.ofFleet(result.Fleet, p.Name)
		if err != nil {
			return nil, nil, err
		}
		previous = append(previous, other)
	}
	for _, published := range previous {
		if err := p.checkFresh(ctx, published.Source); err != nil {
			return nil, nil, err
		}
	}
	outcome, err := allowedPlans(previous, p.results, Options{AllowRemoval: p.AllowRemoval})
	return outcome, first.store, err
}

// start returns where the branch to be moved is, and the commit to build on.
// A push builds on the remote's branch alone: the local one may hold trial
// renders, or tenants that this remote must not see.
func (p *publication) start(ctx context.Context) (expected, parent string, err error) {
	if p.Push {
		parent, err = p.Repo.Fetch(ctx, p.Remote, p.Name)
		return parent, parent, err
	}
	expected, parent, err = knownTip(ctx, p.Repo, p.Name)
	if err == nil && expected == "" && p.Remote != "" {
		parent, err = p.Repo.Fetch(ctx, p.Remote, p.Name)
	}
	return expected, parent, err
}

func (p *publication) draft(parent string, files store, plans []*Plan) git.Draft {
	// A commit's store answers from memory, and so never fails.
	stateOf := func(path string, data []byte) state {
		found, _ := files.check(path, data)
		return found.state
	}
	draft := git.Draft{Parent: parent, Time: p.time}
	for _, plan := range plans {
		plan.recordSource(p.Source.Commit, !p.Source.IsClean())
		for _, change := range plan.Changes {
			if change.New != nil {
				draft.Writes = append(draft.Writes, git.Write{Path: change.Path, Data: change.New})
			}
		}
		for _, entry := range plan.dropped {
			if stateOf(entry.Path, nil) != blocked {
				draft.Deletes = append(draft.Deletes, entry.Path)
			}
		}
		if path, data := indexPath(plan.next.header.Fleet), plan.next.encode(); stateOf(path, data) != same {
			draft.Writes = append(draft.Writes, git.Write{Path: path, Data: data})
		}
	}
	draft.Message = commitMessage(plans...)
	// Fleets that share the branch share this file, so it is no reason for a commit.
	metadata := fmt.Appendf(nil, "{\n  \"drySha\": %q\n}\n", p.Source.Commit)
	if len(draft.Writes) > 0 && p.Source.Commit != "" && stateOf(hydratorFile, metadata) != blocked {
		draft.Writes = append(draft.Writes, git.Write{Path: hydratorFile, Data: metadata})
	}
	return draft
}

// moveLocalBranch moves the local branch to what was pushed, unless that would drop
// someone's own commit. The local branch mirrors the default remote's, so a push
// to another remote does not move it.
func (p *publication) moveLocalBranch(ctx context.Context, pushed string) error {
	defaultRemote := p.Repo.DefaultRemote()
	if defaultRemote != "" && defaultRemote != p.Remote {
		return nil
	}
	local, err := p.Repo.Tip(ctx, p.Name)
	if err != nil || local == pushed {
		return err
	}
	movable := local == ""
	if !movable && defaultRemote == "" {
		movable, err = p.Repo.IsAncestor(ctx, local, pushed)
	} else if !movable {
		movable, err = p.Repo.AllMarked(ctx, local, pushed, fleetTrailer)
	}
	if err != nil || !movable {
		return cmp.Or(err, ErrUnpushedCommits)
	}
	if err := p.Repo.Swap(ctx, p.Name, local, pushed); !errors.Is(err, git.ErrMoved) {
		return err
	}
	return nil // another run in this clone has moved it since
}
