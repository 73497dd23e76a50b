package proof

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/transform"
)

// render returns what Helm would install on a default cluster, after the steps
// that fleetgen takes with any source: hooks and namespaces.
func (o Original) render(r Release) ([]manifest.Object, error) {
	files := make([]*loader.BufferedFile, len(o.Chart))
	for i, file := range o.Chart {
		files[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	loaded, err := loader.LoadFiles(files) // afresh, since Helm changes a chart as it renders
	if err != nil {
		return nil, err
	}
	user, err := (&values.Options{ValueFiles: r.ValueFiles}).MergeValues(nil)
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, user); err != nil {
		return nil, err
	}
	var documents []string
	for _, crd := range loaded.CRDObjects() {
		documents = append(documents, string(crd.File.Data))
	}
	crdObjects, err := parse(documents)
	if err != nil {
		return nil, err
	}
	crds := (*kube.CRDs)(nil).With(crdObjects)
	if documents, err = execute(loaded, user, r, crds); err != nil {
		return nil, err
	}
	objects, err := parse(documents)
	objects = append(crdObjects, objects...)
	crds = crds.With(objects)
	return withHookSteps(transform.FillNamespace(objects, r.Namespace, crds), r, crds), err
}

// withHookSteps treats hooks as the new fleet does for its deployer.
func withHookSteps(objects []manifest.Object, r Release, crds *kube.CRDs) []manifest.Object {
	hooks := transform.Hooks{ByHelm: r.ByHelm}
	objects, _ = hooks.Keep(objects)
	objects, _ = hooks.Choose(objects)
	objects, _ = hooks.Name(objects)
	if !r.ByHelm {
		return objects
	}
	tenant := check.Tenant{Server: kube.Server{Version: r.KubeVersion, CRDs: crds}, Deployer: kube.Deployer{Namespace: r.Namespace}}
	own, admin, _ := check.SplitByRights(tenant, objects)
	admin, _ = transform.ForAdministrator(admin)
	return append(own, admin...)
}

func execute(loaded *chart.Chart, user map[string]any, r Release, crds *kube.CRDs) ([]string, error) {
	capabilities := &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: r.KubeVersion.String(), Major: "1", Minor: strconv.Itoa(r.KubeVersion.Minor)},
		APIVersions: slices.Concat(kube.APIVersions(r.KubeVersion), crds.APIVersions()),
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}
	// Helm would fetch what values.schema.json refers to. The fleet's side checks it.
	const skipSchema = true
	options := chartutil.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, user, options, capabilities, skipSchema)
	if err != nil {
		return nil, err
	}
	texts, err := engine.Render(loaded, top)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(texts, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	hooks, manifests, err := releaseutil.SortManifests(texts, nil, releaseutil.InstallOrder)
	var documents []string
	for _, m := range manifests {
		documents = append(documents, m.Content)
	}
	for _, hook := range hooks {
		documents = append(documents, hook.Manifest)
	}
	return documents, err
}

func parse(documents []string) (objects []manifest.Object, err error) {
	for _, document := range documents {
		parsed, findings := manifest.Parse([]byte(document+"\n"), diag.Pos{})
		if findings.HasErrors() {
			return nil, findings
		}
		objects = append(objects, parsed...)
	}
	return objects, nil
}
