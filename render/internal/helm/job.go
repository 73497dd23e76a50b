package helm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/helm/engine"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// job is the rendering of one release, with any probes that it needs.
type job struct {
	Release
	charts *Charts
	source *source
	user   manifest.Map // the user's values, merged

	// prepare sets these.
	enabled      *chart.Chart // without the subcharts that are turned off
	crds         crdSet
	capabilities *chartutil.Capabilities
	findings     diag.List
}

func (j *job) render() ([]manifest.Object, diag.List) {
	request := j.request(engine.Actual)
	request.Prepare = j.prepare
	outputs, failure := j.source.engine.Render(request)
	if failure != nil {
		return nil, append(j.findings, j.failure(failure, outputs))
	}
	if j.findings.HasErrors() {
		return nil, j.findings
	}
	objects, findings := slices.Clone(j.crds.objects), slices.Concat(j.findings, j.crds.findings)
	hasExponents := false
	for _, output := range slices.Backward(outputs) {
		one := j.parse(output)
		objects, hasExponents = append(objects, one.objects...), hasExponents || len(one.exponents) > 0
		if one.findings.HasErrors() {
			one.findings = j.secrets(output.File).Scrub(one.findings, nil)
		}
		findings = append(findings, one.findings...)
	}
	findings = append(findings, j.lookups(outputs)...)
	if j.ByHelm {
		findings = append(findings, j.fixedEvent()...)
	}
	if hasExponents {
		findings = append(findings, j.exponents(outputs)...)
	}
	return objects, append(findings, j.unstable(outputs)...)
}

func (j *job) request(mode engine.Mode) engine.Request {
	return engine.Request{
		Values: j.user, Mode: mode, MaxOutput: j.MaxOutput,
		Release: chartutil.ReleaseOptions{Name: j.Name, Namespace: cmp.Or(j.Namespace, "default"), Revision: 1, IsInstall: !j.Upgrade, IsUpgrade: j.Upgrade},
		Prepare: func(*chart.Chart, manifest.Map) *chartutil.Capabilities { return j.capabilities },
	}
}

// prepare makes the checks that Helm makes before it executes any template. It
// returns nil if one fails.
func (j *job) prepare(enabled *chart.Chart, values manifest.Map) *chartutil.Capabilities {
	j.enabled = enabled
	j.findings = append(j.checkValues(enabled, values, valuesField), j.checkKubeVersion()...)
	if j.findings.HasErrors() {
		return nil
	}
	if j.CRDs {
		j.crds = j.source.crds(enabled)
	}
	served := j.charts.served.Get(j.KubeVersion, func() []string { return kube.APIVersions(j.KubeVersion) })
	j.capabilities = &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: j.KubeVersion.String(), Major: "1", Minor: strconv.Itoa(j.KubeVersion.Minor)},
		APIVersions: slices.Concat(served, j.APIVersions, j.crds.apiVersions),
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}
	return j.capabilities
}

func (j *job) checkKubeVersion() diag.List {
	// A distribution's suffix does not make its version a pre-release.
	plain := kube.Version{Minor: j.KubeVersion.Minor, Patch: j.KubeVersion.Patch}.String()
	wanted := j.source.root.Metadata.KubeVersion
	if wanted == "" || chartutil.IsCompatibleRange(wanted, plain) || chartutil.IsCompatibleRange(wanted, j.KubeVersion.String()) {
		return nil
	}
	d := diag.New(diag.Render, diag.Pos{}, "the chart needs Kubernetes %s, not %s", wanted, j.KubeVersion)
	return diag.List{j.source.inChartYAML(d, "kubeVersion:").WithHint("check kubeVersion, or use another version of the chart")}
}

// lookups warns of the first call of lookup that can affect an object.
func (j *job) lookups(outputs []engine.Output) diag.List {
	for _, output := range outputs {
		if site := output.Lookup; site != nil && !output.IsNotes() && !j.parse(output).onlyTests() {
			d := j.source.places[site.File].diagnose(diag.Chart, site.Line, "lookup finds nothing, as there is no cluster to ask")
			d.Reason = diag.CallsLookup
			return diag.List{d.WithHint("pass what the chart looks for in through its values")}
		}
	}
	return nil
}

// parse reads a template's output. Releases with the same output share the result.
func (j *job) parse(output engine.Output) parsed {
	if output.IsNotes() || strings.TrimSpace(output.Text) == "" {
		return parsed{}
	}
	return j.charts.parsed.Get(renderedText{output.File, output.Text}, func() parsed {
		reader := j.charts.readers.Get(output.File, func() *manifest.Similar { return j.charts.shapes.Like(output.Text) })
		return parseOutput(output.Text, output.File, j.source.places[output.File], reader)
	})
}
