package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/forge"
	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/review"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:  "diff",
		Usage: "show what would change, each change once with its tenants, risks first",
		Description: `Nothing is written.

Examples:
  fleetgen diff                          against the published branch
  fleetgen diff --base HEAD              what the uncommitted edits change
  fleetgen diff --dir out --tenant acme
  fleetgen diff --comment --format html > diff.html`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "branch", Usage: "compare with the output on the git branch `NAME`, or at one of its commits", DefaultText: "fleet.branch"},
			&cli.StringFlag{Name: "remote", Usage: "fetch the branch from `REMOTE`, a name or a URL", DefaultText: "the local branch, or else origin's"},
			&cli.StringFlag{Name: "base", Usage: "compare with what the source at `REVISION` renders"},
			&cli.StringFlag{Name: "dir", Usage: "compare with the output in the folder `DIR`"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "`FORMAT`: text, markdown, json or html"},
			&cli.BoolFlag{Name: "exit-code", Usage: "exit with 3 if there are differences", DisableDefaultText: true},
			&cli.BoolFlag{Name: "comment", Usage: "also post the Markdown to this CI job's pull request, or update it there", DisableDefaultText: true},
			&cli.StringFlag{Name: "thread-status", Value: forge.ThreadStatuses[0], Usage: "the comment's `STATUS` on Azure DevOps: " + strings.Join(forge.ThreadStatuses, ", ")},
			&cli.BoolFlag{Name: "allow-removal", Usage: "do not fail because tenants, claims, namespaces, CRDs or kept objects leave the output", DisableDefaultText: true},
			releaseFlag(),
			kubeVersionFlag(),
		}, compileFlags()...),
		Action: action(0, 0, runDiff),
	}
}

func runDiff(in *invocation) error {
	defer tightenCollector()()
	if err := checkDiffFlags(in); err != nil {
		return err
	}
	// Without --comment, a pull request only tells the base and the Markdown's limit.
	pull, err := forge.Detect(os.Getenv)
	if in.Bool("comment") {
		if err != nil {
			return fmt.Errorf("--comment: %w", err)
		}
		if err := pull.CheckToken(); err != nil {
			return err
		}
	}
	changes, err := compareFleet(in, pull)
	if err != nil {
		return err
	}
	if err := printDiff(in, changes, pull); err != nil {
		return err
	}
	if in.Bool("comment") {
		if err := postDiff(in, changes, pull); err != nil {
			return err
		}
	}
	switch {
	case changes.Diagnostics.HasErrors():
		return statusRefused
	case in.Bool("exit-code") && (changes.Files > 0 || len(changes.Changes) > 0):
		return statusDifferent
	}
	return nil
}

func checkDiffFlags(in *invocation) error {
	if err := in.needValues("branch", "remote", "base", "dir"); err != nil {
		return err
	}
	if in.IsSet("thread-status") && !in.Bool("comment") {
		return errors.New("--thread-status needs --comment")
	}
	_, badFormat := in.choice("format", "text", "markdown", "json", "html")
	_, badStatus := in.choice("thread-status", forge.ThreadStatuses...)
	return cmp.Or(badFormat, badStatus, in.atMostOne("branch", "base", "dir"), in.atMostOne("remote", "base", "dir"))
}

func compareFleet(in *invocation, pull *forge.PullRequest) (*diff.Report, error) {
	w, selection, err := in.openSelection()
	if err != nil {
		return review.Failed("", err)
	}
	return review.Diff(in.Context.Context, w, review.Options{
		Compile: selection, Dir: in.String("dir"), Base: in.String("base"), Branch: in.String("branch"), Remote: in.String("remote"),
		WorkDir: in.path("."), Pull: pull, AllowRemoval: in.Bool("allow-removal"),
	})
}

// printDiff also prints findings as text, unless the format is for a program:
// the job's log should say why it failed.
func printDiff(in *invocation, changes *diff.Report, pull *forge.PullRequest) (err error) {
	switch in.String("format") {
	case "json":
		return report.DiffJSON(in.stdout, changes)
	case "html":
		err = report.DiffHTML(in.stdout, changes)
	case "markdown":
		_, err = io.WriteString(in.stdout, report.DiffMarkdown(changes, pull.Room(changes.Fleet)))
	default:
		if !changes.Failed {
			err = report.Printer{Color: wantsColor(in.stdout)}.DiffText(in.stdout, changes)
		}
		if len(changes.Diagnostics) > 0 && isTerminal(in.stdout) && !changes.Failed {
			in.say("")
		}
	}
	return cmp.Or(err, in.printFindings(changes.Diagnostics))
}

func postDiff(in *invocation, changes *diff.Report, pull *forge.PullRequest) error {
	// A comment under no name would never be updated again.
	if changes.Fleet == "" {
		in.say("did not comment on %s: errors hide the fleet's name", pull.Name)
		return nil
	}
	markdown := report.DiffMarkdown(changes, pull.Room(changes.Fleet))
	done, err := pull.Comment(in.Context.Context, forge.Note{Fleet: changes.Fleet, Markdown: markdown, Status: in.String("thread-status")})
	if err == nil {
		in.say("%s the comment on %s", done, pull.Name)
		if pull.UnknownAccount != nil {
			in.say("an earlier comment may remain, because the token's account is unknown: %v", pull.UnknownAccount)
		}
	}
	return err
}
