package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/rollout"
)

func listCommand() *cli.Command {
	return &cli.Command{
		Name:  "list",
		Usage: "list tenants in the order of a rollout, or as a pipeline's matrix",
		Description: `Examples:
  fleetgen list --select wave=canary
  fleetgen list --pending                           what does not run the published output yet
  fleetgen list --changed 3f9c2a7                   what differs from that output commit
  fleetgen list --columns name,config.replicas --select 'kubeVersion<1.33' --format csv
  fleetgen list --changed 3f9c2a7 --format github-matrix --batch 10`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "pending", Usage: "only tenants that have not been in-sync with the published output", DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "changed", Usage: "only tenants whose output differs from that of `COMMIT`, the output commit last deployed; repeat for \"or\""},
			&cli.IntFlag{Name: "batch", Usage: "give each job up to `N` tenants of one wave", DefaultText: "a job for each tenant"},
			&cli.StringFlag{Name: "format", Value: "table", Usage: "`FORMAT`: table, json, csv, batches, azure-matrix or github-matrix"},
		}, questionFlags(), publicationFlags(), compileFlags()),
		Action: action(0, 0, runList),
	}
}

func runList(in *invocation) error {
	format, err := in.choice("format", "table", "json", "csv", "batches", "azure-matrix", "github-matrix")
	where, badPlace := in.publication()
	switch {
	case err != nil || badPlace != nil:
		return cmp.Or(err, badPlace)
	case (in.IsSet("remote") || in.IsSet("branch")) && !in.Bool("pending"):
		return errors.New("--remote and --branch need --pending")
	case in.IsSet("batch") && in.Int("batch") < 1:
		return fmt.Errorf("--batch must be at least 1, not %d", in.Int("batch"))
	case slices.Contains(in.StringSlice("changed"), ""): // most likely a variable that is not set
		return errors.New("--changed needs a value; leave it out for the first deployment")
	}
	if err := checkQuestionFlags(in, format); err != nil {
		return err
	}
	g, selection, err := in.openGroupSelection()
	if err != nil {
		return inFormat(in, format, err)
	}
	if format == "batches" && g.IsSeveral() {
		return errors.New("--format batches is the plan of one fleet's waves; name the fleet with -C, or use a matrix")
	}
	listing, err := rollout.List(in.Context.Context, g, rollout.ListOptions{
		Compile: selection, ChangedSince: in.StringSlice("changed"), Pending: in.Bool("pending"), Publication: where,
	})
	if err != nil {
		return inFormat(in, format, err)
	}
	in.sayNotes(listing.Notes)
	return printListing(in, format, listing)
}
