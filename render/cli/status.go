package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "show each wave's release and soak, pending, pinned and held tenants, and unused releases",
		Description: `It reads the source, the receipts of "drift --record", and the output. It asks no cluster.

Examples:
  fleetgen status
  fleetgen status --format json
  fleetgen status --require canary      in a pipeline, before the next wave`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "format", Value: "table", Usage: "`FORMAT`: table or json"},
			&cli.StringFlag{Name: "require", Usage: "exit with 1 if `WAVE` has more pending tenants than it tolerates"},
		}, publicationFlags(), []cli.Flag{noCacheFlag()}),
		Action: action(0, 0, runStatus),
	}
}

func runStatus(in *invocation) error {
	format, err := in.choice("format", "table", "json")
	where, badPlace := in.publication()
	if err := cmp.Or(err, badPlace, in.needValues("require")); err != nil {
		return err
	}
	g, err := in.openGroup()
	if err != nil {
		return inFormat(in, format, err)
	}
	status, err := rollout.ReadStatus(in.Context.Context, g, rollout.StatusOptions{Publication: where, Require: in.String("require"), Now: time.Now()})
	if err != nil {
		return inFormat(in, format, err)
	}
	in.sayNotes(status.Notes)
	switch {
	case format == "json" && g.IsSeveral():
		err = report.WriteJSON(in.stdout, status)
	case format == "json":
		err = report.WriteJSON(in.stdout, status.Fleets[0])
	default:
		err = cmp.Or(printStatus(in.stdout, status.Fleets), in.printFindings(status.Diagnostics))
	}
	if err == nil && status.Diagnostics.HasErrors() {
		return statusRefused
	}
	return err
}

func printStatus(w io.Writer, fleets []*rollout.Status) error {
	for i, status := range fleets {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if status.Fleet != "" {
			fmt.Fprintln(w, report.Safe("fleet "+status.Fleet+", in "+status.FleetDir))
		}
		if err := printTables(w, statusTables(status)...); err != nil {
			return err
		}
	}
	return nil
}

// inFormat prints the findings in an error as JSON, where that was asked for.
func inFormat(in *invocation, format string, err error) error {
	if findings, ok := errors.AsType[diag.List](err); ok && format == "json" {
		return cmp.Or[error](report.Printer{}.JSON(in.stdout, findings), statusRefused)
	}
	return err
}

func statusTables(status *rollout.Status) []table {
	waves := table{{"WAVE", "RELEASE", "PREVIOUS", "SINCE", "SOAK", "DEPLOYED", "PENDING", "TENANTS"}}
	pending, failing := table{{"PENDING", "WAVE", "REASON"}}, table{{"DEPLOYED BUT FAILING", "WAVE", "REASON"}}
	hasReceipts := false
	addWave := func(cells []string, tenants []string, progress *rollout.Progress, tolerate int) {
		counts := []string{"", ""}
		if progress != nil {
			hasReceipts, counts = true, []string{strconv.Itoa(len(progress.Deployed)), strconv.Itoa(len(progress.Pending))}
			if tolerate > 0 {
				counts[1] += ", tolerates " + strconv.Itoa(tolerate)
			}
			pending, failing = append(pending, problemRows(cells[0], progress.Pending)...), append(failing, problemRows(cells[0], progress.Failing)...)
		}
		waves = append(waves, slices.Concat(cells, counts, []string{counted(tenants)}))
	}
	for _, wave := range status.Waves {
		since, soak := "", wave.Soak
		if !wave.Since.IsZero() {
			since = wave.Since.Format(time.RFC3339)
		}
		switch {
		case wave.SoakWaits:
			soak += ", not started"
		case wave.SoakLeftSeconds > 0:
			soak += ", " + rollout.Duration(time.Duration(wave.SoakLeftSeconds)*time.Second) + " left"
		case soak != "" && (since != "" || wave.Progress != nil):
			soak += ", done"
		}
		addWave([]string{wave.Name, wave.Release, wave.Previous, since, soak}, wave.Tenants, wave.Progress, wave.Tolerate)
	}
	if status.Unassigned != nil || status.Progress != nil {
		addWave([]string{"", "dev", "", "", ""}, status.Unassigned, status.Progress, 0)
	}
	if !hasReceipts {
		waves.dropColumn("DEPLOYED")
		waves.dropColumn("PENDING")
	}
	pinned := table{{"PINNED", "RELEASE", "WAVE"}}
	for _, pin := range status.Pinned {
		pinned = append(pinned, []string{pin.Tenant, pin.Release, pin.Wave})
	}
	unused := table{{"UNUSED RELEASE"}}
	for _, name := range status.Unused {
		unused = append(unused, []string{name})
	}
	return []table{waves, pending, failing, pinned, heldTable(status.Held), unused}
}

// problemRows has one row for all tenants with the same reason, so that a large fleet stays short.
func problemRows(wave string, problems []rollout.Problem) (rows table) {
	var reasons []string
	tenants := map[string][]string{}
	for _, p := range problems {
		if p.Held {
			p.Reason = "on hold; " + p.Reason
		}
		if tenants[p.Reason] == nil {
			reasons = append(reasons, p.Reason)
		}
		tenants[p.Reason] = append(tenants[p.Reason], p.Tenant)
	}
	for _, reason := range reasons {
		rows = append(rows, []string{diag.Some(tenants[reason], 3), wave, reason})
	}
	return rows
}

func heldTable(all []output.Held) table {
	rows := table{{"ON HOLD", "RELEASE", "SOURCE", "HELD BACK", "REASON"}}
	for _, held := range all {
		heldBack := diag.Plural(len(held.Files), "file")
		if !held.Published {
			heldBack = "not published"
		} else if held.Failed {
			heldBack = "unknown (errors)"
		}
		rows = append(rows, []string{held.Tenant, held.Release, git.Short(held.Source), heldBack, held.Reason})
	}
	return rows
}

func counted(tenants []string) string {
	return strings.TrimSuffix(strconv.Itoa(len(tenants))+": "+diag.Some(tenants, 3), ": ")
}
