package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

func renderBranch(in *invocation) error {
	ctx := in.Context.Context
	g, selection, err := in.openGroupSelection()
	if err != nil {
		return err
	}
	repos, err := g.OpenRepos(ctx)
	if err != nil {
		return err
	}
	defer repos.Close()
	head, err := g.CompileHead(ctx, repos, selection)
	if in.quote(head.Sources); err != nil {
		return err
	}
	findings := findingsOf(head.Results)
	if findings.HasErrors() {
		return concludeChecks(in, findings)
	}
	byBranch := map[string][]*compile.Result{}
	for _, result := range head.Results {
		name := cmp.Or(in.String("branch"), result.Branch)
		byBranch[name] = append(byBranch[name], result)
	}
	branch := output.Branch{
		Repo: repos[0], Source: head.Source, Push: in.Bool("push"), Remote: repos[0].ResolveRemote(in.String("remote"), in.path(".")),
		AllowRemoval: in.Bool("allow-removal"), AllowStale: in.Bool("allow-stale"),
	}
	names := slices.Sorted(maps.Keys(byBranch))
	// An error for one branch must leave all as they are. Publish checks the first one itself.
	for _, branch.Name = range names[1:] {
		if err := branch.Check(ctx, byBranch[branch.Name]...); err != nil {
			return concludeRefusal(in, findings, err)
		}
	}
	for i, name := range names {
		branch.Name = name
		outcome, err := branch.Publish(ctx, byBranch[name]...)
		if err != nil && i > 0 {
			in.say("%s was not written, and %s was; run the command again", name, diag.Some(names[:i], 3))
			return err
		} else if err != nil {
			return concludeRefusal(in, findings, err)
		}
		if err := reportPublished(in, branch, byBranch[name], outcome, head.Archives); err != nil {
			return err
		}
		head.Archives = nil
	}
	return nil
}

func reportPublished(in *invocation, branch output.Branch, results []*compile.Result, outcome *output.Outcome, archives []string) error {
	if err := concludeChecks(in, findingsOf(results), outcome.Findings()); err != nil {
		return err
	}
	where := "branch " + branch.Name
	if branch.Push {
		where += " of " + git.Redact(cmp.Or(in.String("remote"), branch.Repo.DefaultRemote()))
	}
	if err := outcome.LocalBranchErr; errors.Is(err, output.ErrUnpushedCommits) {
		in.say("the local branch %s has commits that were not pushed, and is left as it is", branch.Name)
	} else if err != nil {
		in.say("the push succeeded, but the local branch %s was not moved: %v", branch.Name, err)
	}
	if archives != nil {
		in.say("note: git ignores %s, so the source commit does not hold all that was rendered", diag.Some(archives, 3))
	}
	sayRendered(in, results, outcome, where)
	_, err := fmt.Fprintln(in.stdout, outcome.Commit)
	return err
}
