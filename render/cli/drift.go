package cli

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/drift"
	"github.com/fleetgen/fleetgen/render/internal/report"
)

func driftCommand() *cli.Command {
	return &cli.Command{
		Name:  "drift",
		Usage: "compare an output with the live clusters, each difference once with its tenants",
		Description: `It needs only the deployer's rights, and changes no cluster. The exit status is 0 if every
tenant is in-sync, 1 if any is refused or unreachable, and else 3.

Examples:
  fleetgen drift                                  the published branch
  fleetgen drift --record --tenant acme           after a deployment
  fleetgen drift --select wave=canary --format json
  fleetgen drift --dir out --tenant acme --context acme-prod
  fleetgen drift --kubeconfig 'customers/{tenant}.yaml' --format html > drift.html`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "branch", Usage: "read the output on the git branch `NAME`", DefaultText: "fleet.branch, or else rendered"},
			&cli.StringFlag{Name: "remote", Usage: "fetch the branch from `REMOTE`, a name or a URL, and record there", DefaultText: "origin"},
			&cli.StringFlag{Name: "commit", Usage: "read the output in `COMMIT` of that branch"},
			&cli.StringFlag{Name: "dir", Usage: "read the output in the folder `DIR`"},
			&cli.StringFlag{Name: "fleet", Usage: "the fleet's `NAME`, where several share the output"},
			&cli.BoolFlag{Name: "record", Usage: "commit each tenant's result to the remote's branch receipts/FLEET", DisableDefaultText: true},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "`FORMAT`: text, markdown, json or html"},
			&cli.StringSliceFlag{Name: "tenant", Usage: "only tenants whose name matches `GLOB`; repeat for \"or\""},
			&cli.StringSliceFlag{Name: "select", Usage: "only tenants with `KEY=VALUE`, or != < <= > >=, for wave, cluster, release or deployer; repeat for \"and\""},
			&cli.BoolFlag{Name: "assume-kept", Usage: "take an object that leaves a Helm release, and that the deployer may not read, as marked to be kept", DisableDefaultText: true},
			idleCacheFlag(),
		}, clusterFlags()),
		Action: action(0, 0, runDrift),
	}
}

func runDrift(in *invocation) error {
	format, badFormat := in.choice("format", "text", "markdown", "json", "html")
	selection, badSelection := in.compileOptions()
	access, done, badAccess := in.clusterAccess()
	if err := cmp.Or(badFormat, badSelection, badAccess, in.needValues("branch", "remote", "commit", "dir", "fleet"),
		in.atMostOne("dir", "branch"), in.atMostOne("dir", "commit")); err != nil {
		return err
	}
	source := drift.Source{
		Dir: in.String("dir"), Commit: in.String("commit"), Branch: in.String("branch"), Remote: in.String("remote"),
		Fleet: in.String("fleet"), WorkDir: in.path("."),
	}
	recorder, err := openRecorder(in, source)
	if err != nil {
		return err
	}
	found, err := drift.Run(in.Context.Context, drift.Options{
		Source: source,
		Select: selection.Select, Access: access, AssumeKept: in.Bool("assume-kept"),
	})
	if done(); err != nil {
		return err
	}
	defer found.Close()
	if format == "json" {
		err = report.DriftJSON(in.stdout, found.Diff)
	} else {
		err = printDiff(in, comparison{reports: []*diff.Report{found.Diff}, commentName: found.Diff.Fleet}, nil)
	}
	if recorder != nil {
		err = cmp.Or(err, recordReceipts(in, recorder, found))
	}
	switch {
	case err != nil:
		return err
	case found.Has(drift.Refused, drift.Unreachable):
		return statusRefused
	case found.Has(drift.Unready, drift.Drifted):
		return statusDifferent
	}
	return nil
}
