package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
)

// questionFlags make list print something other than its usual table.
func questionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "columns", Usage: "show `KEYS`, separated by commas: name, path, hold, helmRelease, and any key of --select"},
		&cli.BoolFlag{Name: "images", Usage: "list the tenants' images, each followed by its mirrored name", DisableDefaultText: true},
		&cli.BoolFlag{Name: "external", Usage: "list the objects and keys that each tenant's cluster must already have", DisableDefaultText: true},
	}
}

var csvColumns = []string{"tenant", "cluster", "namespace", "wave", "release", "path"}

func asksQuestion(in *invocation, format string) bool {
	return format == "csv" || in.IsSet("columns") || in.Bool("images") || in.Bool("external")
}

func checkQuestionFlags(in *invocation, format string) error {
	switch columns := chosenColumns(in); {
	case !asksQuestion(in, format):
		return nil
	case strings.HasSuffix(format, "-matrix") || format == "batches" || in.IsSet("batch"):
		return errors.New("--batch and the matrices list jobs, and do not go with --columns, --images, --external or --format csv")
	case slices.Contains(columns, ""):
		return errors.New("--columns has an empty name")
	case slices.Contains(columns, "change") && !in.IsSet("changed"):
		return errors.New("the column change needs --changed")
	case slices.Contains(columns, "pending") && !in.Bool("pending"):
		return errors.New("the column pending needs --pending")
	}
	return in.atMostOne("columns", "images", "external")
}

func chosenColumns(in *invocation) []string {
	if !in.IsSet("columns") {
		columns := slices.Clone(csvColumns)
		if in.IsSet("changed") {
			columns = append(columns, "change")
		}
		if in.Bool("pending") {
			columns = append(columns, "pending")
		}
		return columns
	}
	columns := strings.Split(strings.Join(in.StringSlice("columns"), ","), ",")
	for i := range columns {
		columns[i] = strings.TrimSpace(columns[i])
	}
	return columns
}

func noteUnsetSettings(in *invocation, listing *rollout.Listing) {
	options, _ := in.compileOptions() // the listing was made with them
	in.sayNotes(listing.NotesOnUnset(in.Context.Context, options.Select, chosenColumns(in)))
}

// answer is what list prints: rows for a table or CSV, and the same for JSON.
type answer struct {
	columns []string
	rows    [][]any
	json    any
}

func printAnswer(in *invocation, format string, listing *rollout.Listing) error {
	ask := askColumns
	if in.Bool("images") {
		ask = askImages
	} else if in.Bool("external") {
		ask = askExternal
	}
	a, err := ask(in, listing)
	if err != nil {
		return inFormat(in, format, err)
	}
	for _, t := range listing.Removed {
		in.say("note: tenant %s has left namespace %s of cluster %s, and has no row for that", t.QualifiedName(), t.Namespace, t.Cluster)
	}
	switch {
	case format == "json":
		return report.WriteJSON(in.stdout, a.json)
	case format == "csv":
		return a.writeCSV(in.stdout)
	case len(a.rows) == 0:
		in.say("nothing to list")
	case in.Bool("images"): // with no heading, for a loop that copies them
		for _, row := range a.rows {
			fmt.Fprintln(in.stdout, report.Safe(strings.TrimSpace(rollout.CellText(row[0])+" "+rollout.CellText(row[1]))))
		}
		return nil
	}
	return printTables(in.stdout, a.table())
}

func askColumns(in *invocation, listing *rollout.Listing) (answer, error) {
	columns := chosenColumns(in)
	if listing.IsOfSeveral() && !in.IsSet("columns") {
		columns = slices.Insert(columns, 0, "fleet")
	}
	rows, err := listing.Rows(in.Context.Context, columns)
	tenants := make([]map[string]any, len(rows))
	for i, row := range rows {
		tenants[i] = map[string]any{}
		for j, cell := range row {
			tenants[i][columns[j]] = cell
		}
	}
	return answer{columns, rows, map[string]any{"tenants": tenants}}, err
}

func askImages(in *invocation, listing *rollout.Listing) (answer, error) {
	images, err := listing.Images(in.Context.Context)
	a := answer{columns: []string{"image", "mirrored"}, json: map[string]any{"images": images}}
	for i, image := range images {
		if image.Mirrored == "" && i+1 < len(images) && images[i+1].Image.Image == image.Image.Image {
			continue // the next row names it
		}
		a.rows = append(a.rows, []any{image.Image.Image, image.Mirrored})
	}
	return a, err
}

func askExternal(in *invocation, listing *rollout.Listing) (answer, error) {
	objects, err := listing.External(in.Context.Context)
	a := answer{columns: []string{"fleet", "tenant", "cluster", "namespace", "kind", "name", "keys", "declared"}, json: map[string]any{"external": objects}}
	for _, o := range objects {
		a.rows = append(a.rows, []any{o.Fleet, o.Tenant, o.Cluster, o.Namespace, o.Kind, o.Name, strings.Join(o.Keys, ","), o.Declared})
	}
	if !listing.IsOfSeveral() {
		a.columns = a.columns[1:]
		for i := range a.rows {
			a.rows[i] = a.rows[i][1:]
		}
	}
	return a, err
}

func (a answer) table() table {
	t := table{slices.Clone(a.columns)}
	for i, column := range a.columns {
		if !strings.ContainsAny(column, ".[") { // a path keeps its letter case
			t[0][i] = strings.ToUpper(column)
		}
	}
	for _, row := range a.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(rollout.CellText(cell), "\n", `\n`)
		}
		t = append(t, cells)
	}
	return t
}

func (a answer) writeCSV(w io.Writer) error {
	records := [][]string{make([]string, len(a.columns))}
	for i, column := range a.columns {
		records[0][i] = csvCell(column)
	}
	for _, row := range a.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = csvCell(cell)
		}
		records = append(records, cells)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// csvCell puts an apostrophe before a text that a spreadsheet would run as a formula.
func csvCell(value any) string {
	text, isText := value.(string)
	if isText && strings.IndexAny(strings.TrimLeft(text, " '"), "=+-@\t\r\n") == 0 {
		return "'" + text
	}
	return rollout.CellText(value)
}
