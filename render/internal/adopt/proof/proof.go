// Package proof compares a compiled fleet with the chart and values files that
// it was made from. The original side is Helm's own: its reader of values
// files, its loader and its engine, with nothing of the fleet or of package helm.
package proof

import (
	"context"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/gitops"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/parallel"
)

// Original is what the user had.
type Original struct {
	Chart    []*chart.File
	Releases []Release
}

// Release is one tenant's `helm template` command.
type Release struct {
	Tenant, Name, Namespace string
	ValueFiles              []string // on disk, weakest first
	KubeVersion             kube.Version
	// ByHelm says that Helm deploys the tenant, which then keeps hooks as they are.
	ByHelm bool
}

// Verdict is how one tenant's two sides compare.
type Verdict struct {
	Tenant string
	// HelmError is why Helm cannot render the original.
	HelmError error
	// Failed says that the fleet yields no objects for the tenant.
	Failed      bool
	Differences []Difference
	// Random says that fields which differ on every render were left out.
	Random bool
}

// Same reports whether both sides rendered, and agree.
func (v Verdict) Same() bool { return v.HelmError == nil && !v.Failed && len(v.Differences) == 0 }

// FilesByTenant returns the manifests that each tenant's app renders.
func FilesByTenant(result *compile.Result) map[string][]compile.File {
	files := map[string][]compile.File{}
	for _, file := range result.Files {
		if file.IsWrapper() || strings.HasPrefix(file.Path, "_sync/") {
			continue
		}
		for _, tenant := range file.Tenants {
			files[tenant] = append(files[tenant], file)
		}
	}
	return files
}

// Parse reads the object of each file.
func Parse(files []compile.File) (objects []manifest.Object, err error) {
	for _, file := range files {
		object, err := manifest.ParseFile(file.Data, file.Path)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// Check returns a verdict for each release, in order.
func (o Original) Check(ctx context.Context, result *compile.Result) ([]Verdict, error) {
	files := FilesByTenant(result)
	verdicts := make([]Verdict, len(o.Releases))
	return verdicts, parallel.Try(len(o.Releases), func(i int) (err error) {
		if err = ctx.Err(); err == nil {
			verdicts[i], err = o.verdictOf(o.Releases[i], files[o.Releases[i].Tenant], result)
		}
		return err
	})
}

func (o Original) verdictOf(r Release, files []compile.File, result *compile.Result) (Verdict, error) {
	v := Verdict{Tenant: r.Tenant, Failed: len(files) == 0}
	var want []manifest.Object
	if want, v.HelmError = o.render(r); v.HelmError != nil || v.Failed {
		return v, nil
	}
	got, err := Parse(files)
	if err != nil {
		return v, err
	}
	v.Differences = compare(asArgoCDGetsThem(want, r, files, result), got)

	unstable := slices.DeleteFunc(slices.Clone(result.Diagnostics), func(d diag.Diagnostic) bool {
		return d.Code != diag.UnstableOutput || !slices.Contains(d.Tenants, r.Tenant)
	})
	if len(unstable)+len(v.Differences) > 0 { // a waiver may hide the findings
		// A finding names one field of an object. The others are those on which Helm disagrees with itself.
		again, _ := o.render(r)
		noise := compare(want, again)
		v.Random = len(unstable)+len(noise) > 0
		v.Differences = slices.DeleteFunc(v.Differences, func(d Difference) bool {
			return slices.ContainsFunc(noise, func(n Difference) bool { return n.ID == d.ID && n.Field.Equal(d.Field) }) ||
				slices.ContainsFunc(unstable, func(u diag.Diagnostic) bool { return u.Kind == d.ID.Kind && u.Field.Equal(d.Field) && len(d.Field) > 0 })
		})
	}
	return v, nil
}

// asArgoCDGetsThem treats Helm's hooks as the fleet does, if Argo CD deploys the tenant.
func asArgoCDGetsThem(objects []manifest.Object, r Release, files []compile.File, result *compile.Result) []manifest.Object {
	if !slices.ContainsFunc(result.Tenants, func(t compile.TenantSummary) bool {
		return t.Name == r.Tenant && slices.Contains(t.Tools, fleet.ByArgoCD)
	}) {
		return objects
	}
	var own, admin []manifest.Object
	for _, o := range objects {
		if slices.ContainsFunc(files, func(f compile.File) bool { return f.ID == o.ID() && strings.HasPrefix(f.Path, "_cluster/") }) {
			admin = append(admin, o)
		} else {
			own = append(own, o)
		}
	}
	own, _ = gitops.AdaptHooks(own, result.Fleet, r.Tenant, r.Namespace, true)
	return append(own, admin...)
}
