package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

func renderCommand() *cli.Command {
	return &cli.Command{
		Name:  "render",
		Usage: "compile and check the fleet, and write its manifests",
		Description: `Nothing is written unless every check passes. Outside a fleet, it renders every fleet below the folder.

Examples:
  fleetgen render                       write to out/ in the fleet
  fleetgen render --tenant acme --stdout
  fleetgen render --branch rendered     make one commit on a local branch
  fleetgen render --push                publish to fleet.branch on origin
  fleetgen render --push --tenant acme --remote git@example.com:acme/deploy.git`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write to the folder `DIR`", DefaultText: "out in the fleet"},
			&cli.BoolFlag{Name: "stdout", Usage: "print the manifests, in apply order", DisableDefaultText: true},
			&cli.StringFlag{Name: "branch", Usage: "commit to the git branch `NAME` and print the commit"},
			&cli.BoolFlag{Name: "push", Usage: "publish the branch, which is fleet.branch unless --branch names one", DisableDefaultText: true},
			&cli.StringFlag{Name: "remote", Usage: "the `REMOTE` that has the branch, as a name or a URL", DefaultText: "origin"},
			&cli.BoolFlag{Name: "allow-removal", Usage: "let tenants, claims, namespaces, CRDs and kept objects leave the output", DisableDefaultText: true},
			&cli.BoolFlag{Name: "allow-stale", Usage: "commit though the source does not descend from the published one", DisableDefaultText: true},
		}, compileFlags()...),
		Action: action(0, 0, runRender),
	}
}

func runRender(in *invocation) error {
	if err := checkRenderFlags(in); err != nil {
		return err
	}
	switch {
	case in.Bool("stdout"):
		return renderStream(in)
	case in.IsSet("branch") || in.Bool("push"):
		return renderBranch(in)
	}
	return renderFolder(in)
}

func checkRenderFlags(in *invocation) error {
	if err := cmp.Or(in.needValues("out", "branch", "remote"), in.atMostOne("out", "stdout", "branch"), in.atMostOne("out", "stdout", "push")); err != nil {
		return err
	}
	for _, flag := range []string{"remote", "allow-stale"} {
		if in.IsSet(flag) && !in.IsSet("branch") && !in.Bool("push") {
			return fmt.Errorf("--%s needs --branch or --push", flag)
		}
	}
	return nil
}

func renderStream(in *invocation) error {
	g, selection, err := in.openGroupSelection()
	if err != nil {
		return err
	}
	selection.IgnoreHolds = true
	results, err := g.Compile(in.Context.Context, selection)
	if err != nil {
		return err
	}
	findings := findingsOf(results)
	if err := concludeChecks(in, findings); err != nil {
		return err
	}
	files := output.StreamFiles(results...)
	if err := output.Stream(in.stdout, files); err != nil {
		return err
	}
	if slices.ContainsFunc(files, compile.File.IsEncrypted) {
		in.say("note: the stream holds Secrets that SOPS has encrypted; decrypt each file before it is applied, as deploy.sh and Flux do")
	}
	in.say("rendered %s: %s%s", countTenants(results), diag.Plural(len(files), "object"), warningsSuffix(findings))
	return nil
}

func renderFolder(in *invocation) error {
	g, selection, err := in.openGroupSelection()
	if err != nil {
		return err
	}
	folder := output.Folder{Dir: relativeToHere(filepath.Join(g.Root, "out")), Fleet: g.Root, AllowRemoval: in.Bool("allow-removal")}
	if in.IsSet("out") {
		folder.Dir = in.path(in.String("out"))
	}
	folder.Waiting = func() { in.say("waiting for another run that is writing to %s", folder.Dir) }
	if err := folder.Check(); err != nil {
		return err
	}
	results, err := g.Compile(in.Context.Context, selection)
	if err != nil {
		return err
	}
	findings := findingsOf(results)
	if findings.HasErrors() {
		return concludeChecks(in, findings)
	}
	outcome, err := folder.Write(in.Context.Context, results...)
	if err != nil {
		return concludeRefusal(in, findings, err)
	}
	if err = concludeChecks(in, findings, outcome.Findings()); err == nil {
		sayRendered(in, results, outcome, folder.Dir)
	}
	return err
}

// concludeRefusal prints the findings in an output's error together with those of compiling.
func concludeRefusal(in *invocation, findings diag.List, err error) error {
	if refusal, ok := errors.AsType[diag.List](err); ok {
		return concludeChecks(in, findings, refusal)
	}
	return err
}

// concludeChecks prints all findings, and ends the run if there are errors.
func concludeChecks(in *invocation, lists ...diag.List) error {
	findings := slices.Concat(lists...).Merge().MergeFleets()
	if err := in.printFindings(findings); err != nil || !findings.HasErrors() {
		return err
	}
	in.say("nothing was written: %s", tally(findings))
	return statusRefused
}
