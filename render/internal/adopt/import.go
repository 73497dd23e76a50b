package adopt

import (
	"cmp"
	"context"
	"io"
	"log"
	"maps"
	"slices"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/adopt/factor"
	"github.com/fleetgen/fleetgen/render/internal/adopt/proof"
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/kube"
)

// ImportSource is a chart and the values files of its tenants.
type ImportSource struct {
	// Dir is where relative paths start.
	Dir   string
	Chart string
	// Values are patterns that match a file per tenant.
	Values []string
	// Shared are files beneath each tenant's own, weakest first. What a pattern
	// matches is only for the tenants in and below its folder.
	Shared      []string
	KubeVersion string
	// Namespaces, ReleaseNames and Clusters each hold a name for all, in which {tenant}
	// stands for the tenant's, and any number of TENANT=NAME.
	Namespaces, ReleaseNames, Clusters []string
	// Deployer is set for all tenants, unless it is "".
	Deployer fleet.Deployer
	// Progress is called from any goroutine as the new fleet's tenants are rendered.
	Progress func(done, total int)
}

// Imported is a new fleet, and how it compares with its source.
type Imported struct {
	Written
	factor.Fleet
	Comparison
	// Elsewhere is what the fleet takes its clusters to have.
	Elsewhere factor.Elsewhere
	// ValuesLines counts the lines of the tenants' values files.
	ValuesLines int
	// Remarks are about the values files.
	Remarks diag.List
	files   fileSet
}

// input is a source that has been read.
type input struct {
	chart   *importedChart
	app     factor.App
	tenants []sourceTenant
	remarks diag.List
}

func (s ImportSource) version() (kube.Version, error) {
	version, err := kube.ParseVersion(s.KubeVersion)
	if err == nil {
		err = kube.CheckVersion(version)
	}
	if err != nil {
		return version, diag.List{diag.New(diag.Input, diag.Pos{}, "--kube-version: %v", err).WithHint("\"kubectl version\" shows a cluster's")}
	}
	return version, nil
}

func (s ImportSource) read() (input, error) {
	chart, findings := s.readChart()
	if findings != nil {
		return input{}, findings
	}
	app := factor.App{Name: fleet.SuggestName(chart.Name()), KubeVersion: s.KubeVersion, Chart: chart.path}
	app.Defaults, app.Docs = chartDefaults(chart.Chart), chartDocs(chart.Chart)
	tenants, findings := s.readTenants(&app)
	if findings.HasErrors() {
		return input{}, findings.Merge()
	}
	return input{chart, app, tenants, findings}, nil
}

// Import makes a fleet in dir, and renders each tenant both ways. Bad input is
// a diag.List, and then nothing is written.
func Import(ctx context.Context, dir string, source ImportSource) (*Imported, error) {
	log.SetOutput(io.Discard) // Helm's remarks may hold values
	version, err := source.version()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(finishKilledRun(ctx, dir), checkNothingExists(dir)); err != nil {
		return nil, err
	}
	whole, err := source.read()
	if err != nil {
		return nil, err
	}
	tidy := whole
	var unused, kept diag.List
	tidy.tenants, unused = withoutUnusedValues(whole.chart, whole.app.Defaults, whole.tenants)
	tidy.chart, kept = whole.chart.withoutValuesFiles(source.absolute(source.Chart), whole.tenants)
	tidy.remarks = slices.Concat(whole.remarks, unused)

	out, err := source.build(ctx, tidy, version)
	if err != nil {
		return nil, err
	}
	// A template may read a values file with .Files, or ask whether a map has any key.
	if out.Same < len(out.Tenants) && len(unused)+len(kept) > 0 {
		whole.remarks = slices.Concat(whole.remarks, kept)
		if other, err := source.build(ctx, whole, version); err == nil && other.Same > out.Same {
			out = other
		}
	}
	out.Written, err = out.files.create(ctx, dir)
	return out, err
}

// build makes a fleet in memory, and compares it with Helm.
func (s ImportSource) build(ctx context.Context, in input, version kube.Version) (out *Imported, err error) {
	out = &Imported{Remarks: slices.Concat(in.remarks, secretsIn(in.tenants)).Merge(), files: maps.Clone(in.chart.files)}
	var values []factor.ChartRelease
	var releases []proof.Release
	for _, t := range in.tenants {
		values, releases = append(values, t.ChartRelease), append(releases, t.release(version, s.Deployer))
		out.Tenants, out.ValuesLines = append(out.Tenants, t.Name), out.ValuesLines+t.own().lines
	}
	if out.Fleet, err = factor.Factor(in.app, values); err != nil {
		return nil, err
	}
	maps.Copy(out.files, out.Fleet.Files)
	out.files.setDeployer(s.Deployer)
	if err := out.files.nameAddedWarnings(); err != nil {
		return nil, err
	}

	result, err := compile.Compile(ctx, out.files.inMemory(), compile.Options{Progress: s.Progress})
	if err != nil {
		return nil, in.chart.atSource(err)
	}
	if out.Elsewhere, err = findElsewhere(result, version); err != nil {
		return nil, err
	}
	if len(out.Elsewhere.Kinds)+len(out.Elsewhere.Secrets) > 0 {
		if out.files[factor.ElsewhereFile], err = out.Elsewhere.File(len(in.tenants)); err != nil {
			return nil, err
		}
		if result, err = compile.Compile(ctx, out.files.inMemory(), compile.Options{Progress: s.Progress}); err != nil {
			return nil, err
		}
	}
	return out, out.check(ctx, in.chart, in.tenants, releases, result)
}

func (files fileSet) inMemory() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, data := range files {
		fsys[name] = &fstest.MapFile{Data: data}
	}
	return fsys
}
