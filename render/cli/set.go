package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/edit"
	"github.com/fleetgen/fleetgen/render/internal/report"
)

func setCommand() *cli.Command {
	return &cli.Command{
		Name:      "set",
		Usage:     "change a value in the files of many tenants",
		ArgsUsage: "[PATH=VALUE...]",
		Description: `Checks the fleet as it would be, prints what changes, and edits the tenants' own files. If there is an error, it edits none.

Examples:
  fleetgen set config.replicas=3 --select wave=canary
  fleetgen set --unset config.replicas --tenant 'trial-*'
  fleetgen set --rename config.db.host=config.database.host
  fleetgen set --csv customers.csv --create --dry-run`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "unset", Usage: "remove `PATH` from the tenants' own files"},
			&cli.StringSliceFlag{Name: "rename", Usage: "`OLD=NEW`: give a path another name in every layer"},
			&cli.StringFlag{Name: "csv", Usage: "take the values from `FILE` (or -), with a column \"tenant\" and one for each PATH"},
			&cli.BoolFlag{Name: "create", Usage: "with --csv: add the tenants that do not exist", DisableDefaultText: true},
		}, selectionFlags(), moveFlags()),
		Action: action(0, math.MaxInt, editing(runSet)),
	}
}

func runSet(in *invocation) error {
	options, err := setOptions(in)
	if err != nil {
		return err
	}
	w, unlock, err := in.openForEdit()
	if err != nil {
		return err
	}
	defer unlock()
	// Findings name their files from the fleet's folder.
	if name := in.String("csv"); in.IsSet("csv") && name != "-" && !filepath.IsAbs(name) {
		absolute, _ := filepath.Abs(in.path(name))
		if relative, err := filepath.Rel(w.Root, absolute); err == nil {
			options.CSVName = filepath.ToSlash(relative)
		}
	}
	result, err := edit.Apply(in.Context.Context, w, options)
	if in.source = result.Source; err != nil {
		return editFailed(in, err)
	}
	if result.Report != nil {
		err = cmp.Or(report.Printer{Dir: in.dir, Color: wantsColor(in.stdout)}.DiffText(in.stdout, result.Report), in.printFindings(result.Report.Diagnostics))
	} else {
		in.say("no file needs to change")
	}
	for _, note := range result.Notes {
		in.say("note: %s", note)
	}
	edited, created := "edited", "created"
	if options.DryRun {
		edited, created = "would edit", "would create"
	}
	sayFiles(in, edited, result.Edited)
	sayFiles(in, created, result.Created)
	return err
}

func sayFiles(in *invocation, verb string, files []string) {
	var paths []string
	for _, file := range files {
		paths = append(paths, in.fromHere(file))
	}
	if paths != nil {
		in.say("%s %s: %s", verb, diag.Plural(len(paths), "file"), diag.Some(paths, 5))
	}
}

func setOptions(in *invocation) (edit.Options, error) {
	selection, err := in.compileOptions()
	options := edit.Options{Select: selection.Select, Create: in.Bool("create"), DryRun: in.Bool("dry-run")}
	if err = cmp.Or(err, checkSetFlags(in)); err != nil {
		return options, err
	}
	if in.IsSet("csv") {
		options.CSVName, options.CSV, err = readCSV(in)
		return options, err
	}
	err = options.ReadArguments(in.Args().Slice(), in.StringSlice("unset"), in.StringSlice("rename"))
	return options, err
}

func checkSetFlags(in *invocation) error {
	selects := in.IsSet("tenant") || in.IsSet("select")
	switch {
	case in.IsSet("create") && !in.IsSet("csv"):
		return errors.New("--create needs --csv")
	case in.IsSet("csv") && (selects || in.NArg() > 0):
		return errors.New("--csv names its own tenants and values, so it takes no --tenant, --select or PATH=VALUE")
	case in.IsSet("rename") && selects:
		return errors.New("--rename edits every layer, so it takes no --tenant or --select")
	case in.IsSet("csv") || in.IsSet("rename"):
	case in.NArg() == 0 && !in.IsSet("unset"):
		return errors.New("set needs PATH=VALUE, --unset, --rename or --csv")
	case !selects:
		return errors.New("set needs --tenant or --select; --tenant '*' is every tenant")
	}
	return cmp.Or(in.atMostOne("csv", "rename", "unset"), in.needValues("csv"))
}

func readCSV(in *invocation) (name string, data []byte, err error) {
	if name = in.String("csv"); name == "-" {
		data, err = io.ReadAll(in.App.Reader)
		return "<stdin>", data, err
	}
	if data, err = os.ReadFile(in.path(name)); err != nil {
		err = fmt.Errorf("--csv: %w", err)
	}
	return name, data, err
}
