package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/explain"
	"github.com/fleetgen/fleetgen/render/internal/plan"
	"github.com/fleetgen/fleetgen/render/internal/report"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show each setting of a tenant, the line that set it and what it overrode",
		ArgsUsage: "TENANT [PATH]",
		Description: `PATH names one setting or a map of them; "config." may be left out. values.CHART.PATH is what
a chart finally gets. With a glob as TENANT, or --all in its place,
each distinct value is shown with the tenants that have it.

Examples:
  fleetgen explain acme
  fleetgen explain acme config.replicas
  fleetgen explain acme values.shop.resources
  fleetgen explain --all replicas
  fleetgen explain 'eu-*' namespace --format json`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "compare all tenants that are not retired", DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "select", Usage: "with --all or a glob: only tenants with `KEY=VALUE`; repeat for \"and\""},
			releaseFlag(),
			&cli.StringFlag{Name: "format", Value: "text", Usage: "`FORMAT`: text or json"},
			idleCacheFlag(),
		},
		Action: action(0, 2, runExplain),
	}
}

// explanationJSON has the fields of one tenant's explanation, if there is one.
type explanationJSON struct {
	*plan.Explanation
	Diagnostics diag.List `json:"diagnostics"`
}

type spreadJSON struct {
	Settings    []report.Spread `json:"settings"`
	Diagnostics diag.List       `json:"diagnostics"`
}

func runExplain(in *invocation) error {
	format, err := in.choice("format", "text", "json")
	if err != nil {
		return err
	}
	options, err := explainOptions(in)
	if err != nil {
		return err
	}
	var result explain.Result
	f, err := in.loadFleet()
	if err == nil {
		result, err = explain.Settings(in.Context.Context, f, options)
	}
	explanations, findings := result.Explanations, result.Findings
	if err != nil && !errors.As(err, &findings) {
		return err
	}
	printer, whole := report.Printer{Dir: in.dir, Color: wantsColor(in.stdout)}, options.Path != ""
	switch one := append(explanations, nil)[0]; {
	case format == "json" && options.Compares():
		err = report.WriteJSON(in.stdout, spreadJSON{report.Spreads(explanations), append(diag.List{}, findings...)})
	case format == "json":
		err = report.WriteJSON(in.stdout, explanationJSON{one, append(diag.List{}, findings...)})
	case options.Compares() || one == nil:
		err = cmp.Or(printer.SpreadText(in.stdout, report.Spreads(explanations), whole), in.printFindings(findings))
	default:
		err = cmp.Or(printer.ExplainText(in.stdout, one, whole), in.printFindings(findings))
	}
	if err == nil && findings.HasErrors() {
		return statusRefused
	}
	return err
}

func explainOptions(in *invocation) (explain.Options, error) {
	args := in.Args().Slice()
	if in.Bool("all") {
		args = append([]string{"*"}, args...)
	}
	padded := append(slices.Clip(args), "", "")
	options := explain.Options{Tenant: padded[0], Path: padded[1], Release: in.String("release")}
	var misuse error
	switch {
	case options.Tenant == "":
		misuse = errors.New("explain needs TENANT or --all")
	case len(args) > 2:
		misuse = errors.New("--all takes the place of TENANT")
	case in.IsSet("select") && !options.Compares():
		misuse = errors.New("--select needs --all or a glob")
	default:
		selection, err := in.compileOptions()
		options.Select = selection.Select
		return options, err
	}
	return options, usageError(in.Context, misuse, false)
}
