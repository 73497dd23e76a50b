package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/adopt"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/report"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "make a fleet from a chart and a values file per tenant",
		ArgsUsage: "DIR",
		Description: `Each tenant is then rendered by Helm and by the new fleet, and the two are compared.
A tenant is named after the file or folder that a wildcard of --values matches. No file is ever overwritten.
After you have edited the fleet, run the same command with --compare to repeat the comparison.

Examples:
  fleetgen import --chart shop --values 'values/*.yaml' --kube-version 1.34 fleet
  fleetgen import --chart shop-1.4.0.tgz --values 'customers/*/values.yaml' --shared common.yaml \
    --kube-version 1.34 --namespace 'shop-{tenant}' --namespace acme=legacy fleet`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "chart", Usage: "the `PATH` of the chart's folder or .tgz"},
			&cli.StringSliceFlag{Name: "values", Usage: "a quoted `GLOB` that matches one values file per tenant; may repeat"},
			&cli.StringSliceFlag{Name: "shared", Usage: "a values `FILE` beneath every tenant's; may repeat, weakest first"},
			&cli.StringFlag{Name: "kube-version", Usage: "the clusters' Kubernetes `VERSION`"},
			&cli.StringSliceFlag{Name: "release-name", Usage: "Helm's release `NAME`, which may hold {tenant}; TENANT=NAME for an exception", DefaultText: "the chart's name"},
			&cli.StringSliceFlag{Name: "namespace", Usage: "the namespace's `NAME`, which may hold {tenant}; TENANT=NAME for an exception", DefaultText: "{tenant}"},
			&cli.StringSliceFlag{Name: "cluster", Usage: "the cluster's `NAME`, which may hold {tenant}; TENANT=NAME for an exception", DefaultText: "{tenant}"},
			&cli.BoolFlag{Name: "compare", Usage: "write nothing, and compare the fleet that is in DIR with Helm"},
			deployerFlag(),
			idleCacheFlag(),
		},
		Before: refuseExpandedGlob,
		Action: action(1, 1, editing(runImport)),
	}
}

func refuseExpandedGlob(c *cli.Context) error {
	if extension := filepath.Ext(c.Args().First()); c.NArg() > 1 && slices.Contains([]string{".yaml", ".yml", ".json"}, extension) {
		return fmt.Errorf("unexpected argument %q; quote the pattern, so that the shell leaves it alone: --values 'values/*.yaml'", c.Args().First())
	}
	return nil
}

func runImport(in *invocation) error {
	required := []string{"chart", "values", "kube-version"}
	if in.Bool("compare") {
		required = required[:2] // the fleet has the versions
	}
	for _, flag := range required {
		if !in.IsSet(flag) || in.String(flag) == "" {
			return usageError(in.Context, fmt.Errorf("import needs --%s", flag), false)
		}
	}
	dir := in.path(in.Args().First())
	in.source = typedPaths{in}
	source, err := importSource(in)
	if err != nil {
		return err
	}
	if in.Bool("compare") {
		return runCompare(in, dir, source)
	}
	imported, err := importWithProgress(in, dir, source)
	if err != nil {
		return err
	}
	if err := printSections(in,
		section{in.source, "in the values files:", imported.Remarks},
		section{os.DirFS(dir), "in the new fleet:", imported.Findings},
		section{nil, "between Helm and the new fleet:", imported.Differences},
	); err != nil {
		return err
	}
	if _, err := fmt.Fprint(in.stdout, importSummary(dir, imported)); err != nil {
		return err
	}
	sayLackingLines(in, dir, imported.Written)
	if imported.Same < len(imported.Tenants) {
		return statusRefused
	}
	sayWhatIsLeft(in, imported)
	sayNextSteps(in, dir, imported.Tenants[0])
	return nil
}

// section is findings under a heading, with the files that they point into.
type section struct {
	source   fs.FS
	heading  string
	findings diag.List
}

func printSections(in *invocation, sections ...section) error {
	for _, part := range sections {
		if in.source = part.source; len(part.findings) > 0 {
			in.say("%s %s", tally(part.findings), part.heading)
			if err := in.printFindings(part.findings); err != nil {
				return err
			}
			in.say("")
		}
	}
	return nil
}

func importSource(in *invocation) (adopt.ImportSource, error) {
	deployer, err := in.deployer()
	return adopt.ImportSource{
		Dir: in.path("."), Chart: in.String("chart"), Values: in.StringSlice("values"), Shared: in.StringSlice("shared"),
		KubeVersion: in.String("kube-version"), Namespaces: in.StringSlice("namespace"), ReleaseNames: in.StringSlice("release-name"),
		Clusters: in.StringSlice("cluster"), Deployer: deployer,
	}, err
}

func importWithProgress(in *invocation, dir string, source adopt.ImportSource) (*adopt.Imported, error) {
	if isTerminal(in.stderr) {
		progress := report.NewProgress(in.stderr)
		defer progress.Clear()
		source.Progress = progress.Update
	}
	return adopt.Import(in.Context.Context, dir, source)
}

func importSummary(dir string, imported *adopt.Imported) string {
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "  %-10s"+format+"\n", append([]any{label}, args...)...)
	}
	fmt.Fprintf(&text, "wrote %s to %s\n", diag.Plural(len(imported.Tenants), "tenant"), report.Safe(dir))
	row("shared", "%s", diag.Plural(imported.Shared, "value"))
	row("#Config", "%s", diag.Plural(imported.Settings, "setting"))
	for _, name := range slices.Sorted(maps.Keys(imported.FolderTenants)) {
		row("folder", "%s, with %s", name, diag.Plural(imported.FolderTenants[name], "tenant"))
	}
	for _, name := range slices.Sorted(maps.Keys(imported.Groups)) {
		row("group", "%s, with %s", name, diag.Plural(imported.Groups[name], "tenant"))
	}
	row("tenants", "%s, from %d in their values files", diag.Plural(imported.TenantLines, "line"), imported.ValuesLines)
	return text.String() + comparisonSummary(imported.Comparison)
}

// typedPaths opens files by the paths that the user typed, for diagnostics to quote.
type typedPaths struct{ in *invocation }

func (t typedPaths) Open(name string) (fs.File, error) { return os.Open(t.in.path(name)) }
