package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/forge"
	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/review"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:  "diff",
		Usage: "show what would change, each change once with its tenants, risks first",
		Description: `Nothing is written. Outside a fleet, it compares every fleet below the folder.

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
	changes, err := compareFleets(in, pull)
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
	case changes.findings().HasErrors():
		return statusRefused
	case in.Bool("exit-code") && slices.ContainsFunc(changes.reports, func(r *diff.Report) bool { return r.Files > 0 || len(r.Changes) > 0 }):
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

// comparison is the report of each fleet.
type comparison struct {
	reports   []*diff.Report
	isSeveral bool
	// commentName tells the comment from others on a pull request: the fleet's name, or the folder of several.
	commentName string
}

func (c comparison) findings() (findings diag.List) {
	for _, r := range c.reports {
		findings = append(findings, r.Diagnostics...)
	}
	return findings
}

func (c comparison) markdown(pull *forge.PullRequest) string {
	return report.DiffsMarkdown(c.reports, pull.Room(c.commentName))
}

func compareFleets(in *invocation, pull *forge.PullRequest) (comparison, error) {
	g, selection, err := in.openGroupSelection()
	if err != nil {
		failed, err := review.Failed("", err)
		return comparison{reports: []*diff.Report{failed}}, err
	}
	reports, err := review.Diff(in.Context.Context, g, review.Options{
		Compile: selection, Dir: in.String("dir"), Base: in.String("base"), Branch: in.String("branch"), Remote: in.String("remote"),
		WorkDir: in.path("."), Pull: pull, AllowRemoval: in.Bool("allow-removal"),
	})
	if err != nil || g.IsSeveral() {
		return comparison{reports, true, "./" + g.PathInRepository()}, err
	}
	return comparison{reports, false, reports[0].Fleet}, nil
}

// printDiff also prints findings as text, unless the format is for a program:
// the job's log should say why it failed.
func printDiff(in *invocation, changes comparison, pull *forge.PullRequest) (err error) {
	switch format := in.String("format"); {
	case format == "json" && changes.isSeveral:
		return report.DiffsJSON(in.stdout, changes.reports)
	case format == "json":
		return report.DiffJSON(in.stdout, changes.reports[0])
	case format == "html" && changes.isSeveral:
		err = report.DiffsHTML(in.stdout, changes.reports)
	case format == "html":
		err = report.DiffHTML(in.stdout, changes.reports[0])
	case format == "markdown":
		_, err = io.WriteString(in.stdout, changes.markdown(pull))
	default:
		compared := slices.DeleteFunc(slices.Clone(changes.reports), func(r *diff.Report) bool { return r.Failed })
		err = report.Printer{Dir: in.dir, Color: wantsColor(in.stdout)}.DiffText(in.stdout, compared...)
		if len(changes.findings()) > 0 && isTerminal(in.stdout) && len(compared) > 0 {
			in.say("")
		}
	}
	return cmp.Or(err, in.printFindings(changes.findings().MergeFleets()))
}

func postDiff(in *invocation, changes comparison, pull *forge.PullRequest) error {
	// A comment under no name would never be updated again.
	if changes.commentName == "" {
		in.say("did not comment on %s: errors hide the fleet's name", pull.Name)
		return nil
	}
	done, err := pull.Comment(in.Context.Context, forge.Note{Fleet: changes.commentName, Markdown: changes.markdown(pull), Status: in.String("thread-status")})
	if err == nil {
		in.say("%s the comment on %s", done, pull.Name)
		if pull.UnknownAccount != nil {
			in.say("an earlier comment may remain, because the token's account is unknown: %v", pull.UnknownAccount)
		}
	}
	return err
}
