package cli

import (
	"cmp"
	"errors"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
)

// moveFlags are shared by promote and rollback.
func moveFlags() []cli.Flag {
	return []cli.Flag{&cli.BoolFlag{Name: "dry-run", Usage: "print what would change, and edit nothing", DisableDefaultText: true}, noCacheFlag()}
}

func moveOptions(in *invocation) rollout.MoveOptions {
	return rollout.MoveOptions{Now: time.Now(), DryRun: in.Bool("dry-run")}
}

func printMove(in *invocation, move *rollout.Move) error {
	err := cmp.Or(report.Printer{Color: wantsColor(in.stdout)}.DiffText(in.stdout, move.Report), in.printFindings(move.Report.Diagnostics))
	if in.Bool("dry-run") {
		in.say("would move wave %s from %s to %s", move.Wave, move.From, move.To)
	} else {
		in.say("moved wave %s from %s to %s; commit %s to roll it out", move.Wave, move.From, move.To, in.fromHere(fleet.WavesFile))
	}
	return err
}

// editFailed prints the findings of an edit that would have broken the fleet, and
// returns any other error.
func editFailed(in *invocation, err error) error {
	if failed, ok := errors.AsType[rollout.FailedChecks](err); ok {
		return concludeChecks(in, failed.List)
	}
	return err
}
