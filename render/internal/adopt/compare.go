package adopt

import (
	"cmp"
	"context"
	"io"
	"log"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/adopt/proof"
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/kube"
)

// Comparison is how a fleet compares with what Helm renders from its source.
type Comparison struct {
	// Tenants are those that have a values file.
	Tenants []string
	// Same counts the tenants that render the same both ways. Of those, Random have fields
	// that differ on every render, and Lookup have a chart that asks the cluster.
	Same, Random, Lookup int
	Differences          diag.List
	// Findings are the fleet's, at its own files.
	Findings diag.List
}

// Compare repeats the comparison of an import with a compiled fleet. Where the source
// gives no Kubernetes version or deployer, Helm's side takes each tenant's.
func Compare(ctx context.Context, result *compile.Result, source ImportSource) (*Comparison, error) {
	log.SetOutput(io.Discard) // Helm's remarks may hold values
	var version kube.Version
	if source.KubeVersion != "" {
		var err error
		if version, err = source.version(); err != nil {
			return nil, err
		}
	}
	in, err := source.read()
	if err != nil {
		return nil, err
	}
	out := &Comparison{}
	var present []sourceTenant
	var releases []proof.Release
	for _, t := range in.tenants {
		out.Tenants = append(out.Tenants, t.Name)
		differ := func(d diag.Diagnostic) {
			d.Tenants = []string{t.Name}
			out.Differences = append(out.Differences, d)
		}
		i := slices.IndexFunc(result.Tenants, func(s compile.TenantSummary) bool { return s.Name == t.Name && !s.Retired })
		switch {
		case i < 0:
			differ(diag.New(diag.Render, diag.Pos{}, "the fleet has no tenant for a values file").WithHint("add the tenant, or leave its file out of --values"))
		case len(source.Clusters) > 0 && result.Tenants[i].Cluster != t.Cluster:
			differ(diag.New(diag.Render, diag.Pos{}, "the fleet has the cluster %s, and --cluster gives %s", result.Tenants[i].Cluster, t.Cluster))
		case cmp.Or(result.Tenants[i].HelmRelease, t.ReleaseName) != t.ReleaseName:
			differ(diag.New(diag.Render, diag.Pos{}, "the fleet upgrades the Helm release %s, and --release-name gives %s", result.Tenants[i].HelmRelease, t.ReleaseName))
		default:
			present = append(present, t)
			releases = append(releases, t.release(cmp.Or(version, result.Tenants[i].KubeVersion), cmp.Or(source.Deployer, result.Tenants[i].Deployer)))
		}
	}
	if err := out.check(ctx, in.chart, present, releases, result); err != nil {
		return nil, err
	}
	return out, nil
}

// check renders each tenant's release with Helm. Where Helm cannot, the error is a diag.List.
func (out *Comparison) check(ctx context.Context, chart *importedChart, tenants []sourceTenant, releases []proof.Release, result *compile.Result) error {
	verdicts, err := proof.Original{Chart: chart.Raw, Releases: releases}.Check(ctx, result)
	if err != nil {
		return err
	}
	if refusals := out.countVerdicts(tenants, verdicts, result.Diagnostics); refusals != nil {
		return chart.atSource(refusals)
	}
	return nil
}

func (t sourceTenant) release(version kube.Version, deployer fleet.Deployer) proof.Release {
	r := proof.Release{Tenant: t.Name, Name: t.ReleaseName, Namespace: t.Namespace, KubeVersion: version, ByHelm: deployer == fleet.ByHelm}
	for _, file := range t.files {
		r.ValueFiles = append(r.ValueFiles, file.onDisk)
	}
	return r
}
