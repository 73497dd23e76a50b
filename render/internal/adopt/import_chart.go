package adopt

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/fleetgen/fleetgen/render/internal/adopt/factor"
	"github.com/fleetgen/fleetgen/render/internal/charts"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/helm"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// importedChart is the user's chart, and its copy for the fleet.
type importedChart struct {
	*chart.Chart
	source string // as the user named it
	path   string // under schema/
	files  fileSet
}

// readChart copies a folder as a folder, without what .helmignore names, and an
// archive byte for byte.
func (s ImportSource) readChart() (*importedChart, diag.List) {
	onDisk := s.onDisk(s.Chart)
	info, err := os.Stat(onDisk)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "there is no chart at %s", s.Chart).
			WithHint("--chart is a folder or a .tgz; \"helm pull\" downloads one")}
	}
	out := &importedChart{source: filepath.ToSlash(filepath.Clean(s.Chart)), path: "chart", files: fileSet{}}
	var archive []byte
	if err == nil && !info.IsDir() {
		if archive, err = os.ReadFile(onDisk); err == nil {
			if findings := helm.CheckArchive(s.Chart, archive); findings.HasErrors() {
				return nil, charts.OutsideFleet(findings)
			}
		}
	}
	if err == nil {
		out.Chart, err = loader.Load(onDisk)
	}
	if err != nil {
		return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "%s is not a chart: %v", s.Chart, err)}
	}
	for _, wanted := range out.Metadata.Dependencies {
		if !slices.ContainsFunc(out.Dependencies(), func(present *chart.Chart) bool { return present.Name() == wanted.Name }) {
			return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "%s needs the chart %s, which is not in its charts/", s.Chart, wanted.Name).
				WithHint("run \"helm dependency build\" on it first")}
		}
	}
	if archive != nil {
		out.path = "charts/" + out.Name() + "-" + out.Metadata.Version + ".tgz"
		out.files["schema/"+out.path] = archive
		return out, nil
	}
	// A chart at the top of a repository would bring all of its history along.
	out.Raw = slices.DeleteFunc(out.Raw, func(file *chart.File) bool { return file.Name == ".git" || strings.HasPrefix(file.Name, ".git/") })
	for _, file := range out.Raw {
		out.files["schema/chart/"+file.Name] = file.Data
	}
	return out, nil
}

// withoutValuesFiles leaves the imported values files out of the chart's copy, where they
// would be stale and keep their secrets. ifKept is what to say if they must stay after all.
func (c *importedChart) withoutValuesFiles(folder string, tenants []sourceTenant) (_ *importedChart, ifKept diag.List) {
	tidy := *c
	tidy.files = maps.Clone(c.files)
	for _, t := range tenants {
		for _, file := range t.files {
			relative, _ := filepath.Rel(realPath(folder), filepath.Join(realPath(filepath.Dir(file.onDisk)), filepath.Base(file.onDisk)))
			copied := "schema/chart/" + filepath.ToSlash(relative)
			if _, isCopied := tidy.files[copied]; isCopied && relative != "values.yaml" {
				delete(tidy.files, copied)
				d := diag.New(diag.Input, diag.Pos{File: file.name}, "the file is also copied to %s, because the chart renders other objects without its values files", copied).
					WithHint("remove any secret from that copy too")
				d.Severity = diag.Warning
				ifKept = append(ifKept, d)
			}
		}
	}
	// The values files of customers who are not imported are as stale, unless a template may read them.
	if !slices.ContainsFunc(c.Templates, func(file *chart.File) bool { return bytes.Contains(file.Data, []byte(".Files")) }) {
		maps.DeleteFunc(tidy.files, func(name string, _ []byte) bool { return otherValuesFile.MatchString(name) })
	}
	return &tidy, ifKept
}

var otherValuesFile = regexp.MustCompile(`^schema/chart/(?:values[-._][^/]+|[^/]+[-._]values|ci/[^/]+)\.ya?ml$`)

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// atSource moves findings from the copy, which is not written, to the user's chart.
func (c *importedChart) atSource(err error) error {
	findings, _ := errors.AsType[diag.List](err)
	for i, d := range findings {
		if rest, inChart := strings.CutPrefix(d.File, "schema/"+c.path); inChart {
			findings[i].File = c.source + rest
		}
	}
	return err
}

// subcharts returns a chart's subcharts by the key of their values.
func subcharts(c *chart.Chart) map[string]*chart.Chart {
	byKey := map[string]*chart.Chart{}
	for _, subchart := range c.Dependencies() {
		byKey[subchart.Name()] = subchart
		for _, wanted := range c.Metadata.Dependencies {
			if wanted.Name == subchart.Name() && wanted.Alias != "" {
				byKey[wanted.Alias] = subchart
			}
		}
	}
	return byKey
}

func chartDefaults(c *chart.Chart) manifest.Map {
	below := manifest.Map{}
	for key, subchart := range subcharts(c) {
		below[key] = chartDefaults(subchart)
	}
	return factor.Merge(below, wholeNumbers(c.Values))
}

// chartDocs returns what the comments in values.yaml say of each value.
func chartDocs(c *chart.Chart) factor.Comments {
	docs := factor.Comments{}
	for key, subchart := range subcharts(c) {
		for path, lines := range chartDocs(subchart) {
			docs[factor.PathKey([]string{key, path})] = lines
		}
	}
	for _, file := range c.Raw {
		if file.Name == "values.yaml" {
			addDescriptions(docs, file.Data)
		}
	}
	return docs
}
